sluice_add_test(host test_placement.cpp test_op.cpp NO_DEVICE TIMEOUT 60)
