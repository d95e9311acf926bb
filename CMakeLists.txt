cmake_minimum_required(VERSION 3.22)
project(
  sluice
  VERSION 0.1.0
  DESCRIPTION "Tenstorrent kernels that cannot hang on a circular buffer"
  LANGUAGES CXX)

# Inside another project, and for the Python package, only the libraries are wanted.
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(sluice_alone ON)
else()
  set(sluice_alone OFF)
endif()
option(SLUICE_BUILD_EXAMPLES "Build the example programs" ${sluice_alone})
option(SLUICE_BUILD_TESTS "Build the tests" ${sluice_alone})
option(SLUICE_BUILD_BENCH "Build the benchmarks" OFF)
option(SLUICE_BUILD_PYTHON "Build the Python package into python/ of the build tree" OFF)
option(SLUICE_INSTALL "Add the rules of `cmake --install` and CPack" ${sluice_alone})
option(SLUICE_WERROR "Treat warnings in Sluice's own programs as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  add_compile_options(-Wall -Wextra $<$<BOOL:${SLUICE_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
    add_compile_options(-Wno-restrict) # it warns falsely inside std::string's operator+
  endif()
endif()

set(sluice_include_dir "${PROJECT_SOURCE_DIR}/include")
include(cmake/Libraries.cmake)

if(SLUICE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SKBUILD OR SLUICE_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(SLUICE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SLUICE_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(SLUICE_INSTALL)
  include(cmake/Install.cmake)
endif()
