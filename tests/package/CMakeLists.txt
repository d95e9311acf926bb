sluice_add_pytest(package test_package.py)
sluice_add_pytest(public_api test_public_api.py)
sluice_add_pytest(headers test_headers.py TIMEOUT 900)
