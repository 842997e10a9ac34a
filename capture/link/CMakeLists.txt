bufscope_part(bufscope_link STATIC address.cpp channel.cpp token.cpp)
target_link_libraries(bufscope_link PUBLIC bufscope_posix bufscope_wire)
