// Order between commands.
#include <stdatomic.h>

#include "tests/cases/scenario.h"

#define ANY_ORDER() newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

SCENARIO(write_and_read_on_two_queues) {
  cl_mem data = filled();
  WRITE(queue, data, 0, kBytes, NULL, NULL);
  clFlush(queue);
  usleep(20000);
  READ(newQueue(0), data, kHalf, 4, NULL, NULL);  // expect: unordered-access error
}

SCENARIO(kernel_that_writes_and_a_read) {
  cl_mem data = filled();
  ADD(queue, data, NULL, NULL);
  READ(newQueue(0), data, 0, kBytes, NULL, NULL);  // expect: unordered-access error
}

SCENARIO(upload_races_with_the_kernel_that_reads_it) {
  cl_mem data = filled();
  WRITE(newQueue(0), data, 0, kBytes, NULL, NULL);
  COPY(queue, data, filled(), NULL, NULL);  // expect: unordered-access error
}

SCENARIO(only_reads) {
  cl_mem data = filled();
  COPY(queue, data, filled(), NULL, NULL);
  COPY(newQueue(0), data, filled(), NULL, NULL);
  READ(newQueue(0), data, 0, kBytes, NULL, NULL);
}

SCENARIO(ranges_and_parts_that_do_not_meet) {
  cl_mem data = filled(), whole = filled();
  cl_command_queue other = newQueue(0);
  WRITE(queue, data, 0, kHalf, NULL, NULL);
  WRITE(other, data, kHalf, kHalf, NULL, NULL);
  ADD(queue, partOf(whole, 0, kHalf), NULL, NULL);
  ADD(other, partOf(whole, kHalf, kHalf), NULL, NULL);
}

SCENARIO(part_and_parent) {
  cl_mem whole = filled();
  WRITE(queue, partOf(whole, kHalf, kHalf), 0, 8, NULL, NULL);
  READ(newQueue(0), whole, kHalf + 4, 4, NULL, NULL);  // expect: unordered-access error
}

#define WRITE_COLUMNS(on, data, x) \
  clEnqueueWriteBufferRect(on, data, CL_FALSE, (size_t[]){x, 0, 0}, (size_t[]){0, 0, 0}, \
                           (size_t[]){128, 64, 1}, 256, 0, 0, 0, host, 0, NULL, NULL)

SCENARIO(rectangles_side_by_side) {
  cl_mem picture = filled();
  WRITE_COLUMNS(queue, picture, 0);
  WRITE_COLUMNS(newQueue(0), picture, 128);
}

SCENARIO(rectangles_that_share_a_column) {
  cl_mem picture = filled();
  WRITE_COLUMNS(queue, picture, 0);
  WRITE_COLUMNS(newQueue(0), picture, 127);  // expect: unordered-access error
}

SCENARIO(image_over_a_buffer) {
  cl_mem data = filled();
  const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
  const cl_image_desc row = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = kBytes / 16, .buffer = data};
  cl_mem image = kept(clCreateImage(context, 0, &format, &row, NULL, NULL));
  cl_command_queue other = newQueue(0);
  WRITE(queue, data, 0, 16, NULL, NULL);
  clEnqueueReadImage(other, image, CL_FALSE, (size_t[]){1, 0, 0}, (size_t[]){4, 1, 1}, 0, 0, otherHost, 0, NULL, NULL);
  clEnqueueReadImage(other, image, CL_FALSE, (size_t[]){0, 0, 0}, (size_t[]){4, 1, 1}, 0, 0, otherHost, 0, NULL, NULL);  // expect: unordered-access error
}

SCENARIO(marker_holds_nothing_back) {
  cl_mem data = filled();
  cl_command_queue loose = ANY_ORDER();
  WRITE(loose, data, 0, kBytes, NULL, NULL);
  clEnqueueMarkerWithWaitList(loose, 0, NULL, NULL);
  READ(loose, data, 0, kBytes, NULL, NULL);  // expect: unordered-access error
}

SCENARIO(barrier_or_a_markers_event) {
  cl_mem data = filled();
  cl_command_queue loose = ANY_ORDER();
  cl_event* all = newEvent();
  WRITE(loose, data, 0, kBytes, NULL, NULL);
  clEnqueueBarrierWithWaitList(loose, 0, NULL, NULL);
  ADD(loose, data, NULL, NULL);
  clEnqueueMarkerWithWaitList(loose, 0, NULL, all);
  READ(loose, data, 0, kBytes, all, NULL);
}

SCENARIO(barrier_with_a_list_waits_only_for_that) {
  cl_mem data = filled();
  cl_command_queue loose = ANY_ORDER();
  cl_event* unrelated = newEvent();
  WRITE(loose, data, 0, kBytes, NULL, NULL);
  WRITE(loose, filled(), 0, kBytes, NULL, unrelated);
  clEnqueueBarrierWithWaitList(loose, 1, unrelated, NULL);
  READ(loose, data, 0, kBytes, NULL, NULL);  // expect: unordered-access error
}

SCENARIO(blocking_call_out_of_order_covers_only_itself) {
  cl_mem data = filled();
  cl_command_queue loose = ANY_ORDER();
  WRITE(loose, data, 0, kBytes, NULL, NULL);
  clEnqueueReadBuffer(loose, filled(), CL_TRUE, 0, kBytes, otherHost, 0, NULL, NULL);
  FETCH(data);  // expect: unordered-access error
}

SCENARIO(order_through_a_third_queue) {
  cl_mem data = filled();
  cl_command_queue middle = newQueue(0);
  cl_event *written = newEvent(), *passed = newEvent();
  WRITE(queue, data, 0, kBytes, NULL, NULL);
  ADD(queue, filled(), NULL, written);
  clEnqueueMarkerWithWaitList(middle, 1, written, passed);
  READ(newQueue(0), data, 0, kBytes, passed, NULL);
}

static void finish(void* which) { clFinish(which); }

SCENARIO(another_thread_waits) {
  cl_mem data = filled();
  WRITE(queue, data, 0, kBytes, NULL, NULL);
  onOtherThread(finish, queue);
  READ(newQueue(0), data, 0, kBytes, NULL, NULL);
}

static void raiseFlag(cl_event event, cl_int status, void* flag) {
  (void)event, (void)status;
  atomic_store((atomic_int*)flag, 1);
}

static void awaitCallback(cl_event event, cl_int status) {
  static atomic_int called;
  clSetEventCallback(event, status, raiseFlag, &called);
  clFlush(queue);
  while (!atomic_load(&called)) usleep(100);
}

SCENARIO(callback_on_completion) {
  cl_mem data = filled();
  cl_event* written = newEvent();
  WRITE(queue, data, 0, kBytes, NULL, written);
  awaitCallback(*written, CL_COMPLETE);
  READ(newQueue(0), data, 0, kBytes, NULL, NULL);
}

SCENARIO(callback_on_submission_proves_nothing) {
  cl_mem data = filled();
  cl_event go = newUserEvent(), *written = newEvent();
  WRITE(queue, data, 0, kBytes, &go, written);
  static atomic_int called;
  clSetEventCallback(*written, CL_RUNNING, raiseFlag, &called);
  clSetUserEventStatus(go, CL_COMPLETE);
  clFlush(queue);
  while (!atomic_load(&called)) usleep(100);
  READ(newQueue(0), data, 0, kBytes, NULL, NULL);  // expect: unordered-access error
}

SCENARIO(reader_enqueued_first_behind_a_user_event) {
  cl_mem data = kept(BUFFER(0, NULL));
  cl_event ready = newUserEvent();
  READ(newQueue(0), data, 0, kBytes, &ready, NULL);
  WRITE(queue, data, 0, kBytes, NULL, NULL);
  clFinish(queue);
  clSetUserEventStatus(ready, CL_COMPLETE);
}

SCENARIO(host_blocks_behind_an_unflushed_queue) {
  cl_mem data = filled();
  cl_command_queue download = newQueue(0);
  cl_event* computed = newEvent();
  ADD(queue, data, NULL, computed);
  READ(download, data, 0, kBytes, computed, NULL);  // expect: missing-flush warning
  clFinish(download);
}

SCENARIO(flush_after_the_consumer_was_enqueued) {
  cl_mem data = filled();
  cl_command_queue download = newQueue(0);
  cl_event *computed = newEvent(), *read = newEvent();
  ADD(queue, data, NULL, computed);
  READ(download, data, 0, kBytes, computed, read);
  clFlush(queue);
  clWaitForEvents(1, read);
}

SCENARIO(wait_for_both_events_flushes_both_queues) {
  cl_mem data = filled();
  cl_event *computed = newEvent(), *read = newEvent();
  ADD(queue, data, NULL, computed);
  READ(newQueue(0), data, 0, kBytes, computed, read);
  clWaitForEvents(2, (cl_event[]){*read, *computed});
}

static void setForAnother(void* data) { bindAdd(data); }
static void setAndLaunch(void* data) { ADD(queue, data, NULL, NULL); }

SCENARIO(another_thread_replaces_an_argument) {
  bindAdd(filled());
  onOtherThread(setForAnother, filled());
  LAUNCH(queue, add, NULL, NULL);  // expect: shared-kernel-arguments warning
}

SCENARIO(threads_take_turns_or_hand_a_kernel_over) {
  ADD(queue, filled(), NULL, NULL);
  onOtherThread(setAndLaunch, filled());
  ADD(queue, filled(), NULL, NULL);
  onOtherThread(setForAnother, filled());
  LAUNCH(queue, add, NULL, NULL);
}

static void launchAndSet(void* data) {
  LAUNCH(queue, add, NULL, NULL);
  bindAdd(data);
}

SCENARIO(each_thread_launches_what_the_other_has_set) {
  bindAdd(filled());
  onOtherThread(launchAndSet, filled());
  LAUNCH(queue, add, NULL, NULL);
}
