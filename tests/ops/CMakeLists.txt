# The ops from C++. Their sweeps against PyTorch are in tests/python/ops.
sluice_add_test(movement test_movement.cpp)
