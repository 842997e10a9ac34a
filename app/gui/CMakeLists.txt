# A library, so that tests drive the same window as the program.
add_library(bufscope_window STATIC
  appearance.cpp
  live_run.cpp
  main_window.cpp
  png_export.cpp
  signal_watcher.cpp)
set_target_properties(bufscope_window PROPERTIES AUTOMOC ON)
target_link_libraries(bufscope_window PUBLIC bufscope_views bufscope_session)

add_executable(bufscope-gui main.cpp)
target_link_libraries(bufscope-gui PRIVATE bufscope_window bufscope_options)
qt_add_resources(bufscope-gui icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/icons/bufscope.png)
