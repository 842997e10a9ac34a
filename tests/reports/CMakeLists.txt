bufscope_test(reports_test
  SOURCES diff_test.cpp export_test.cpp html_test.cpp report_test.cpp source_test.cpp suppress_test.cpp
  LIBRARIES bufscope_test_support)
add_dependencies(reports_test lidar_pipeline mali_camera)
# The tests edit, move and rebuild small programs, as users do between two sessions.
target_compile_definitions(reports_test PRIVATE
  BUFSCOPE_C_COMPILER="${CMAKE_C_COMPILER}" BUFSCOPE_OPENCL_LIBRARY="${OpenCL_LIBRARY}"
  BUFSCOPE_OPENCL_HEADERS="${OpenCL_INCLUDE_DIR}")
