# Command-line programs for ops.

# The options and the .npy files, compiled once for all the programs of a build.
function(_sluice_add_cli)
  if(TARGET sluice_cli)
    return()
  endif()
  _sluice_require(emulator)
  _sluice_require(metalium)
  find_path(SLUICE_CLI11_INCLUDE_DIR CLI/CLI.hpp)
  find_path(SLUICE_XTENSOR_INCLUDE_DIR xtensor/xnpy.hpp)
  if(NOT SLUICE_CLI11_INCLUDE_DIR OR NOT SLUICE_XTENSOR_INCLUDE_DIR)
    message(FATAL_ERROR "An op program needs CLI11 (libcli11-dev) and xtensor (libxtensor-dev)")
  endif()
  cmake_path(SET source_dir NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../src")
  file(GLOB sources "${source_dir}/cli/*.cpp")
  add_library(sluice_cli STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(sluice_cli SYSTEM PRIVATE "${SLUICE_CLI11_INCLUDE_DIR}" "${SLUICE_XTENSOR_INCLUDE_DIR}")
  target_link_libraries(sluice_cli PUBLIC sluice::host PRIVATE sluice::emulator sluice::metalium)
  target_compile_options(sluice_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()

# sluice_add_op_program(<target> <op type> <header>)
#
# Builds a program that runs the op, with the shared options and one more for each of the op's fields.
# <header> is a file, or a name on the include path.
function(sluice_add_op_program target op header)
  _sluice_add_cli()
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${header}")
    set(header "${CMAKE_CURRENT_SOURCE_DIR}/${header}")
  endif()
  set(main "${CMAKE_CURRENT_BINARY_DIR}/${target}_main.cpp")
  file(CONFIGURE OUTPUT "${main}" @ONLY CONTENT [[
#include "@header@"

#include <sluice/cli/op_main.hpp>

int main(int argc, char** argv) { return sluice::op_main<@op@>(argc, argv); }
]])
  add_executable(${target} "${main}")
  target_link_libraries(${target} PRIVATE sluice_cli)
endfunction()
