# Another project. One program adds a topology and its routing to fabrisim's commands, and the other runs a sweep.
cmake_minimum_required(VERSION 3.25)
project(fabrisim_example LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(FABRISIM_GIT "" CACHE STRING "A git URL of fabrisim; by default an installed one is used")
if(FABRISIM_GIT)
  include(FetchContent)
  FetchContent_Declare(fabrisim GIT_REPOSITORY ${FABRISIM_GIT} GIT_TAG HEAD)
  FetchContent_MakeAvailable(fabrisim)
else()
  find_package(fabrisim 0.1 REQUIRED)
endif()

add_executable(fabrisim-mesh main.cpp)
target_link_libraries(fabrisim-mesh PRIVATE fabrisim::fabrisim)

add_executable(fabrisim-sweep sweep.cpp)
target_link_libraries(fabrisim-sweep PRIVATE fabrisim::fabrisim)
