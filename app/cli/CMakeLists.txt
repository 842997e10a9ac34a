add_executable(bufscope
  destination.cpp export_command.cpp main.cpp live_findings.cpp probe_command.cpp progress.cpp
  record_command.cpp report_command.cpp)
bufscope_headers(bufscope .)
target_link_libraries(bufscope PRIVATE bufscope_allocator
  bufscope_database bufscope_diff bufscope_export bufscope_options bufscope_replay bufscope_session)
