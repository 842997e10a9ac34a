find_package(Qt6 6.2 REQUIRED COMPONENTS Test)

bufscope_test(views_test
  SOURCES example_run.cpp geometry_test.cpp inspector_test.cpp traffic_test.cpp window_test.cpp
  LIBRARIES bufscope_store bufscope_window Qt6::Test)
target_compile_definitions(views_test PRIVATE
  EXAMPLE_PROGRAM="$<TARGET_FILE:sensor_pipeline>"
  GUI_PROGRAM="$<TARGET_FILE:bufscope-gui>")
add_dependencies(views_test sensor_pipeline bufscope-gui)
