bufscope_part(bufscope_query STATIC blind_spots.cpp checks_text.cpp kernel_reader.cpp link_reader.cpp session.cpp track_reader.cpp
  track_walk.cpp time_reader.cpp time_text.cpp zero_copy_text.cpp finding_reader.cpp mark_reader.cpp
  snapshot_reader.cpp framing.cpp ruler_ticks.cpp)
target_include_directories(bufscope_query SYSTEM PRIVATE ${XXHASH_HEADERS})
target_link_libraries(bufscope_query PUBLIC bufscope_kernels PRIVATE bufscope_database)
