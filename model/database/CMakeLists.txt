bufscope_part(bufscope_database STATIC
  inspection.cpp job_queue.cpp launch_chunk.cpp packed.cpp schema.cpp span_chunk.cpp span_codec.cpp
  sqlite.cpp step_chunk.cpp untrusted.cpp)
target_include_directories(bufscope_database SYSTEM PRIVATE ${XXHASH_HEADERS})
target_link_libraries(bufscope_database
  PUBLIC bufscope_kernels Threads::Threads PRIVATE SQLite::SQLite3 PkgConfig::ZSTD)
