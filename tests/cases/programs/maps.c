// Maps and unmaps among themselves.
#include "tests/cases/scenario.h"

SCENARIO(write_maps_overlap) {
  cl_mem table = filled();
  void* low = MAP_PART(table, CL_MAP_WRITE, 0, kHalf);
  void* high = MAP_PART(table, CL_MAP_WRITE, kHalf - 4, kHalf);  // expect: overlapping-write-maps error
  UNMAP(table, low);
  if (high != NULL) UNMAP(table, high);
}

SCENARIO(read_map_meets_a_write_map_through_a_part) {
  cl_mem whole = filled(), part = partOf(whole, kHalf, kHalf);
  void* all = MAP(whole, CL_MAP_WRITE);
  void* tail = MAP_PART(part, CL_MAP_READ, 0, kHalf);  // expect: overlapping-write-maps error
  UNMAP(whole, all);
  if (tail != NULL) UNMAP(part, tail);
}

SCENARIO(write_maps_touch_but_do_not_meet) {
  cl_mem table = filled();
  void* low = MAP_PART(table, CL_MAP_WRITE, 0, kHalf);
  void* high = MAP_PART(table, CL_MAP_WRITE, kHalf, kHalf);
  UNMAP(table, low);
  UNMAP(table, high);
  UNMAP(table, MAP(table, CL_MAP_WRITE));
}

SCENARIO(two_read_maps_at_one_address_each_unmapped_once) {
  cl_mem table = filled();
  void* first = MAP(table, CL_MAP_READ);
  void* second = MAP(table, CL_MAP_READ);
  UNMAP(table, first);
  clEnqueueUnmapMemObject(newQueue(0), table, second, 0, NULL, NULL);
}

SCENARIO(unmapped_twice) {
  cl_mem frame = filled();
  void* pixels = MAP(frame, CL_MAP_WRITE);
  UNMAP(frame, pixels);
  clFinish(queue);
  UNMAP(frame, pixels);  // expect: bad-unmap error
}

SCENARIO(unmapped_by_an_advanced_pointer) {
  cl_mem frame = filled();
  char* cursor = MAP(frame, CL_MAP_WRITE);
  UNMAP(frame, cursor + 64);  // expect: bad-unmap error
}

SCENARIO(last_release_while_mapped) {
  cl_mem result = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  MAP(result, CL_MAP_READ);
  clReleaseMemObject(result);  // expect: release-while-mapped warning
}

SCENARIO(release_that_is_not_the_last_or_follows_a_queued_unmap) {
  cl_mem result = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  void* view = MAP(result, CL_MAP_READ);
  clRetainMemObject(result);
  clReleaseMemObject(result);
  UNMAP(result, view);
  clReleaseMemObject(result);
}

SCENARIO(map_for_each_frame_with_no_unmap) {
  cl_mem result = filled();
  for (int frame = 0; frame < 12; frame++) MAP(result, CL_MAP_READ);  // expect: map-leak warning
}

SCENARIO(slices_mapped_at_start_up_and_kept) {
  cl_mem pool = BUFFER(CL_MEM_ALLOC_HOST_PTR, NULL);
  for (size_t slice = 0; slice < 16; slice++) MAP_PART(pool, CL_MAP_WRITE, slice * 1024, 1024);
}

static void* mapWithoutBlocking(cl_mem data, cl_event* done) {
  return clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_READ, 0, kBytes, 0, NULL, done, NULL);
}

SCENARIO(nothing_waits_for_the_map) {
  cl_mem result = filled();
  void* view = clEnqueueMapBuffer(queue, result, CL_FALSE, CL_MAP_READ, 0, kBytes, 0, NULL, NULL, NULL);  // expect: map-not-awaited warning
  clFlush(queue);
  UNMAP(result, view);
}

SCENARIO(map_awaited_by_a_later_blocking_call_or_by_polling) {
  cl_mem result = filled();
  void* view = mapWithoutBlocking(result, NULL);
  FETCH(filled());
  UNMAP(result, view);

  cl_event* mapped = newEvent();
  view = mapWithoutBlocking(result, mapped);
  clFlush(queue);
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE; usleep(100))
    clGetEventInfo(*mapped, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  UNMAP(result, view);
}

SCENARIO(unmap_enqueued_ahead_behind_a_user_event) {
  cl_mem result = filled();
  cl_event* mapped = newEvent();
  cl_event doneReading = newUserEvent();
  clEnqueueUnmapMemObject(queue, result, mapWithoutBlocking(result, mapped), 1, &doneReading, NULL);
  clWaitForEvents(1, mapped);
  clSetUserEventStatus(doneReading, CL_COMPLETE);
}

SCENARIO(mapped_data_goes_straight_into_a_transfer) {
  cl_mem result = filled();
  void* view = mapWithoutBlocking(result, NULL);
  clEnqueueWriteBuffer(queue, filled(), CL_FALSE, 0, kBytes, view, 0, NULL, NULL);
  UNMAP(result, view);
}

SCENARIO(last_prefetched_map_is_dropped_at_shutdown) {
  cl_mem result = filled();
  for (int frame = 0; frame < 4; frame++) {
    void* view = mapWithoutBlocking(result, NULL);
    if (frame < 3) clFinish(queue);
    UNMAP(result, view);
  }
}

SCENARIO(map_with_no_flags_may_be_written) {
  cl_mem table = filled();
  UNMAP(table, setAll(MAP(table, 0), 7));
  require(holds(table, 7));
}

SCENARIO(kernel_reads_under_a_map_with_no_flags) {
  cl_mem table = filled(), result = filled();
  void* mapped = MAP(table, 0);
  COPY(queue, table, result, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP(table, mapped);
}
