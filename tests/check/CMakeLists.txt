sluice_add_pytest(diagnostics test_diagnostics.py TIMEOUT 900)
sluice_add_pytest(snippets test_snippets.py)

sluice_add_pytest(protocols test_protocols.py)

set(programs 1000)
set(launches 1000)
set(fuzz_seconds 1300)
if(SLUICE_TEST_LONG)
  set(programs 10000)
  set(launches 5000)
  set(fuzz_seconds 14400)
endif()
foreach(part programs terms helpers launches)
  add_executable(test_sound_${part} soundness/${part}.cpp)
  target_link_libraries(test_sound_${part} PRIVATE sluice::host)
  add_test(NAME sound_${part} COMMAND test_sound_${part} $<IF:$<STREQUAL:${part},launches>,${launches},${programs}>)
  set_tests_properties(sound_${part} PROPERTIES TIMEOUT 1200)
  # The helpers' sweep spends its time in the compiler, and the others in the search.
  target_compile_options(test_sound_${part} PRIVATE $<IF:$<STREQUAL:${part},helpers>,-O0,-O1>)
endforeach()

add_executable(test_fuzz_runner fuzz/runner.cpp)
target_link_libraries(test_fuzz_runner PRIVATE sluice_test_device nlohmann_json::nlohmann_json)
sluice_add_pytest(fuzz test_fuzz.py TIMEOUT ${fuzz_seconds})

# These two hold only static_asserts.
add_library(check_proves OBJECT proves.cpp)
add_library(check_engines OBJECT engines.cpp)
foreach(part proves engines)
  target_link_libraries(check_${part} PRIVATE sluice::kernel)
  target_compile_features(check_${part} PRIVATE cxx_std_20)
endforeach()
target_include_directories(check_engines SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/include/sluice/emulator/tt_metal)
target_compile_options(check_engines PRIVATE -include sluice_firmware.h)
target_compile_definitions(
  check_engines PRIVATE SLUICE_EMULATOR ARCH_WORMHOLE COMPILE_FOR_TRISC=1 SLUICE_FP32_DEST=0 SLUICE_FULL_SYNC=0
                        SLUICE_APPROXIMATE=0 SLUICE_FIDELITY=3 KERNEL_COMPILE_TIME_ARGS=0 SLUICE_BUFFER_FORMATS=1)
