cmake_minimum_required(VERSION 3.25)
project(fabrisim VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Simulates supercomputer interconnects packet by packet")

option(FABRISIM_TESTS "Build the tests and benchmarks" OFF)
option(FABRISIM_MPI "Build the recorders and fabrisim-mpi, if an MPI library is found" ON)
option(FABRISIM_PYTHON "Build the Python package, if pybind11 and Python's headers are found" ON)
option(FABRISIM_FLOW "Build the flow model's solver, if SimGrid is found" ON)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow)
# GCC 12 sees overlaps in string concatenation that are not there (its bug 105651), and takes the files of a
# unity build for headers.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-subobject-linkage>")

include(tools/packaging/dependencies.cmake)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(FABRISIM_PROTOZERO protozero/pbf_reader.hpp REQUIRED)
find_path(FABRISIM_RAPIDJSON rapidjson/reader.h REQUIRED)

# With CMAKE_UNITY_BUILD, each folder is compiled as one file, so its headers are read once. clang's analyser follows
# such a file's includes only if its name has the word UnifiedSource.
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    # The folders within these two are too small to be worth a file each.
    string(REGEX REPLACE "^(sim|tools/studies)/.*" "\\1" folder ${folder})
    cmake_path(GET folder FILENAME name)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}_UnifiedSource)
  endforeach()
endfunction()

# A folder's library sees its own headers and those of the libraries it links, and no others.
# So an include that runs up the layers does not compile.
function(add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|probe|example/.*|python/.*|recorder/.*)\\.cpp$")
  add_library(fabrisim_${folder} STATIC ${sources})
  unite_by_folder(fabrisim_${folder} ${sources})
  set(view ${PROJECT_BINARY_DIR}/layers/${folder}_view)
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  target_include_directories(fabrisim_${folder} PUBLIC $<BUILD_INTERFACE:${view}>)
  target_link_libraries(fabrisim_${folder} ${ARGN})
  # Python's module links them too. Nothing replaces their functions, so they may still be inlined.
  set_target_properties(fabrisim_${folder} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(fabrisim_${folder} PRIVATE -fno-semantic-interposition)
endfunction()

set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
add_layer(sim PUBLIC fmt::fmt tsl::robin_map Threads::Threads PRIVATE yaml-cpp Boost::locale ZLIB::ZLIB ${CMAKE_DL_LIBS})
add_layer(models PUBLIC fabrisim_sim PRIVATE Boost::headers)
add_layer(protocols PUBLIC fabrisim_models PRIVATE Boost::headers ${json})
add_layer(mpi_replay PUBLIC fabrisim_protocols PRIVATE Boost::headers PkgConfig::dw PkgConfig::muparser PkgConfig::otf2)
add_layer(tools PUBLIC fabrisim_mpi_replay
          PRIVATE $<BUILD_INTERFACE:CLI11::CLI11> Boost::headers ${json} PkgConfig::hdf5 PkgConfig::otf2 NLopt::nlopt ${FABRISIM_METIS})
target_include_directories(fabrisim_sim SYSTEM PRIVATE ${FABRISIM_RAPIDJSON})
target_include_directories(fabrisim_mpi_replay SYSTEM PRIVATE ${FABRISIM_PROTOZERO})
# The generators that are model files are built in, so that a workload's name needs no folder of presets.
file(GLOB models CONFIGURE_DEPENDS configs/workloads/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${models})
foreach(model IN LISTS models)
  cmake_path(GET model STEM name)
  file(READ ${model} text)
  string(APPEND model_texts "{\"${name}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/built_in_models.inc CONTENT "@model_texts@" @ONLY)
target_include_directories(fabrisim_mpi_replay PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_features(fabrisim_sim PUBLIC cxx_std_20)
# Fused multiply-adds would make results differ between processors.
target_compile_options(fabrisim_sim PUBLIC -ffp-contract=off)
# The time goes into the layers below, so this one is built for a quick compile.
target_compile_options(fabrisim_tools PRIVATE $<$<CONFIG:Release>:-O1>)

# Our programs find the presets beside themselves. Those of other projects are told where they are.
set(data ${PROJECT_BINARY_DIR}/share/fabrisim)
target_compile_definitions(fabrisim_tools PRIVATE FABRISIM_VERSION="${PROJECT_VERSION}" INTERFACE
  FABRISIM_DATA="$<BUILD_INTERFACE:${data}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/share/fabrisim>")
set_target_properties(fabrisim_tools PROPERTIES EXPORT_NAME fabrisim)
add_library(fabrisim::fabrisim ALIAS fabrisim_tools)

function(add_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  install(TARGETS ${name} DESTINATION bin)
endfunction()

add_program(fabrisim tools/cli/main.cpp fabrisim_tools)

# The flow model's solver is a program of its own, which `fabrisim` starts.
# It uses classes that SimGrid changes from one release to the next.
pkg_check_modules(simgrid QUIET IMPORTED_TARGET simgrid>=3.32 simgrid<3.33)
if(FABRISIM_FLOW AND simgrid_FOUND)
  add_program(fabrisim-flow tools/flow_solver/main.cpp fabrisim_models PkgConfig::simgrid)
  add_dependencies(fabrisim fabrisim-flow)
else()
  message(STATUS "--model flow is left out: it needs SimGrid 3.32")
endif()

if(FABRISIM_MPI)
  add_subdirectory(tools/recorder)
  find_package(MPI QUIET COMPONENTS CXX)
  find_package(boost_mpi QUIET CONFIG)
endif()
if(FABRISIM_MPI AND MPI_CXX_FOUND AND boost_mpi_FOUND)
  add_program(fabrisim-mpi tools/processes/main.cpp fabrisim_tools Boost::mpi MPI::MPI_CXX)
  add_dependencies(fabrisim fabrisim-mpi)
else()
  message(STATUS "fabrisim-mpi is left out: it needs an MPI library and Boost.MPI")
endif()

if(IS_SYMLINK ${data})
  file(REMOVE ${data})
endif()
file(MAKE_DIRECTORY ${data})
foreach(folder machines mpi prices studies traces workloads)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs/${folder} ${data}/${folder} SYMBOLIC)
endforeach()
add_subdirectory(tools/report/page)

# An interpreter has no sanitizer's runtime.
if(FABRISIM_PYTHON AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_subdirectory(tools/python)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(tools/packaging/install.cmake)
endif()

if(FABRISIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  target_include_directories(fabrisim_tests SYSTEM PRIVATE ${FABRISIM_PROTOZERO})
endif()
