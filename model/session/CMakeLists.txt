bufscope_part(bufscope_session STATIC
  analysis.cpp capture_settings.cpp open.cpp probing.cpp raw_copy.cpp recording.cpp saving.cpp
  target_process.cpp temporary_session.cpp)
target_link_libraries(bufscope_session
  PUBLIC bufscope_probe_summary bufscope_query bufscope_remote bufscope_symbols
  PRIVATE bufscope_programs bufscope_simulation bufscope_store)
add_dependencies(bufscope_session bufscope-target)
