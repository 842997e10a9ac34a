bufscope_part(bufscope_store STATIC
  session_writer.cpp symbol_store.cpp timeline_writer.cpp track_store.cpp
  row_batch.cpp frame_writer.cpp link_writer.cpp time_writer.cpp timeline_devices.cpp
  kernel_writer.cpp trace_writer.cpp trimmer.cpp finding_writer.cpp memory_writer.cpp
  chunk_store.cpp snapshot_writer.cpp write_history.cpp)
target_include_directories(bufscope_store SYSTEM PRIVATE ${XXHASH_HEADERS})
target_link_libraries(bufscope_store PUBLIC bufscope_database bufscope_rules)
