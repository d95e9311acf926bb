# sluice::metalium, which is light, and the worker that it starts, which needs tools/stack.py's 0.59.
# Sets SLUICE_HAS_METALIUM when the worker is built.

set(sluice_default_stack "$ENV{HOME}/.cache/sluice-stack")
if(NOT "$ENV{SLUICE_STACK}" STREQUAL "")
  set(sluice_default_stack "$ENV{SLUICE_STACK}")
endif()
set(SLUICE_STACK "${sluice_default_stack}" CACHE PATH "Where tools/stack.py has installed tt-metal")
option(SLUICE_BUILD_METALIUM "Build the Metalium device's worker if tt-metal is installed" ON)
option(SLUICE_METALIUM_PACKAGE "Build it on your own tt-metal, found by find_package(TT-Metalium)" OFF)

set(SLUICE_HAS_METALIUM OFF)
find_package(nlohmann_json 3.9 QUIET)
if(NOT TARGET sluice::host OR NOT TARGET nlohmann_json::nlohmann_json)
  set(sluice_metalium_MISSING "Boost and nlohmann-json (libboost-dev, nlohmann-json3-dev)")
  return()
endif()
get_filename_component(sluice_root "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)

_sluice_make_global(nlohmann_json::nlohmann_json)
_sluice_interface(metalium sluice::host nlohmann_json::nlohmann_json)

if(SLUICE_METALIUM_PACKAGE)
  set(SLUICE_HAS_METALIUM ON)
  find_package(TT-Metalium REQUIRED)
  add_executable(sluice-metalium "${sluice_root}/tools/metalium_worker.cpp")
  target_compile_definitions(sluice-metalium PRIVATE "SLUICE_METAL_HOME=\"\"")
  target_link_libraries(sluice-metalium PRIVATE TT::Metalium)
elseif(SLUICE_BUILD_METALIUM AND EXISTS "${SLUICE_STACK}/metalium-home/runtime")
  set(SLUICE_HAS_METALIUM ON)
  # Not find_package(TT-Metalium): it would hand the whole project that environment's fmt, JSON and Google Benchmark.
  set(sluice_metal "${SLUICE_STACK}/metalium")
  add_executable(sluice-metalium "${sluice_root}/tools/metalium_worker.cpp")
  target_include_directories(sluice-metalium SYSTEM PRIVATE "${SLUICE_STACK}/boost/include" "${sluice_metal}/include"
                               "${sluice_metal}/include/metalium-thirdparty")
  target_compile_definitions(sluice-metalium PRIVATE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL
                                                       "SLUICE_METAL_HOME=\"${SLUICE_STACK}/metalium-home\"")
  # It only passes calls on, and builds far sooner unoptimised. libtt_metal is not built with sanitizers either.
  target_compile_options(sluice-metalium PRIVATE -O0 -g0 -fno-sanitize=all)
  target_link_options(sluice-metalium PRIVATE -fno-sanitize=all)
  target_link_libraries(sluice-metalium PRIVATE "${sluice_metal}/lib/libtt_metal.so" "${sluice_metal}/lib/libdevice.so"
                         "${sluice_metal}/lib/libstdc++.so.6")
endif()

if(SLUICE_HAS_METALIUM)
  set_target_properties(sluice-metalium PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  target_link_libraries(sluice-metalium PRIVATE sluice::kernel Boost::headers Threads::Threads)
  target_compile_features(sluice-metalium PRIVATE cxx_std_20)
  add_dependencies(sluice_metalium sluice-metalium)
  target_compile_definitions(sluice_metalium INTERFACE
                               "$<BUILD_INTERFACE:SLUICE_METALIUM_WORKER=\"$<TARGET_FILE:sluice-metalium>\">")
endif()
