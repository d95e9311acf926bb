# The ops from C++. Their sweeps against PyTorch are in tests/python/ops.
sluice_add_test(movement test_movement.cpp)
sluice_add_test(products test_products.cpp)
sluice_add_test(rows test_rows.cpp)
sluice_add_test(windows test_windows.cpp)
