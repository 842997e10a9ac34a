add_library(bufscope_database STATIC schema.cpp span_chunk.cpp sqlite.cpp)
target_link_libraries(bufscope_database
  PUBLIC bufscope_data PRIVATE SQLite::SQLite3 PkgConfig::ZSTD)
