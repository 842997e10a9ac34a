bufscope_part(bufscope_diff STATIC diff.cpp diff_report.cpp kernel_knowledge.cpp matching.cpp)
target_link_libraries(bufscope_diff PUBLIC bufscope_report PRIVATE bufscope_rules bufscope_symbols nlohmann_json::nlohmann_json)
