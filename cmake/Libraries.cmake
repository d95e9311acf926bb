# The library targets, over the headers in sluice_include_dir. The source tree and the installed package both use this.
#
# A target whose dependencies are missing is left out, and sluice_<component>_MISSING names what it lacks.

# Gives sluice_<component> its public name.
function(_sluice_publish component)
  if(sluice_installed)
    # A project can export a target of its own only if what that links is imported.
    add_library(sluice::${component} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(sluice::${component} INTERFACE sluice_${component})
  else()
    add_library(sluice::${component} ALIAS sluice_${component})
  endif()
endfunction()

function(_sluice_interface component)
  add_library(sluice_${component} INTERFACE)
  target_link_libraries(sluice_${component} INTERFACE ${ARGN})
  _sluice_publish(${component})
endfunction()

# A static library, which the project that links it builds once, with its own compiler and flags.
function(_sluice_add_emulator)
  cmake_path(SET source NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../src/emulator/open_emulator.cpp")
  add_library(sluice_emulator STATIC EXCLUDE_FROM_ALL "${source}")
  set_target_properties(sluice_emulator PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_definitions(sluice_emulator PUBLIC SLUICE_DETAIL_COMPILED_EMULATOR)
  target_compile_options(sluice_emulator PRIVATE $<$<CONFIG:>:-O2>) # with no build type the emulator would crawl
  target_include_directories(sluice_emulator SYSTEM PUBLIC "${SLUICE_HIGHWAY_INCLUDE_DIR}"
                                                           "${SLUICE_XXHASH_INCLUDE_DIR}")
  target_link_libraries(sluice_emulator PUBLIC sluice::host Boost::context nlohmann_json::nlohmann_json
                                               "${SLUICE_HIGHWAY_LIBRARY}")
  _sluice_publish(emulator)
endfunction()

# Lets a target that was found here be used from every directory.
function(_sluice_make_global)
  get_directory_property(found_here IMPORTED_TARGETS)
  foreach(target IN LISTS ARGN)
    if(target IN_LIST found_here)
      set_target_properties(${target} PROPERTIES IMPORTED_GLOBAL ON)
    endif()
  endforeach()
endfunction()

function(_sluice_require component)
  if(NOT TARGET sluice::${component})
    message(FATAL_ERROR "sluice::${component} needs ${sluice_${component}_MISSING}, which was not found")
  endif()
endfunction()

function(_sluice_add_host_and_emulator)
  if(CMAKE_CXX_COMPILER_LOADED)
    find_package(Threads QUIET)
    find_package(Boost 1.74 CONFIG QUIET OPTIONAL_COMPONENTS context)
    find_package(nlohmann_json 3.9 QUIET)
    _sluice_make_global(Threads::Threads Boost::headers Boost::context nlohmann_json::nlohmann_json)
  endif()
  if(NOT TARGET Boost::headers)
    set(sluice_host_MISSING "Boost 1.74 (libboost-dev)" PARENT_SCOPE)
    set(sluice_emulator_MISSING "Boost 1.74 (libboost-context-dev)" PARENT_SCOPE)
    return()
  endif()
  _sluice_interface(host sluice::kernel Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_features(sluice_host INTERFACE cxx_std_20)

  # Not every distribution ships CMake packages for these two.
  find_path(SLUICE_HIGHWAY_INCLUDE_DIR hwy/highway.h)
  find_library(SLUICE_HIGHWAY_LIBRARY hwy)
  find_path(SLUICE_XXHASH_INCLUDE_DIR xxhash.h)
  if(NOT TARGET Boost::context)
    set(sluice_emulator_MISSING "Boost.Context (libboost-context-dev)" PARENT_SCOPE)
  elseif(NOT SLUICE_HIGHWAY_INCLUDE_DIR OR NOT SLUICE_HIGHWAY_LIBRARY)
    set(sluice_emulator_MISSING "Highway (libhwy-dev)" PARENT_SCOPE)
  elseif(NOT TARGET nlohmann_json::nlohmann_json)
    set(sluice_emulator_MISSING "nlohmann-json (nlohmann-json3-dev)" PARENT_SCOPE)
  elseif(NOT SLUICE_XXHASH_INCLUDE_DIR)
    set(sluice_emulator_MISSING "xxHash (libxxhash-dev)" PARENT_SCOPE)
  else()
    _sluice_add_emulator()
  endif()
endfunction()

_sluice_interface(kernel)
target_include_directories(sluice_kernel INTERFACE "${sluice_include_dir}")
target_compile_features(sluice_kernel INTERFACE cxx_std_17)
_sluice_add_host_and_emulator()
include("${CMAKE_CURRENT_LIST_DIR}/Metalium.cmake")
if(TARGET sluice-metalium)
  set_target_properties(sluice-metalium PROPERTIES EXCLUDE_FROM_ALL ON) # built for those who link sluice::metalium
endif()
foreach(sluice_component host emulator metalium)
  set(sluice_${sluice_component}_MISSING "${sluice_${sluice_component}_MISSING}" CACHE INTERNAL "")
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/OpProgram.cmake")
