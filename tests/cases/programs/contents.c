// What buffers hold, and what their flags promise.
#include "tests/cases/scenario.h"

SCENARIO(kernel_reads_a_new_buffer) {
  cl_mem offsets = kept(BUFFER(0, NULL));
  COPY(queue, offsets, filled(), NULL, NULL);  // expect: read-before-write warning
  FETCH(offsets);
}

SCENARIO(transfer_reads_the_half_that_was_not_written) {
  cl_mem data = kept(BUFFER(0, NULL));
  WRITE(queue, data, 0, kHalf, NULL, NULL);
  FETCH(data);
  READ(queue, data, kHalf, kHalf, NULL, NULL);  // expect: read-before-write warning
}

SCENARIO(written_by_a_map_a_kernel_or_a_part) {
  cl_mem mapped = kept(BUFFER(0, NULL)), computed = kept(BUFFER(0, NULL)), whole = kept(BUFFER(0, NULL));
  UNMAP(mapped, MAP(mapped, CL_MAP_WRITE_INVALIDATE_REGION));
  COPY(queue, mapped, computed, NULL, NULL);
  COPY(queue, computed, partOf(whole, kHalf, kHalf), NULL, NULL);
  READ(queue, whole, kHalf, kHalf, NULL, NULL);
}

SCENARIO(result_taken_from_the_array_after_a_finish) {
  cl_mem input = holding(1), result = kept(BUFFER(CL_MEM_USE_HOST_PTR, otherHost));
  for (int frame = 0; frame < 3; frame++) {
    COPY(queue, input, result, NULL, NULL);  // expect: result-never-fetched warning
    clFinish(queue);
  }
}

SCENARIO(one_of_two_results_is_forgotten) {
  cl_mem first = holding(1), second = kept(BUFFER(CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, host));
  bindPair(sum, first, second);
  LAUNCH(queue, sum, NULL, NULL);  // expect: result-never-fetched warning
  FETCH(first);
}

SCENARIO(result_read_into_its_own_array_or_used_by_a_kernel) {
  cl_mem stage = kept(BUFFER(CL_MEM_USE_HOST_PTR, host)), result = kept(BUFFER(CL_MEM_USE_HOST_PTR, otherHost));
  ADD(queue, stage, NULL, NULL);
  COPY(queue, stage, result, NULL, NULL);
  FETCH(result);
}

SCENARIO(input_that_is_not_const_and_a_last_frame_dropped) {
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, host)), result = kept(BUFFER(CL_MEM_USE_HOST_PTR, otherHost));
  bindPair(sum, input, result);
  for (int frame = 0; frame < 3; frame++) {
    LAUNCH(queue, sum, NULL, NULL);
    if (frame < 2) UNMAP(result, MAP(result, CL_MAP_READ));
  }
}

SCENARIO(one_array_written_through_one_buffer_and_read_through_another) {
  cl_mem first = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  cl_mem second = BUFFER(CL_MEM_USE_HOST_PTR, host + kCount / 2);  // expect: overlapping-host-memory error
  clEnqueueCopyBuffer(queue, filled(), first, 0, 0, kBytes, 0, NULL, NULL);
  COPY(queue, kept(second), filled(), NULL, NULL);
}

SCENARIO(result_is_taken_through_a_second_buffer) {
  cl_mem first = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  cl_mem second = BUFFER(CL_MEM_USE_HOST_PTR, host);  // expect: overlapping-host-memory error
  ADD(queue, first, NULL, NULL);
  FETCH(kept(second));
}

SCENARIO(one_array_read_through_two_buffers) {
  cl_mem first = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  cl_mem second = BUFFER(CL_MEM_USE_HOST_PTR, host);  // expect: overlapping-host-memory warning
  COPY(queue, first, filled(), NULL, NULL);
  COPY(queue, kept(second), filled(), NULL, NULL);
}

SCENARIO(one_array_in_turn_or_adjacent_or_unused) {
  cl_mem result = filled();
  for (int frame = 0; frame < 3; frame++) {
    cl_mem input = BUFFER(CL_MEM_USE_HOST_PTR, host);
    COPY(queue, input, result, NULL, NULL);
    clReleaseMemObject(input);
    clFinish(queue);
  }
  kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  COPY(queue, kept(BUFFER(CL_MEM_USE_HOST_PTR, host)), result, NULL, NULL);
  COPY(queue, kept(BUFFER(CL_MEM_USE_HOST_PTR, otherHost)), result, NULL, NULL);
}

SCENARIO(write_only_buffer_as_a_const_argument) {
  cl_mem input = kept(BUFFER(CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, host));
  COPY(queue, partOf(input, 0, kHalf), filled(), NULL, NULL);  // expect: access-flag-ignored error
}

SCENARIO(flags_do_not_bind_the_host) {
  cl_mem input = kept(BUFFER(CL_MEM_READ_ONLY, NULL)), result = kept(BUFFER(CL_MEM_WRITE_ONLY, NULL));
  WRITE(queue, input, 0, kBytes, NULL, NULL);
  bindPair(sum, input, result);
  LAUNCH(queue, sum, NULL, NULL);
  FETCH(result);
}

SCENARIO(kernel_paints_an_image_under_a_read_map) {
  const cl_image_format format = {CL_RGBA, CL_SIGNED_INT8};
  const cl_image_desc square = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 64, .image_height = 64};
  cl_mem image = kept(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &square, host, NULL));
  cl_kernel paint = clCreateKernel(program, "paint", NULL);
  size_t pitch = 0;
  void* view = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, (size_t[]){0, 0, 0}, (size_t[]){64, 64, 1}, &pitch, NULL, 0, NULL, NULL, NULL);
  clSetKernelArg(paint, 0, sizeof image, &image);
  LAUNCH(queue, paint, NULL, NULL);  // expect: kernel-on-mapped-buffer error
  UNMAP(image, view);
}

SCENARIO(two_passes_of_one_kernel) {
  cl_mem input = kept(BUFFER(CL_MEM_USE_HOST_PTR, host)), between = filled(), result = filled();
  bindPair(sum, input, between);
  LAUNCH(queue, sum, NULL, NULL);
  bindPair(sum, between, result);
  LAUNCH(queue, sum, NULL, NULL);
  FETCH(result);
}

SCENARIO(next_frame_fetches_nothing) {
  cl_mem input = filled(), result = kept(BUFFER(CL_MEM_USE_HOST_PTR, host));
  for (int frame = 0; frame < 3; frame++) {
    UNMAP(result, setAll(MAP(result, CL_MAP_WRITE_INVALIDATE_REGION), 9));
    COPY(queue, input, result, NULL, NULL);
    ADD(queue, result, NULL, NULL);  // expect: result-never-fetched warning
    clFinish(queue);
  }
}

static void giveBack(cl_mem memory, void* isFree) {
  (void)memory;
  __atomic_store_n((int*)isFree, 1, __ATOMIC_SEQ_CST);
}

SCENARIO(array_is_reused_after_the_destructor_callback) {
  static int isFree;
  cl_mem result = filled();
  for (int frame = 0; frame < 3; frame++) {
    cl_mem input = BUFFER(CL_MEM_USE_HOST_PTR, host);
    clSetMemObjectDestructorCallback(input, giveBack, &isFree);
    clEnqueueCopyBuffer(queue, input, result, 0, 0, kBytes, 0, NULL, NULL);
    clFlush(queue);
    clReleaseMemObject(input);
    while (!__atomic_exchange_n(&isFree, 0, __ATOMIC_SEQ_CST)) usleep(100);
  }
}
