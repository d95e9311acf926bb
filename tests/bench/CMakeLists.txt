sluice_add_pytest(device_cost . LABELS ttnn)
