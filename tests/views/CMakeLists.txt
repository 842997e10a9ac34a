find_package(Qt6 6.2 REQUIRED COMPONENTS Test)

bufscope_test(views_test LIBRARIES bufscope_store bufscope_window Qt6::Charts Qt6::Test)
bufscope_sources_by_folder(views_test)
target_compile_definitions(views_test PRIVATE
  EXAMPLE_PROGRAM="$<TARGET_FILE:sensor_pipeline>"
  SERVICE_PROGRAM="$<TARGET_FILE:service>"
  GUI_PROGRAM="$<TARGET_FILE:bufscope-gui>")
add_dependencies(views_test sensor_pipeline service bufscope-gui)
add_subdirectory(details)
