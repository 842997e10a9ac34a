# A library, so that tests drive the same window as the program.
bufscope_part(bufscope_window STATIC
  appearance.cpp
  commands.cpp
  file_tasks.cpp
  help.cpp
  launch/connect_dialog.cpp
  launch/connection.cpp
  launch/drivers.cpp
  launch/examples.cpp
  launch/inheritance.cpp
  launch/launch.cpp
  launch/launch_dialog.cpp
  launch/run_dialog.cpp
  launch/shell_words.cpp
  live_run.cpp
  main_window.cpp
  manual/manual_pages.cpp
  manual/manual_view.cpp
  manual/manual_window.cpp
  pages/card_button.cpp
  pages/notice_page.cpp
  pages/welcome_page.cpp
  png_export.cpp
  prompts.cpp
  recent_files.cpp
  session_file.cpp
  signal_watcher.cpp
  task_bar.cpp
  top_bar.cpp
  workspace.cpp)
set_target_properties(bufscope_window PROPERTIES AUTOMOC ON UNITY_BUILD_BATCH_SIZE 14)
target_link_libraries(bufscope_window
  PUBLIC bufscope_options bufscope_session bufscope_views PRIVATE bufscope_export)
file(GLOB manual CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/C*.md ${PROJECT_SOURCE_DIR}/LICENSE
  ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/images/*.png)
qt_add_resources(bufscope_window manual PREFIX /manual BASE ${PROJECT_SOURCE_DIR} FILES ${manual})

add_executable(bufscope-gui main.cpp)
target_link_libraries(bufscope-gui PRIVATE bufscope_allocator bufscope_window)
qt_add_resources(bufscope-gui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/icons/bufscope.png)
