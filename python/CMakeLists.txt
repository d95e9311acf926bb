# The Python package. It can be imported from this directory of the build tree, with its sources linked in.

set(SLUICE_PYTHON_OPS "" CACHE STRING "For quick rebuilds: only these op structs, and these headers of tests/ops")

_sluice_require(emulator)
_sluice_require(metalium)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
include(cmake/SluicePythonModule.cmake)

set(package "${CMAKE_CURRENT_BINARY_DIR}/sluice")
file(GLOB sources CONFIGURE_DEPENDS sluice/*.py sluice/*.pyi sluice/py.typed sluice/golden sluice/_doctor sluice/_load
     sluice/_run sluice/_ttnn sluice/ttnn)
file(MAKE_DIRECTORY "${package}")
foreach(source IN LISTS sources ITEMS "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
  get_filename_component(name "${source}" NAME)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()

add_library(sluice_python INTERFACE)
add_library(sluice::python ALIAS sluice_python)
target_link_libraries(sluice_python INTERFACE sluice::host Python::Module)
set_target_properties(sluice_python PROPERTIES SLUICE_PACKAGE_DIR "${package}")

nanobind_add_module(_core NB_DOMAIN sluice NB_SUPPRESS_WARNINGS NOMINSIZE src/core.cpp)
target_link_libraries(_core PRIVATE sluice::emulator sluice::metalium)
set_source_files_properties(src/core.cpp PROPERTIES COMPILE_DEFINITIONS "SLUICE_PYTHON_VERSION=\"${PROJECT_VERSION}\"")

if(SLUICE_PYTHON_OPS)
  file(GLOB_RECURSE candidates "${PROJECT_SOURCE_DIR}/include/sluice/ops/*.hpp")
  foreach(op IN LISTS SLUICE_PYTHON_OPS)
    foreach(header IN LISTS candidates)
      file(STRINGS "${header}" declared REGEX "^(struct|using) ${op} ")
      if(declared)
        list(APPEND headers "${header}")
        list(APPEND ops "sluice::${op}")
      endif()
    endforeach()
  endforeach()
else()
  set(headers "${PROJECT_SOURCE_DIR}/include/sluice/ops/all.hpp" "${PROJECT_SOURCE_DIR}/include/sluice/ops/as_ttnn.hpp")
  set(ops sluice::ops::AllOps sluice::ops::as_ttnn::Ops)
endif()
sluice_add_python_module(_ops HEADERS ${headers} OPS ${ops})
add_dependencies(_ops _core)
set_target_properties(_core _ops PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
# A plan is made once for each shape, so the time that counts is the compiler's.
target_compile_options(_ops PRIVATE -O0)
target_link_options(_ops PRIVATE $<$<CONFIG:Release>:-s>)

# The two stand-ins of `sluice run`. The chip's loops rely on the compiler to make vector code of them.
add_library(sluice-chip MODULE "${PROJECT_SOURCE_DIR}/src/stock/chip.cpp")
target_link_libraries(sluice-chip PRIVATE sluice::host Boost::context nlohmann_json::nlohmann_json
                                          "${SLUICE_HIGHWAY_LIBRARY}")
target_include_directories(sluice-chip SYSTEM PRIVATE "${SLUICE_HIGHWAY_INCLUDE_DIR}" "${SLUICE_XXHASH_INCLUDE_DIR}")
target_compile_options(sluice-chip PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
target_link_options(sluice-chip PRIVATE -Wl,-z,nodelete) # tt-metal unloads it, and its findings must last
add_executable(sluice-compiler "${PROJECT_SOURCE_DIR}/src/stock/compiler.cpp")
target_link_libraries(sluice-compiler PRIVATE sluice::host)
set_target_properties(sluice-chip sluice-compiler PROPERTIES CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${package}" RUNTIME_OUTPUT_DIRECTORY "${package}")

if(SKBUILD)
  install(TARGETS _core _ops sluice-chip sluice-compiler LIBRARY DESTINATION sluice RUNTIME DESTINATION sluice)
  install(FILES "${package}/_ops.pyi" DESTINATION sluice)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/include" cmake DESTINATION sluice)
else()
  add_subdirectory("${PROJECT_SOURCE_DIR}/tests/python" tests)
endif()
