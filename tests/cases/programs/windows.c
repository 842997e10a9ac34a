// What the host does through a map pointer, inside its mapped region and after it.
#include "tests/cases/scenario.h"

#define PINNED() kept(BUFFER(CL_MEM_ALLOC_HOST_PTR, NULL))
#define INVALIDATE(data) MAP(data, CL_MAP_WRITE_INVALIDATE_REGION)

SCENARIO(first_pointer_is_kept_though_each_frame_maps) {  // wrong result
  cl_mem frame = PINNED();
  int* first = MAP(frame, CL_MAP_WRITE);
  UNMAP(frame, first);
  for (int number = 1; number < 9; number++) {
    clFinish(queue);
    setAll(first, number);
    UNMAP(frame, MAP(frame, CL_MAP_WRITE));  // expect: stale-map-pointer error
    require(holds(frame, number));
  }
}

SCENARIO(written_right_after_the_unmap) {  // wrong result
  cl_mem frame = PINNED(), result = filled();
  int* pixels = setAll(MAP(frame, CL_MAP_WRITE), 1);
  UNMAP(frame, pixels);
  setAll(pixels, 2);
  COPY(queue, frame, result, NULL, NULL);  // expect: stale-map-pointer error
  require(holds(result, 2));
}

SCENARIO(old_pointer_is_the_source_of_a_write) {  // wrong result
  cl_mem staging = PINNED(), target = filled();
  int* pixels = setAll(MAP(staging, CL_MAP_WRITE), 1);
  UNMAP(staging, pixels);
  clEnqueueWriteBuffer(queue, target, CL_TRUE, 0, kBytes, pixels, 0, NULL, NULL);  // expect: stale-map-pointer error
  require(holds(target, 1));
}

SCENARIO(store_after_the_unmap_is_named_once) {  // access
  cl_mem frame = holding(1);
  volatile int* pixels = MAP(frame, CL_MAP_WRITE);
  UNMAP(frame, (void*)pixels);
  pixels[7] = 2;  // expect: stale-map-pointer error
  FETCH(frame);
}

SCENARIO(load_after_the_release_is_named) {  // access
  cl_mem frame = BUFFER(CL_MEM_COPY_HOST_PTR, host);
  volatile int* pixels = MAP(frame, CL_MAP_READ);
  UNMAP(frame, (void*)pixels);
  clFinish(queue);
  clReleaseMemObject(frame);
  require(pixels[7] == 0);  // expect: stale-map-pointer error
}

SCENARIO(kernels_and_transfers_show_through_an_old_pointer) {
  cl_mem frame = PINNED();
  for (int number = 0; number < 6; number++) {
    UNMAP(frame, setAll(MAP(frame, CL_MAP_WRITE), number));
    ADD(queue, frame, NULL, NULL);
    if (number % 2) clFinish(queue);
    require(holds(frame, number + 1));
    WRITE(queue, frame, 0, kBytes, NULL, NULL);
  }
}

SCENARIO(kernel_from_before_the_first_map_runs_after_the_unmap) {
  cl_mem frame = holding(0);
  cl_command_queue other = newQueue(0);
  cl_event unmapped = newUserEvent();
  ADD(other, frame, &unmapped, NULL);
  UNMAP(frame, setAll(MAP(frame, CL_MAP_WRITE), 1));
  clFinish(queue);
  clSetUserEventStatus(unmapped, CL_COMPLETE);
  clFinish(other);
  require(holds(frame, 2));
}

SCENARIO(written_through_a_read_map_of_a_part) {  // wrong result
  cl_mem part = partOf(filled(), kHalf, kHalf);
  UNMAP(part, setAll(MAP_PART(part, CL_MAP_READ, 0, kHalf), 3));  // expect: write-through-read-map error
  require(holds(part, 3));
}

SCENARIO(store_through_a_read_map_is_found_though_it_changes_nothing) {  // access
  cl_mem data = holding(3);
  UNMAP(data, setAll(MAP(data, CL_MAP_READ), 3));  // expect: write-through-read-map error
}

SCENARIO(pinned_memory_is_mapped_for_reading_and_read_into) {
  cl_mem pinned = PINNED();
  void* staging = MAP(pinned, CL_MAP_READ);
  clEnqueueReadBuffer(queue, holding(5), CL_FALSE, 0, kBytes, staging, 0, NULL, NULL);
  clFinish(queue);
  require(allAre(staging, 5));
  UNMAP(pinned, staging);
}

SCENARIO(kernel_is_seen_to_leave_a_read_map_alone) {
  cl_mem shown = holding(1), result = filled();
  void* view = MAP(shown, CL_MAP_READ);
  bindPair(sum, shown, result);
  LAUNCH(queue, sum, NULL, NULL);
  require(holds(result, 2));
  UNMAP(shown, view);
}

SCENARIO(empty_invalidating_map_between_two_kernels) {  // wrong result
  cl_mem stage = holding(1), result = filled();
  ADD(queue, stage, NULL, NULL);
  UNMAP(stage, INVALIDATE(stage));  // expect: invalidate-discards-data warning
  COPY(queue, stage, result, NULL, NULL);
  require(holds(result, 2));
}

SCENARIO(emulation_proves_that_the_window_is_empty) {  // access
  cl_mem stage = holding(1);
  ADD(queue, stage, NULL, NULL);
  UNMAP(stage, INVALIDATE(stage));  // expect: invalidate-discards-data error
  FETCH(stage);
}

SCENARIO(invalidating_map_that_nothing_waits_for) {  // wrong result
  cl_mem stage = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  ADD(queue, stage, NULL, NULL);
  UNMAP(stage, clEnqueueMapBuffer(queue, stage, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 0, kBytes, 0, NULL, NULL, NULL));  // expect: invalidate-discards-data warning
  require(holds(stage, 1));
}

SCENARIO(header_is_patched_through_an_invalidating_map) {  // wrong result
  cl_mem stage = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  ADD(queue, stage, NULL, NULL);
  int* mapped = INVALIDATE(stage);  // expect: invalidate-discards-data warning
  mapped[0] = 99;
  UNMAP(stage, mapped);
  FETCH(stage);
  require(otherHost[1500] == 1);
}

SCENARIO(same_input_is_written_again_for_a_kernel_that_might_write_it) {
  cl_mem input = PINNED(), result = filled();
  bindPair(sum, input, result);
  for (int frame = 0; frame < 20; frame++) {
    UNMAP(input, setAll(INVALIDATE(input), 1));
    LAUNCH(queue, sum, NULL, NULL);
    require(holds(result, 2));
  }
}

SCENARIO(fetched_result_is_written_back_as_it_is) {
  cl_mem state = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  for (int frame = 1; frame < 4; frame++) {
    ADD(queue, state, NULL, NULL);
    FETCH(state);
    UNMAP(state, memcpy(INVALIDATE(state), otherHost, kBytes));
  }
  require(holds(state, 3));
}

SCENARIO(shorter_input_follows_a_result_that_was_used) {
  cl_mem stage = PINNED();
  for (int frame = 0; frame < 4; frame++) {
    int* mapped = INVALIDATE(stage);
    memset(mapped, 0, frame % 2 ? 16 : kBytes);
    UNMAP(stage, mapped);
    ADD(queue, stage, NULL, NULL);
    FETCH(stage);
    require(otherHost[0] == 1);
  }
}
