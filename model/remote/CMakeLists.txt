bufscope_part(bufscope_remote STATIC
  bundle.cpp module_cache.cpp remote_target.cpp ssh_dialer.cpp tcp_dialer.cpp)
target_link_libraries(bufscope_remote PUBLIC bufscope_link bufscope_stream PRIVATE bufscope_symbols absl::strings)
