bufscope_part(bufscope_kernels STATIC build_input.cpp byte_runs.cpp facts.cpp kernel_info.cpp launch.cpp snapshot_info.cpp
  trace.cpp value_text.cpp)
target_link_libraries(bufscope_kernels PUBLIC bufscope_data)
