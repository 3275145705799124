find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
include(GoogleTest)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(fabrisim_test_support STATIC ${support})
unite_by_folder(fabrisim_test_support ${support})
target_include_directories(fabrisim_test_support PUBLIC .)
target_link_libraries(fabrisim_test_support PUBLIC fabrisim_tools PkgConfig::otf2)
target_compile_definitions(fabrisim_test_support PUBLIC FABRISIM_SOURCE="${PROJECT_SOURCE_DIR}"
                                                        FABRISIM_PROGRAM="$<TARGET_FILE:fabrisim>")

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(fabrisim_tests ${tests})
unite_by_folder(fabrisim_tests ${tests})
target_link_libraries(fabrisim_tests PRIVATE fabrisim_test_support GTest::gtest_main nlohmann_json::nlohmann_json
                                             PkgConfig::hdf5)
# The time goes into the libraries, so the tests' own code is built for a quick compile.
target_compile_options(fabrisim_tests PRIVATE -O1)
add_dependencies(fabrisim_tests fabrisim)
gtest_discover_tests(fabrisim_tests)

file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(fabrisim_benchmarks ${benchmarks})
unite_by_folder(fabrisim_benchmarks ${benchmarks})
target_link_libraries(fabrisim_benchmarks PRIVATE fabrisim_test_support benchmark::benchmark_main)

# Declared here only so that its compile command is listed for the linter; a test builds it against an installed tree.
add_library(fabrisim_example OBJECT EXCLUDE_FROM_ALL ../tools/example/main.cpp ../tools/example/sweep.cpp)
target_link_libraries(fabrisim_example PRIVATE fabrisim::fabrisim)
set_target_properties(fabrisim_example PROPERTIES UNITY_BUILD OFF)

# Only the `fuzz` preset has libFuzzer to link. Other builds list the compile command for the linter.
add_library(fabrisim_fuzz_parsers OBJECT EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_include_directories(fabrisim_fuzz_parsers PUBLIC ${PROJECT_BINARY_DIR}/layers/tools_view)
target_link_libraries(fabrisim_fuzz_parsers PUBLIC fabrisim_mpi_replay)
set_target_properties(fabrisim_fuzz_parsers PROPERTIES UNITY_BUILD OFF)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  # These are all that it needs of the tools, which are slow to build.
  add_executable(fabrisim_fuzz ../tools/calibration/benchmark_file.cpp ../tools/calibration/csv_reader.cpp
                               ../tools/calibration/csv_rows.cpp ../tools/calibration/tidy_table.cpp
                               ../tools/calibration/run_heading.cpp ../tools/calibration/table_rows.cpp
                               ../tools/calibration/table_reader.cpp ../tools/calibration/nccl_tests_reader.cpp
                               ../tools/studies/rules/mpibench_file.cpp)
  target_link_libraries(fabrisim_fuzz PRIVATE fabrisim_fuzz_parsers)
  target_link_options(fabrisim_fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(fabrisim_fuzz PROPERTIES UNITY_BUILD OFF)
endif()
