bufscope_part(bufscope_export STATIC csv.cpp escaping.cpp lanes.cpp perfetto.cpp tracks.cpp)
target_link_libraries(bufscope_export PUBLIC bufscope_query)
