bufscope_part(bufscope_diff STATIC diff.cpp diff_report.cpp kernel_knowledge.cpp matching.cpp
  cause.cpp contents_diff.cpp contents_json.cpp contents_report.cpp launch_pair.cpp pairing.cpp)
target_link_libraries(bufscope_diff 
  PUBLIC bufscope_contents bufscope_report
  PRIVATE bufscope_rules bufscope_symbols nlohmann_json::nlohmann_json)
