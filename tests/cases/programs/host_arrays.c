// The host's array under a CL_MEM_USE_HOST_PTR buffer.
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "tests/cases/scenario.h"

#define OVER(array) kept(BUFFER(CL_MEM_USE_HOST_PTR, array))
#define PUBLISH(data, blocking) clEnqueueWriteBuffer(queue, data, blocking, 0, kBytes, host, 0, NULL, NULL)

static void setToSeven(void* array) { setAll(array, 7); }

SCENARIO(written_before_the_first_kernel) {  // wrong result
  cl_mem input = OVER(host), result = filled();
  setAll(host, 5);
  COPY(queue, input, result, NULL, NULL);  // expect: host-write-outside-map error
  require(holds(result, 5));
}

SCENARIO(written_by_another_thread_between_two_kernels_that_write_it) {  // wrong result
  cl_mem state = OVER(host);
  ADD(queue, state, NULL, NULL);
  clFinish(queue);
  onOtherThread(setToSeven, host);
  ADD(queue, state, NULL, NULL);  // expect: host-write-outside-map error
  require(holds(state, 8));
}

SCENARIO(written_by_another_process) {
  int* shared = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  cl_mem input = OVER(shared);
  if (fork() == 0) _exit(setAll(shared, 1) == NULL);
  wait(NULL);
  FETCH(input);  // expect: host-write-outside-map error
}

SCENARIO(three_bytes_of_a_huge_unaligned_array) {
  const size_t size = (32 << 20) + 5;
  char *block = calloc(size + 4, 1), *array = block + 4;
  cl_mem input = kept(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size, array, NULL)), result = filled();
  for (int frame = 0; frame < 2; frame++) {
    COPY(queue, input, result, NULL, NULL);  // expect: host-write-outside-map error
    clFinish(queue);
    memset(array + size - 3, 1, 3);
  }
}

SCENARIO(written_late_in_a_long_run) {
  cl_mem input = OVER(host), result = filled();
  for (int frame = 0; frame < 300; frame++) {
    if (frame > 200) host[100] = frame;
    COPY(queue, input, result, NULL, NULL);  // expect: host-write-outside-map error
    clFinish(queue);
  }
}

SCENARIO(written_and_then_synced_by_an_empty_map) {  // wrong result
  cl_mem state = OVER(host);
  for (int frame = 1; frame < 3; frame++) {
    setAll(host, 10 * frame);
    UNMAP(state, MAP(state, CL_MAP_WRITE_INVALIDATE_REGION));
    ADD(queue, state, NULL, NULL);  // expect: host-write-outside-map error
    require(holds(state, 10 * frame + 1));
  }
}

SCENARIO(written_by_a_read_from_another_buffer) {  // wrong result
  cl_mem input = OVER(otherHost), result = filled();
  FETCH(holding(3));
  COPY(queue, input, result, NULL, NULL);  // expect: host-write-outside-map error
  require(holds(result, 3));
}

SCENARIO(what_is_only_an_output_is_cleared) {
  cl_mem result = OVER(otherHost);
  setAll(otherHost, -1);
  COPY(queue, filled(), result, NULL, NULL);  // expect: host-write-outside-map note
  FETCH(result);
}

SCENARIO(only_the_written_part_is_blamed) {
  cl_mem whole = OVER(host), low = partOf(whole, 0, kHalf), high = partOf(whole, kHalf, kHalf);
  host[kCount - 1] = 1;
  COPY(queue, low, filled(), NULL, NULL);
  COPY(queue, high, filled(), NULL, NULL);  // expect: host-write-outside-map error
}

SCENARIO(row_of_an_image_is_written_but_its_padding_is_free) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 32, 64, 0, 0, 256};
  const size_t origin[3] = {0}, region[3] = {32, 64, 1};
  cl_mem image = kept(clCreateImage(context, CL_MEM_USE_HOST_PTR, &format, &shape, host, NULL));
  host[40] = 1;
  clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, otherHost, 0, NULL, NULL);
  host[64 + 8] = 1;
  clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, otherHost, 0, NULL, NULL);  // expect: host-write-outside-map error
}

SCENARIO(published_from_the_array_itself) {
  cl_mem input = OVER(host), result = filled();
  for (int frame = 1; frame < 1000; frame++) {
    setAll(host, frame);
    PUBLISH(input, frame % 2);
    COPY(queue, input, result, NULL, NULL);
    require(holds(result, frame));
  }
}

SCENARIO(read_into_the_array_and_published_with_no_wait_between) {
  cl_mem input = OVER(host);
  clEnqueueReadBuffer(queue, holding(4), CL_FALSE, 0, kBytes, host, 0, NULL, NULL);
  PUBLISH(input, CL_FALSE);
  require(holds(input, 4));
}

SCENARIO(used_as_scratch_and_then_replaced) {
  cl_mem input = OVER(host);
  setAll(host, 1);
  UNMAP(input, setAll(MAP(input, CL_MAP_WRITE_INVALIDATE_REGION), 2));
  require(holds(input, 2));
  setAll(host, 3);
  clEnqueueCopyBuffer(queue, holding(4), input, 0, 0, kBytes, 0, NULL, NULL);
  require(holds(input, 4));
}

SCENARIO(kernels_write_it_with_every_kind_of_wait_between) {
  cl_command_queue other = newQueue(0);
  cl_mem state = OVER(host);
  cl_event *first = newEvent(), *second = newEvent();
  ADD(queue, state, NULL, first);
  clFlush(queue);
  ADD(other, state, first, second);
  clWaitForEvents(1, first);
  clWaitForEvents(1, second);
  ADD(queue, state, NULL, NULL);
  clFinish(other);
  clFlush(queue);
  clFinish(queue);
  ADD(queue, state, NULL, NULL);
  void* view = MAP(state, CL_MAP_READ);
  require(allAre(host, 4));
  UNMAP(state, view);
  require(allAre(host, 4));
}

SCENARIO(one_half_is_filled_while_a_kernel_works_on_the_other) {
  cl_mem whole = OVER(host), halves[] = {partOf(whole, 0, kHalf), partOf(whole, kHalf, kHalf)};
  cl_command_queue other = newQueue(0);
  for (int frame = 0; frame < 6; frame++) {
    UNMAP(halves[frame % 2], setAll(MAP_PART(halves[frame % 2], CL_MAP_WRITE, 0, kHalf), frame));
    clFinish(queue);
    clFinish(other);
    ADD(other, halves[frame % 2], NULL, NULL);
    clFlush(other);
  }
  clFinish(other);
  require(holds(halves[0], 5) && holds(halves[1], 6));
}

SCENARIO(array_in_fine_grained_shared_memory) {
  int* shared = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, kBytes, 0);
  if (shared == NULL) exit(kUnsupported);
  cl_mem input = OVER(shared);
  setAll(shared, 6);
  require(holds(input, 6));
}

SCENARIO(input_that_is_not_const_is_seen_to_stay_as_it_is) {
  cl_mem input = OVER(setAll(host, 1)), first = filled(), second = filled();
  cl_command_queue other = newQueue(0);
  bindPair(sum, input, first);
  LAUNCH(queue, sum, NULL, NULL);
  bindPair(sum, input, second);
  LAUNCH(other, sum, NULL, NULL);
  clFinish(other);
  require(holds(first, 2) && holds(second, 2));
}

SCENARIO(kernel_writes_a_read_only_array) {
  cl_mem constant = kept(BUFFER(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, host));
  ADD(queue, constant, NULL, NULL);  // expect: access-flag-ignored error
}

SCENARIO(kernel_writes_a_read_only_buffer) {  // access
  cl_mem constant = kept(BUFFER(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, host));
  WRITE(queue, constant, 0, kBytes, NULL, NULL);
  ADD(queue, constant, NULL, NULL);  // expect: access-flag-ignored error
}

static void patch(void* array);
SCENARIO(store_on_another_thread_is_named) {  // access
  cl_mem input = OVER(host);
  onOtherThread(patch, host);
  FETCH(input);
}
static void patch(void* array) {
  ((volatile int*)array)[1500] = 1;  // expect: host-write-outside-map error
}

SCENARIO(system_call_is_named_and_succeeds) {  // access
  cl_mem input = OVER(host);
  FILE* zeros = fopen("/dev/zero", "r");
  if (read(fileno(zeros), host, kBytes) != kBytes) abort();  // expect: host-write-outside-map error
  FETCH(input);
}

SCENARIO(result_is_loaded_with_no_map) {  // access // wrong result
  cl_mem state = OVER(host);
  ADD(queue, state, NULL, NULL);
  clFinish(queue);
  require(((volatile int*)host)[1500] == 1);  // expect: host-read-outside-map error
}

SCENARIO(result_is_loaded_before_the_kernel_is_done) {  // access
  cl_mem state = OVER(host);
  ADD(queue, state, NULL, NULL);
  require(((volatile int*)host)[1500] <= 1);  // expect: host-read-outside-map error
  FETCH(state);
}

SCENARIO(old_array_is_the_source_of_a_write) {  // access // wrong result
  cl_mem state = OVER(host), target = filled();
  ADD(queue, state, NULL, NULL);
  clFinish(queue);
  WRITE(queue, target, 0, kBytes, NULL, NULL);  // expect: host-read-outside-map error
  require(holds(target, 1));
}

SCENARIO(bytes_that_no_kernel_changed_are_loaded) {
  cl_mem input = OVER(setAll(host, 1)), result = OVER(otherHost);
  bindPair(sum, input, result);
  LAUNCH(queue, sum, NULL, NULL);
  require(allAre(host, 1));
  clFinish(queue);
  require(allAre(host, 1) && allAre(otherHost + kWork, 0));
  FETCH(result);
  require(allAre(otherHost, 2));
}

SCENARIO(array_shares_its_pages_with_other_data) {
  struct {
    int before, array[kCount], after;
  }* block = calloc(1, sizeof *block);
  cl_mem state = OVER(block->array);
  FILE* zeros = fopen("/dev/zero", "r");
  for (int frame = 1; frame < 4; frame++) {
    ADD(queue, state, NULL, NULL);
    block->before = frame;
    require(read(fileno(zeros), &block->after, sizeof(int)) == sizeof(int));
    require(holds(state, frame));
  }
}
