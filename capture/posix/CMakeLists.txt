add_library(bufscope_posix STATIC files.cpp output_file.cpp quantities.cpp spawn.cpp)
