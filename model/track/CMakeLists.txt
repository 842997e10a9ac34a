bufscope_part(bufscope_track STATIC
  command_tracker.cpp device_clock.cpp fact_tracker.cpp memory_description.cpp object_table.cpp
  object_tracker.cpp observer.cpp order.cpp region.cpp stack_catalog.cpp tracker.cpp undeclared_uses.cpp uses.cpp
  allocation_tracker.cpp device_tracker.cpp openmp_tracker.cpp shared_places.cpp call_paths.cpp
  kernel_signature.cpp owners.cpp script_line.cpp source_cache.cpp device_catalog.cpp
  trace_coverage.cpp trace_events.cpp trace_queue.cpp unwritten_bytes.cpp)
target_link_libraries(bufscope_track PUBLIC bufscope_kernels bufscope_symbols
  absl::flat_hash_map absl::flat_hash_set absl::inlined_vector)
target_include_directories(bufscope_track SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(bufscope_track PUBLIC CL_TARGET_OPENCL_VERSION=300)
