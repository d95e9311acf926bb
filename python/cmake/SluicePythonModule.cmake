# sluice_add_python_module(<name> HEADERS <header>... OPS <type>...)
#
# Builds the extension module <name>, with a Python function for each op. A type may also be a std::tuple of ops.
# Its type stub, <name>.pyi, is written beside it.

function(sluice_add_python_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;OPS")
  set(source "#include <sluice/python/module.hpp>\n\n")
  foreach(header IN LISTS arg_HEADERS)
    get_filename_component(header "${header}" ABSOLUTE)
    string(APPEND source "#include \"${header}\"\n")
  endforeach()
  list(JOIN arg_OPS ", " ops)
  string(APPEND source "\nSLUICE_PYTHON_MODULE(${name}, std::tuple<${ops}>)\n")
  file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}_module.cpp" CONTENT "${source}")

  python_add_library(${name} MODULE WITH_SOABI "${CMAKE_CURRENT_BINARY_DIR}/${name}_module.cpp")
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${name} PRIVATE sluice::python)
  get_target_property(package sluice::python SLUICE_PACKAGE_DIR)
  add_custom_command(
    TARGET ${name} POST_BUILD
    COMMAND "${Python_EXECUTABLE}" "${package}/_stubs.py" "$<TARGET_FILE:${name}>"
    VERBATIM)
endfunction()
