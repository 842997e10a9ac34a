bufscope_part(bufscope_time STATIC start_up.cpp time_sweep.cpp)
target_link_libraries(bufscope_time PUBLIC bufscope_track)
