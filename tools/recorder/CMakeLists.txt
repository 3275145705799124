# The recorder needs nothing but an MPI, so this folder also builds alone.
cmake_minimum_required(VERSION 3.18)
project(fabrisim_recorder LANGUAGES CXX)

# Libraries differ in ABI, so there is one recorder for each, named after its pkg-config module.
find_package(PkgConfig)
set(sources calls.cpp collectives.cpp communicators.cpp files.cpp journal.cpp point_to_point.cpp unrecorded.cpp windows.cpp)

function(add_recorder name)
  add_library(fabrisim-record-${name} MODULE ${sources})
  target_compile_features(fabrisim-record-${name} PRIVATE cxx_std_17)
  target_compile_definitions(fabrisim-record-${name} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(fabrisim-record-${name} PRIVATE ${ARGN} ${CMAKE_DL_LIBS})
  set_target_properties(fabrisim-record-${name} PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF
                                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
  install(TARGETS fabrisim-record-${name} DESTINATION lib)
  if(TARGET fabrisim)
    add_dependencies(fabrisim fabrisim-record-${name})
  endif()
endfunction()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  find_package(MPI REQUIRED COMPONENTS CXX)
  add_recorder(site MPI::MPI_CXX)
else()
  foreach(module ompi-c mpich)
    pkg_check_modules(${module} QUIET IMPORTED_TARGET ${module})
    if(${module}_FOUND)
      add_recorder(${module} PkgConfig::${module})
    endif()
  endforeach()
endif()
