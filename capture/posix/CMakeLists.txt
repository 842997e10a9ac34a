bufscope_part(bufscope_posix STATIC files.cpp output_file.cpp quantities.cpp spawn.cpp)
target_link_libraries(bufscope_posix PUBLIC Threads::Threads)
