# The C++ tests. Each directory here that has a CMakeLists.txt is part of them.
option(SLUICE_TEST_LONG "Add the long sweeps to the Python tests" OFF)
find_package(Catch2 REQUIRED)
_sluice_require(emulator)
_sluice_require(metalium)

# Tests spend their time in kernels and in the emulator, so they are built for a quick compile.
add_library(sluice_test_support STATIC support/main.cpp)
target_include_directories(sluice_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(sluice_test_support PUBLIC SLUICE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(sluice_test_support PUBLIC -O0)
target_link_libraries(sluice_test_support PUBLIC sluice::host Catch2::Catch2)

add_library(sluice_test_device STATIC EXCLUDE_FROM_ALL support/device.cpp)
target_link_libraries(sluice_test_device PUBLIC sluice_test_support sluice::emulator PRIVATE sluice::metalium)

# sluice_add_test(<name> <source>... [NO_DEVICE] [TIMEOUT <seconds>] [LABELS <label>...] [LIBRARIES <target>...])
#
# Builds the program test_<name> and adds it to CTest as <name>. NO_DEVICE leaves out support/device.hpp's devices.
function(sluice_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_DEVICE TIMEOUT "LABELS;LIBRARIES")
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 300)
  endif()
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE $<IF:$<BOOL:${arg_NO_DEVICE}>,sluice_test_support,sluice_test_device>
                                             ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${arg_TIMEOUT} LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77)
endfunction()

# sluice_add_pytest(<name> <argument>... [TIMEOUT <seconds>] [LABELS <label>...])
#
# Runs pytest in the current directory as the test <name>. It finds this build in the variable SLUICE_BUILD.
function(sluice_add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" TIMEOUT LABELS)
  if(NOT arg_TIMEOUT)
    set(arg_TIMEOUT 900)
  endif()
  if(Python_EXECUTABLE)
    add_test(NAME ${name} COMMAND "${Python_EXECUTABLE}" -m pytest -q -p no:cacheprovider ${arg_UNPARSED_ARGUMENTS}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  else()
    add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: set Python_EXECUTABLE, as ./dev test does")
  endif()
  # A run in which nothing passed was skipped. CTest's own order would start the longest last.
  set_tests_properties(
    ${name} PROPERTIES TIMEOUT ${arg_TIMEOUT} COST ${arg_TIMEOUT} LABELS "python;${arg_LABELS}"
                       ENVIRONMENT "SLUICE_BUILD=${PROJECT_BINARY_DIR}"
                       SKIP_REGULAR_EXPRESSION "^skipped: ;\n[0-9]+ skipped(, [0-9]+ deselected)? in ")
endfunction()

if(SLUICE_BUILD_PYTHON)
  if(SLUICE_TEST_LONG)
    set(sweep --full TIMEOUT 14400)
    sluice_add_pytest(python_races python/ops python/patterns python/helpers --races ${sweep})
  else()
    set(half --half)
    set(sweep --half TIMEOUT 2400)
  endif()
  sluice_add_pytest(python_wormhole python ${sweep})
  sluice_add_pytest(python_blackhole python --arch blackhole --races ${sweep})
  sluice_add_pytest(python_metalium python --stack metalium TIMEOUT 1800 LABELS metalium)
  # 0.59 runs every small case, and the two chips share them under current tt-metal.
  sluice_add_pytest(python_ttnn python --stack ttnn ${half} TIMEOUT 1800 LABELS ttnn)
  sluice_add_pytest(python_ttnn_wormhole python --stack ttnn --arch wormhole ${half} TIMEOUT 1800 LABELS ttnn)
endif()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists "${CMAKE_CURRENT_SOURCE_DIR}/python/CMakeLists.txt") # the Python package adds it
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
