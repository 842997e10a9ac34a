add_executable(verdict_programs programs.c)
target_link_libraries(verdict_programs PRIVATE scenario)
add_executable(launcher launcher.c)
add_executable(static_launcher launcher.c)
target_link_libraries(static_launcher PRIVATE -static)

bufscope_test(verdict_tests
  SOURCES changed_session_test.cpp children_test.cpp contents_test.cpp status_test.cpp
  LIBRARIES bufscope_test_support bufscope_session bufscope_query)
add_dependencies(verdict_tests verdict_programs launcher static_launcher stand_in_extensions
  bench_load)
