# The module sluice_test_ops: a function for each op in <stem>::Ops of each header tests/ops/<stem>.hpp.

set(headers "")
set(ops "")
file(GLOB candidates CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/ops/*.hpp")
foreach(header IN LISTS candidates)
  get_filename_component(stem "${header}" NAME_WE)
  file(STRINGS "${header}" declared REGEX "^using Ops =")
  if(declared AND (NOT SLUICE_PYTHON_OPS OR stem IN_LIST SLUICE_PYTHON_OPS))
    list(APPEND headers "${header}")
    list(APPEND ops "${stem}::Ops")
  endif()
endforeach()

sluice_add_python_module(sluice_test_ops HEADERS ${headers} OPS ${ops})
add_dependencies(sluice_test_ops _ops)
target_compile_options(sluice_test_ops PRIVATE -O0)
set_target_properties(sluice_test_ops PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python")
