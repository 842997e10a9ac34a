# each/NAME.cpp defines `RuleKind rules::NAME()`.
set(RULES
  access_flag_ignored
  access_outside_map
  aliased_arguments
  alive_at_exit
  argument_size_mismatch
  avoidable_copy
  bad_unmap
  blocking_async_call
  buffer_leak
  created_in_loop
  dma_buf_unsynced
  event_leak
  events_pile_up
  failed_call
  freed_in_flight
  host_access_in_flight
  host_memory_freed
  host_memory_too_small
  host_read_outside_map
  host_write_outside_map
  image_format_mismatch
  invalidate_discards_data
  kernel_data_race
  kernel_on_mapped_buffer
  kernel_out_of_bounds
  managed_fallback
  managed_memory_mapped
  map_copies_unused_data
  map_leak
  map_not_awaited
  map_pointer_moved
  misaligned_host_pointer
  missing_flush
  not_acquired
  object_leak
  over_release
  overlapping_host_memory
  overlapping_write_maps
  queue_backlog
  read_before_write
  redundant_transfer
  release_while_mapped
  result_never_fetched
  serial_pipeline
  shadow_copy
  shared_kernel_arguments
  slow_kernel_creation
  stale_map_pointer
  timing_not_ready
  transfer_on_mapped_buffer
  undeclared_svm_pointer
  unordered_access
  unread_transfer
  use_after_fork
  use_after_release
  used_while_camera_owns
  write_through_read_map
  wrong_owner)
list(TRANSFORM RULES REPLACE ".+" "each/\\0.cpp" OUTPUT_VARIABLE RULE_SOURCES)
list(TRANSFORM RULES REPLACE ".+" "BUFSCOPE_RULE(\\0)")
list(JOIN RULES "\n" RULES)
file(CONFIGURE OUTPUT rule_list.inc CONTENT "${RULES}\n")

bufscope_part(bufscope_rules STATIC
  blame.cpp evidence.cpp findings.cpp grouping.cpp growth.cpp holding_events.cpp leak_rule.cpp
  mapped_use.cpp object_leak_rule.cpp phrases.cpp recent_uses.cpp rule_kind.cpp shadowed.cpp
  silent_waits.cpp trace_phrases.cpp
  ${RULE_SOURCES})
target_include_directories(bufscope_rules PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bufscope_rules PUBLIC bufscope_sharing bufscope_time)
