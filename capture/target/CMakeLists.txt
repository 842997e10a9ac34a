bufscope_part(bufscope_target STATIC
  capture_run.cpp collector.cpp command_line.cpp descendants.cpp diagnosis.cpp injection.cpp output_tap.cpp
  probe_command.cpp probing.cpp program.cpp signals.cpp stream_writer.cpp supervisor.cpp)
target_link_libraries(bufscope_target PUBLIC bufscope_packing bufscope_probe PRIVATE ${CMAKE_DL_LIBS})
