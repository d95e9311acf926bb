# A project of someone else's, with an op of its own.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES CXX)

if(SLUICE_GIT_URL)
  # [fetch]
  include(FetchContent)
  FetchContent_Declare(sluice GIT_REPOSITORY "${SLUICE_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(sluice)
  # [/fetch]
else()
  # [find]
  find_package(sluice 0.1 REQUIRED COMPONENTS emulator)
  # [/find]
endif()

# [link]
add_executable(app app.cpp)
target_link_libraries(app PRIVATE sluice::emulator)
# [/link]

# [program]
sluice_add_op_program(l2_normalize outside::L2Normalize l2_normalize.hpp)
# [/program]

enable_testing()
