# The library targets. The source tree and the installed package both define them from this file.
#
# A target whose dependencies are missing is left out, and sluice_<component>_MISSING names what it lacks.

function(_sluice_interface component)
  add_library(sluice_${component} INTERFACE)
  add_library(sluice::${component} ALIAS sluice_${component})
  target_link_libraries(sluice_${component} INTERFACE ${ARGN})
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

function(sluice_define_libraries include_dir source_dir)
  set_property(GLOBAL PROPERTY SLUICE_SOURCE_DIR "${source_dir}")

  _sluice_interface(kernel)
  target_include_directories(sluice_kernel INTERFACE "${include_dir}")
  target_compile_features(sluice_kernel INTERFACE cxx_std_17)

  find_package(Threads QUIET)
  find_package(Boost 1.74 CONFIG QUIET OPTIONAL_COMPONENTS context)
  _sluice_make_global(Threads::Threads Boost::headers Boost::context)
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
  elseif(NOT SLUICE_XXHASH_INCLUDE_DIR)
    set(sluice_emulator_MISSING "xxHash (libxxhash-dev)" PARENT_SCOPE)
  else()
    _sluice_interface(emulator sluice::host Boost::context "${SLUICE_HIGHWAY_LIBRARY}")
    target_include_directories(sluice_emulator SYSTEM INTERFACE "${SLUICE_HIGHWAY_INCLUDE_DIR}"
                                                                "${SLUICE_XXHASH_INCLUDE_DIR}")
  endif()
endfunction()

function(_sluice_require component)
  if(NOT TARGET sluice::${component})
    message(FATAL_ERROR "sluice::${component} needs ${sluice_${component}_MISSING}, which was not found")
  endif()
endfunction()

# Both devices behind one function, so that the programs of a build compile the emulator once between them.
function(_sluice_add_devices)
  if(TARGET sluice_devices)
    return()
  endif()
  _sluice_require(emulator)
  get_property(source_dir GLOBAL PROPERTY SLUICE_SOURCE_DIR)
  add_library(sluice_devices STATIC EXCLUDE_FROM_ALL "${source_dir}/devices/open_device.cpp")
  target_include_directories(sluice_devices PUBLIC "${source_dir}")
  target_link_libraries(sluice_devices PUBLIC sluice::emulator sluice::metalium)
endfunction()
