# Linked statically, so that a board needs no package installed.
find_library(ZSTD_STATIC_LIBRARY NAMES libzstd.a zstd REQUIRED)
find_path(ZSTD_HEADERS zstd.h REQUIRED)

add_library(bufscope_stream_writer STATIC stream_writer.cpp)
target_include_directories(bufscope_stream_writer SYSTEM PRIVATE ${ZSTD_HEADERS})
target_link_libraries(bufscope_stream_writer
  PUBLIC bufscope_wire bufscope_posix PRIVATE ${ZSTD_STATIC_LIBRARY} Threads::Threads)

add_executable(bufscope-target
  capture_run.cpp collector.cpp diagnosis.cpp injection.cpp main.cpp output_tap.cpp
  probe_command.cpp probing.cpp program.cpp signals.cpp)
target_link_libraries(bufscope-target PRIVATE bufscope_probe bufscope_stream_writer ${CMAKE_DL_LIBS})
add_dependencies(bufscope-target
  bufscope-agent bufscope-devices bufscope-heap bufscope-layer bufscope-drop-in bufscope-guard)
