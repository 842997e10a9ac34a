bufscope_part(bufscope_suppress STATIC
  suppression.cpp suppression_edit.cpp suppression_file.cpp text_file.cpp)
target_link_libraries(bufscope_suppress PUBLIC bufscope_data PRIVATE bufscope_posix bufscope_rules)
