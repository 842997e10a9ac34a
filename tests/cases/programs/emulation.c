// Correct programs that depend on all that the emulation has to get right.
#include <semaphore.h>

#include "tests/cases/scenario.h"

#define MAP_LATER(data, flags, wait) \
  clEnqueueMapBuffer(queue, data, CL_FALSE, flags, 0, kBytes, countOf(wait), wait, NULL, NULL)

static const cl_image_format kFormat = {CL_RGBA, CL_UNSIGNED_INT8};
static const size_t kOrigin[3] = {0};
static sem_t called;

static void CL_CALLBACK checkAndPost(cl_event event, cl_int status, void* data) {
  require(event != NULL && status == CL_COMPLETE && allAre(data, 6));
  sem_post(&called);
}

SCENARIO(queries_give_the_programs_own_array) {
  cl_mem whole = kept(BUFFER(CL_MEM_USE_HOST_PTR, host)), part = partOf(whole, kHalf, kHalf);
  void* pointer = NULL;
  clGetMemObjectInfo(whole, CL_MEM_HOST_PTR, sizeof pointer, &pointer, NULL);
  require(pointer == host);
  clGetMemObjectInfo(part, CL_MEM_HOST_PTR, sizeof pointer, &pointer, NULL);
  require(pointer == host + kWork);
  pointer = MAP_PART(part, CL_MAP_READ, 64, 64);
  require(pointer == host + kWork + 16);
  UNMAP(part, pointer);
}

SCENARIO(read_only_memory_is_the_array) {
  static const int table[kCount] = {1, 2, 3};
  cl_mem data = kept(BUFFER(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, (void*)table));
  const int* view = MAP(data, CL_MAP_READ);
  require(view[2] == 3);
  UNMAP(data, (void*)view);
}

SCENARIO(data_passes_through_host_memory_with_no_wait) {
  cl_mem middle = filled(), last = filled();
  READ(queue, holding(1), 0, kBytes, NULL, NULL);
  clEnqueueWriteBuffer(queue, middle, CL_FALSE, 0, kBytes, otherHost, 0, NULL, NULL);
  ADD(queue, middle, NULL, NULL);
  READ(queue, middle, 0, kBytes, NULL, NULL);
  clEnqueueWriteBuffer(queue, last, CL_TRUE, 0, kBytes, otherHost, 0, NULL, NULL);
  require(holds(last, 2) && allAre(otherHost, 2));
}

SCENARIO(blocking_read_lands_after_an_earlier_one) {
  READ(queue, holding(1), 0, kBytes, NULL, NULL);
  FETCH(holding(2));
  clFinish(queue);
  require(allAre(otherHost, 2));
}

SCENARIO(window_is_filled_by_a_read_and_unmapped_with_no_wait) {
  cl_mem pinned = kept(BUFFER(CL_MEM_ALLOC_HOST_PTR, NULL));
  void* staging = MAP(pinned, CL_MAP_WRITE_INVALIDATE_REGION);
  clEnqueueReadBuffer(queue, holding(3), CL_FALSE, 0, kBytes, staging, 0, NULL, NULL);
  UNMAP(pinned, staging);
  ADD(queue, pinned, NULL, NULL);
  require(holds(pinned, 4));
}

SCENARIO(window_feeds_a_write_and_is_unmapped_with_no_wait) {
  cl_mem pinned = kept(BUFFER(CL_MEM_ALLOC_HOST_PTR, NULL)), target = filled();
  void* staging = setAll(MAP(pinned, CL_MAP_WRITE), 5);
  clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, kBytes, staging, 0, NULL, NULL);
  UNMAP(pinned, staging);
  ADD(queue, pinned, NULL, NULL);
  require(holds(target, 5) && holds(pinned, 6));
}

SCENARIO(map_and_unmap_wait_behind_a_user_event) {
  cl_mem data = holding(1);
  cl_event start = newUserEvent();
  ADD(queue, data, &start, NULL);
  // Rusticl 22.3 knows no map until it has run.
  if (UNMAP(data, MAP_LATER(data, CL_MAP_WRITE, NULL)) != CL_SUCCESS) _exit(kUnsupported);
  ADD(queue, data, NULL, NULL);
  clSetUserEventStatus(start, CL_COMPLETE);
  require(holds(data, 3));
}

SCENARIO(callback_is_the_only_wait) {
  cl_mem data = filled();
  cl_event* done = newEvent();
  setAll(host, 5);
  WRITE(queue, data, 0, kBytes, NULL, NULL);
  ADD(queue, data, NULL, NULL);
  READ(queue, data, 0, kBytes, NULL, done);
  sem_init(&called, 0, 0);
  clSetEventCallback(*done, CL_COMPLETE, checkAndPost, otherHost);
  clFlush(queue);
  sem_wait(&called);
}

SCENARIO(wait_on_another_queue_implies_the_read) {
  cl_command_queue other = newQueue(0);
  cl_event* read = newEvent();
  READ(queue, holding(7), 0, kBytes, NULL, read);
  clFlush(queue);
  ADD(other, filled(), read, NULL);
  clFinish(other);
  require(allAre(otherHost, 7));
}

SCENARIO(barrier_on_an_out_of_order_queue_implies_the_read) {
  cl_command_queue any = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event* later = newEvent();
  cl_mem data = holding(8);
  READ(any, data, 0, kBytes, NULL, NULL);
  clEnqueueBarrierWithWaitList(any, 0, NULL, NULL);
  ADD(any, data, NULL, later);
  clWaitForEvents(1, later);
  require(allAre(otherHost, 8));
}

SCENARIO(rectangle_leaves_its_gaps_to_the_host) {
  const size_t hostOrigin[3] = {8, 1, 0}, region[3] = {16, 4, 1};
  clEnqueueReadBufferRect(queue, holding(9), CL_FALSE, kOrigin, hostOrigin, region, 16, 0, 4096, 0, host, 0, NULL, NULL);
  host[1024 + 6] = 1;
  clFinish(queue);
  require(host[1024 + 1] == 0 && host[1024 + 2] == 9 && host[3 * 1024 + 5] == 9 && host[1024 + 6] == 1);
}

SCENARIO(rectangle_is_written_from_between_the_rows_of_a_held_read) {
  const size_t right[3] = {16, 0, 0}, region[3] = {16, 4, 1};
  cl_event start = newUserEvent();
  clEnqueueReadBufferRect(newQueue(0), holding(9), CL_FALSE, kOrigin, kOrigin, region, 16, 0, 32, 0, host, 1, &start, NULL);
  clEnqueueWriteBufferRect(queue, filled(), CL_TRUE, kOrigin, right, region, 16, 0, 32, 0, host, 0, NULL, NULL);
  clSetUserEventStatus(start, CL_COMPLETE);
}

SCENARIO(ten_thousand_reads_are_in_flight) {
  enum { kReads = 10000 };
  static int values[kReads];
  cl_mem data = holding(1);
  for (int i = 0; i < kReads; i++) clEnqueueReadBuffer(queue, data, CL_FALSE, 0, sizeof(int), values + i, 0, NULL, NULL);
  clFinish(queue);
  for (int i = 0; i < kReads; i++) require(values[i] == 1);
}

SCENARIO(part_of_an_image_is_mapped) {
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 64, 64};
  const size_t origin[3] = {8, 4, 0}, region[3] = {4, 2, 1}, all[3] = {64, 64, 1};
  for (int overArray = 0; overArray < 2; overArray++) {
    cl_mem image = kept(clCreateImage(context, overArray ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, &kFormat, &shape, host, NULL));
    size_t pitch = 0;
    char* mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, origin, region, &pitch, NULL, 0, NULL, NULL, NULL);
    *(int*)(mapped + pitch + 4) += 1 + overArray;
    UNMAP(image, mapped);
    clEnqueueReadImage(queue, image, CL_FALSE, kOrigin, all, 0, 0, otherHost, 0, NULL, NULL);
    clFinish(queue);
    require(otherHost[5 * 64 + 9] == 1 + overArray && otherHost[5 * 64 + 8] == 0);
  }
}

SCENARIO(refused_unmap_leaves_the_window_open) {
  cl_mem data = filled();
  int* mapped = MAP(data, CL_MAP_WRITE);
  if (clEnqueueUnmapMemObject(queue, data, mapped, 1, NULL, NULL) != CL_SUCCESS) UNMAP(data, setAll(mapped, 1));
  require(holds(data, 1));
}
