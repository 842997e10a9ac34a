add_library(bufscope_link STATIC address.cpp channel.cpp token.cpp)
target_link_libraries(bufscope_link PUBLIC bufscope_posix)
