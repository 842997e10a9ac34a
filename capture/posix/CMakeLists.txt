add_library(bufscope_posix STATIC files.cpp output_file.cpp spawn.cpp)
