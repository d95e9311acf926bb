sluice_add_pytest(diagnostics test_diagnostics.py TIMEOUT 900)
sluice_add_pytest(snippets test_snippets.py)
