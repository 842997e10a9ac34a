bufscope_part(bufscope_wire STATIC api.cpp frame_codec.cpp probe_result.cpp ring.cpp snapshots.cpp)
set_target_properties(bufscope_wire PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_compile_options(bufscope_wire PRIVATE -fno-exceptions -ffunction-sections)

# Apart, since the agent has no compressor. Linked statically, so that a board needs no package.
find_library(ZSTD_STATIC_LIBRARY NAMES libzstd.a zstd REQUIRED)
find_path(ZSTD_HEADERS zstd.h REQUIRED)
add_library(bufscope_packing STATIC packing.cpp)
target_include_directories(bufscope_packing SYSTEM PRIVATE ${ZSTD_HEADERS})
target_link_libraries(bufscope_packing
  PUBLIC bufscope_wire PRIVATE ${ZSTD_STATIC_LIBRARY} Threads::Threads)
