bufscope_test(cli_tests SOURCES command_line_test.cpp install_test.cpp long_run_test.cpp
  LIBRARIES bufscope_test_support bufscope_database)
target_compile_definitions(cli_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}")
add_dependencies(cli_tests bench_load installed-cli)
