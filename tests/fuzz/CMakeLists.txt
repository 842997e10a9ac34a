# resources/tools/fuzz builds these again, with libFuzzer and sanitizers. Here they serve tests/damage.
add_library(bufscope_fuzz STATIC
  handshake_entry.cpp libfuzzer.cpp records.cpp snapshots_entry.cpp stream_entry.cpp suppressions_entry.cpp)
set_target_properties(bufscope_fuzz PROPERTIES UNITY_BUILD ${group_tests})
# It links only with libFuzzer.
set_source_files_properties(libfuzzer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(bufscope_fuzz
  PUBLIC bufscope_replay bufscope_session bufscope_store bufscope_stream bufscope_suppress bufscope_serve)

add_executable(make_seeds make_seeds.cpp)
target_link_libraries(make_seeds PRIVATE bufscope_fuzz bufscope_programs)
