sluice_add_test(launch_proof test_launch_proof.cpp test_groups.cpp NO_DEVICE)
if(SLUICE_TEST_LONG)
  sluice_add_pytest(handshakes test_models.py)
endif()
