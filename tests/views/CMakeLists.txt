find_package(Qt6 6.2 REQUIRED COMPONENTS Test)

bufscope_test(views_test LIBRARIES bufscope_store bufscope_window Qt6::Charts Qt6::Test)
bufscope_sources_by_folder(views_test
  example_run.cpp
  details/pages_test.cpp details/source_test.cpp details/suppress_test.cpp
  tables/charts_test.cpp tables/contents_test.cpp tables/output_test.cpp tables/tables_test.cpp tables/tabs_fixture.cpp
  timeline/geometry_test.cpp timeline/traffic_test.cpp
  window/gui_program_test.cpp window/inspector_test.cpp window/journey_test.cpp
  window/launch_test.cpp window/manual_test.cpp window/window_test.cpp window/window_user.cpp)
target_compile_definitions(views_test PRIVATE
  EXAMPLE_PROGRAM="$<TARGET_FILE:sensor_pipeline>"
  EDGE_PROGRAM="$<TARGET_FILE:edge_pipeline>"
  SNAPSHOT_SAMPLE="${PROJECT_SOURCE_DIR}/tests/samples/snapshots-1.bufscope"
  SERVICE_PROGRAM="$<TARGET_FILE:service>"
  GUI_PROGRAM="$<TARGET_FILE:bufscope-gui>")
add_dependencies(views_test edge_pipeline sensor_pipeline service bufscope-gui)
add_subdirectory(details)
