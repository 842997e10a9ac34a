add_library(bufscope_wire STATIC api.cpp frame_codec.cpp probe_result.cpp ring.cpp)
set_target_properties(bufscope_wire PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(bufscope_wire PRIVATE -fno-exceptions -ffunction-sections)
