# The Metalium device, on the simulator that `tools/stack.py run` names.
if(SLUICE_HAS_METALIUM)
  sluice_add_test(metalium test_programs.cpp test_lifetime.cpp NO_DEVICE TIMEOUT 900 LABELS metalium
                  LIBRARIES sluice::metalium)
else()
  add_test(NAME metalium COMMAND ${CMAKE_COMMAND} -E echo "skipped: run `tools/stack.py install 0.59` and configure again")
endif()
set_tests_properties(metalium PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
