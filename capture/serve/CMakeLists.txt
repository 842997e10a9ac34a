bufscope_part(bufscope_serve STATIC
  bridge.cpp gap.cpp ring_file.cpp served_run.cpp server.cpp tcp_serving.cpp)
target_link_libraries(bufscope_serve PUBLIC bufscope_link bufscope_target)
