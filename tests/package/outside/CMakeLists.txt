# A project of someone else's, with an op of its own.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(SLUICE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(sluice GIT_REPOSITORY "${SLUICE_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(sluice)
else()
  find_package(sluice 0.1 REQUIRED COMPONENTS emulator)
endif()

add_executable(app app.cpp)
target_link_libraries(app PRIVATE sluice::emulator)

sluice_add_op_program(subtract_max outside::SubtractMax subtract_max.hpp)

enable_testing()
