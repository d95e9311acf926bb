sluice_add_test(host test_placement.cpp test_call_cache.cpp test_op.cpp test_serialise.cpp NO_DEVICE TIMEOUT 60
                LIBRARIES nlohmann_json::nlohmann_json)
