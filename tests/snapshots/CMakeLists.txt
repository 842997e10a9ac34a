add_executable(snapshot_programs programs.c)
target_link_libraries(snapshot_programs PRIVATE scenario m)

bufscope_test(snapshot_tests
  SOURCES capture_test.cpp contents_test.cpp diff_test.cpp replay_test.cpp
  LIBRARIES bufscope_test_support bufscope_replay bufscope_session)
add_dependencies(snapshot_tests edge_pipeline lidar_pipeline snapshot_programs)
