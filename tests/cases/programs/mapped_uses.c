// Commands on mapped objects.
#include "tests/cases/scenario.h"

SCENARIO(launch_before_the_unmap) {
  cl_mem frame = filled();
  void* pixels = MAP(frame, CL_MAP_WRITE);
  COPY(queue, frame, filled(), NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP(frame, pixels);
}

SCENARIO(argument_set_while_mapped_and_launch_right_behind_the_unmap) {
  cl_mem frame = filled();
  void* pixels = MAP(frame, CL_MAP_WRITE);
  bindAdd(frame);
  UNMAP(frame, pixels);
  LAUNCH(queue, add, NULL, NULL);
}

SCENARIO(kernel_is_seen_to_write_under_a_read_map) {
  cl_mem shown = filled();
  void* view = MAP(shown, CL_MAP_READ);
  ADD(queue, shown, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP(shown, view);
}

SCENARIO(kernels_and_transfers_read_under_a_read_map) {
  cl_mem shown = kept(BUFFER(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, host));
  void* view = MAP(shown, CL_MAP_READ);
  COPY(queue, shown, filled(), NULL, NULL);
  bindPair(sum, shown, filled());
  LAUNCH(queue, sum, NULL, NULL);
  clEnqueueCopyBuffer(queue, shown, filled(), 0, 0, kBytes, 0, NULL, NULL);
  UNMAP(shown, view);
}

SCENARIO(parent_of_a_mapped_part) {
  cl_mem whole = filled(), part = partOf(whole, kHalf, kHalf);
  void* tail = MAP_PART(part, CL_MAP_WRITE, 0, kHalf);
  ADD(queue, whole, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP(part, tail);
}

SCENARIO(part_of_a_parent_that_is_mapped_elsewhere) {
  cl_mem whole = filled(), part = partOf(whole, 0, kHalf);
  void* tail = MAP_PART(whole, CL_MAP_WRITE, kHalf, kHalf);
  ADD(queue, part, NULL, NULL);  // expect: kernel-on-mapped-buffer warning
  UNMAP(whole, tail);
}

SCENARIO(sibling_of_a_mapped_part) {
  cl_mem whole = filled(), low = partOf(whole, 0, kHalf), high = partOf(whole, kHalf, kHalf);
  void* tail = MAP_PART(high, CL_MAP_WRITE, 0, kHalf);
  ADD(queue, low, NULL, NULL);
  UNMAP(high, tail);
}

SCENARIO(unmap_on_another_queue) {
  cl_mem frame = filled();
  UNMAP(frame, MAP(frame, CL_MAP_WRITE));
  clFlush(queue);
  ADD(newQueue(0), frame, NULL, NULL);  // expect: kernel-on-mapped-buffer error
}

SCENARIO(unmap_on_another_queue_with_an_event_or_a_wait) {
  cl_mem frame = filled();
  cl_command_queue compute = newQueue(0);
  cl_event* unmapped = newEvent();
  clEnqueueUnmapMemObject(queue, frame, MAP(frame, CL_MAP_WRITE), 0, NULL, unmapped);
  clFlush(queue);
  ADD(compute, frame, unmapped, NULL);
  clFinish(compute);
  UNMAP(frame, MAP(frame, CL_MAP_WRITE));
  clFinish(queue);
  ADD(compute, frame, NULL, NULL);
}

SCENARIO(map_overtakes_a_kernel_on_another_queue) {
  cl_mem frame = filled();
  ADD(newQueue(0), frame, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP(frame, MAP(frame, CL_MAP_WRITE));
}

SCENARIO(user_event_holds_the_kernel_until_after_the_unmap) {
  cl_mem frame = filled();
  void* pixels = MAP(frame, CL_MAP_WRITE);
  cl_event go = newUserEvent();
  ADD(newQueue(0), frame, &go, NULL);
  UNMAP(frame, pixels);
  clFinish(queue);
  clSetUserEventStatus(go, CL_COMPLETE);
}

SCENARIO(user_event_lets_the_kernel_go_too_soon) {
  cl_mem frame = filled();
  cl_event go = newUserEvent();
  ADD(newQueue(0), frame, &go, NULL);  // expect: kernel-on-mapped-buffer error
  void* pixels = MAP(frame, CL_MAP_WRITE);
  clSetUserEventStatus(go, CL_COMPLETE);
  UNMAP(frame, pixels);
}

SCENARIO(cloned_kernel_keeps_its_arguments) {
  cl_mem frame = filled();
  bindAdd(frame);
  cl_kernel clone = clCloneKernel(add, NULL);
  if (clone == NULL) exit(kUnsupported);
  bindAdd(filled());
  void* pixels = MAP(frame, CL_MAP_WRITE);
  LAUNCH(queue, add, NULL, NULL);
  LAUNCH(queue, clone, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP(frame, pixels);
  clReleaseKernel(clone);
}

SCENARIO(copy_from_a_mapped_staging_buffer) {
  cl_mem pinned = filled();
  void* staging = MAP(pinned, CL_MAP_WRITE);
  clEnqueueCopyBuffer(queue, pinned, filled(), 0, 0, kBytes, 0, NULL, NULL);  // expect: transfer-on-mapped-buffer error
  UNMAP(pinned, staging);
}

SCENARIO(fill_under_a_read_map) {
  cl_mem shown = filled();
  void* view = MAP(shown, CL_MAP_READ);
  clEnqueueFillBuffer(queue, shown, host, sizeof(int), 0, kBytes, 0, NULL, NULL);  // expect: transfer-on-mapped-buffer error
  UNMAP(shown, view);
}

SCENARIO(migration_while_mapped) {
  cl_mem frame = filled();
  void* pixels = MAP(frame, CL_MAP_WRITE);
  clEnqueueMigrateMemObjects(queue, 1, &frame, 0, 0, NULL, NULL);  // expect: transfer-on-mapped-buffer error
  UNMAP(frame, pixels);
}

SCENARIO(pointer_of_a_staging_buffer_serves_transfers) {
  cl_mem pinned = kept(BUFFER(CL_MEM_ALLOC_HOST_PTR, NULL)), target = filled();
  void* staging = MAP(pinned, CL_MAP_READ | CL_MAP_WRITE);
  clEnqueueReadBuffer(queue, target, CL_FALSE, 0, kBytes, staging, 0, NULL, NULL);
  clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, kBytes, staging, 0, NULL, NULL);
  UNMAP(pinned, staging);
}

SCENARIO(one_missing_unmap_is_one_finding) {
  cl_mem frame = filled();
  MAP(frame, CL_MAP_WRITE);
  ADD(queue, frame, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  COPY(queue, frame, filled(), NULL, NULL);
  FETCH(frame);
  clRetainMemObject(frame);
}
