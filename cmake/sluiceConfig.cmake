# find_package(sluice [COMPONENTS kernel host emulator metalium])
#
# Defines sluice::kernel, each other target whose dependencies are there, and sluice_add_op_program.
cmake_policy(VERSION 3.22)

if(NOT TARGET sluice::kernel)
  set(sluice_installed ON)
  get_filename_component(sluice_include_dir "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  include("${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake")
endif()

foreach(sluice_component IN LISTS sluice_FIND_COMPONENTS)
  if(TARGET sluice::${sluice_component})
    set(sluice_${sluice_component}_FOUND TRUE)
  elseif(sluice_FIND_REQUIRED_${sluice_component})
    set(sluice_FOUND FALSE)
    if(sluice_${sluice_component}_MISSING)
      set(sluice_NOT_FOUND_MESSAGE "sluice::${sluice_component} needs ${sluice_${sluice_component}_MISSING}")
    else()
      set(sluice_NOT_FOUND_MESSAGE "the components are kernel, host, emulator and metalium, not ${sluice_component}")
    endif()
  endif()
endforeach()
