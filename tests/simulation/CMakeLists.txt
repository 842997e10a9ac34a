add_executable(kernel_steps steps.c)
target_compile_options(kernel_steps PRIVATE -g)
target_link_libraries(kernel_steps PRIVATE OpenCL::OpenCL)

bufscope_test(simulation_tests
  SOURCES findings_test.cpp runs_test.cpp sets_test.cpp ${PROJECT_SOURCE_DIR}/model/simulator/schedule.cpp
  LIBRARIES bufscope_test_support bufscope_session bufscope_database)
add_dependencies(simulation_tests kernel_steps)
