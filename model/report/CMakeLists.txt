bufscope_part(bufscope_report STATIC
  generated_suppressions.cpp html_picture.cpp html_report.cpp identity.cpp json_report.cpp probe_report.cpp report.cpp
  rule_text.cpp sarif_report.cpp source_root.cpp text_report.cpp time_report.cpp
  kernel_report.cpp memory_report.cpp snapshot_report.cpp suppressor.cpp)
target_link_libraries(bufscope_report
  PUBLIC bufscope_probe_summary bufscope_query bufscope_suppress
  PRIVATE bufscope_rules bufscope_symbols nlohmann_json::nlohmann_json absl::strings)
