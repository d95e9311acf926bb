# The emulator, driven by raw kernels. TT-NN's own are run from where tools/stack.py has installed them.
sluice_add_test(emulator test_faults.cpp test_programs.cpp test_numerics.cpp test_cache.cpp test_ttnn_kernels.cpp
                test_unseen.cpp test_short_cuts.cpp)
sluice_add_test(emulator_races test_races.cpp)

file(GLOB ttnn "${SLUICE_STACK}/python/lib/python3.*/site-packages/ttnn")
if(ttnn)
  list(GET ttnn 0 ttnn)
  add_test(NAME emulator_ttnn_kernels COMMAND test_emulator "[ttnn]")
  set_tests_properties(emulator_ttnn_kernels PROPERTIES TIMEOUT 300 ENVIRONMENT "SLUICE_TTNN_PACKAGE=${ttnn}")
else()
  add_test(NAME emulator_ttnn_kernels COMMAND ${CMAKE_COMMAND} -E echo
                                              "skipped: run `tools/stack.py install python` and configure again")
  set_tests_properties(emulator_ttnn_kernels PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
endif()
