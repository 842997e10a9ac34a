find_package(CLI11 2 REQUIRED)
bufscope_part(bufscope_options STATIC file_clash.cpp help.cpp invocation.cpp)
target_link_libraries(bufscope_options PUBLIC bufscope_session PRIVATE bufscope_posix CLI11::CLI11)
# Parsing happens once, and optimising CLI11 is the slowest step of the build.
target_compile_options(bufscope_options PRIVATE -O0)
