# What find_package(SluicePython) reads from the installed Python package: sluice::python and sluice_add_python_module.

include(CMakeFindDependencyMacro)
find_dependency(Python 3.10 COMPONENTS Interpreter Development.Module)
find_dependency(Boost 1.74 CONFIG)

if(NOT TARGET sluice::python)
  get_filename_component(sluice_package "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
  add_library(sluice::python INTERFACE IMPORTED)
  set_target_properties(sluice::python PROPERTIES SLUICE_PACKAGE_DIR "${sluice_package}")
  target_include_directories(sluice::python INTERFACE "${sluice_package}/include")
  target_link_libraries(sluice::python INTERFACE Boost::headers Python::Module)
  target_compile_features(sluice::python INTERFACE cxx_std_20)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/SluicePythonModule.cmake")
