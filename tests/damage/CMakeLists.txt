bufscope_test(damage_tests
  SOURCES limits_test.cpp privacy_test.cpp seeded_test.cpp sessions_test.cpp
  LIBRARIES bufscope_test_support bufscope_fuzz bufscope_report bufscope_export)
add_dependencies(damage_tests lidar_pipeline snapshot_programs)
