add_library(bufscope_session STATIC analysis.cpp open.cpp recording.cpp target_process.cpp)
target_link_libraries(bufscope_session PUBLIC bufscope_query PRIVATE bufscope_store bufscope_stream)
add_dependencies(bufscope_session bufscope-target)
