sluice_add_test(emulator test_faults.cpp test_programs.cpp test_cache.cpp)
sluice_add_test(emulator_ttnn_kernels test_ttnn_kernels.cpp)
