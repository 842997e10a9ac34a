add_executable(bufscope
  destination.cpp export_command.cpp main.cpp live_findings.cpp probe_command.cpp progress.cpp
  record_command.cpp report_command.cpp)
target_link_libraries(bufscope PRIVATE
  bufscope_diff bufscope_export bufscope_options bufscope_posix bufscope_report bufscope_session)
