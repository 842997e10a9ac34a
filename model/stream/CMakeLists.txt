bufscope_part(bufscope_stream STATIC frames.cpp limits.cpp spool.cpp without_chunks.cpp without_output.cpp
  work_limit.cpp)
target_link_libraries(bufscope_stream
  PUBLIC bufscope_data bufscope_packing bufscope_posix PRIVATE Threads::Threads)
