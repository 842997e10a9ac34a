// Waits that flush nothing, blocking calls in callbacks, and times that are asked for too early.
#include <poll.h>
#include <semaphore.h>
#include <sys/timerfd.h>
#include <time.h>

#include "tests/cases/scenario.h"

static cl_kernel slow;
static sem_t done;
static volatile int isDone;

/// A kernel of some tens of milliseconds.
static void prepare(void) {
  const char* source =
      "kernel void k(global int* a) { int x = a[get_global_id(0)];"
      "  for (int i = 0; i < 40000; i++) x = x * 1664525 + (x >> 7) + i; a[get_global_id(0)] = x; }";
  cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(made, 1, &device, "", NULL, NULL);
  slow = clCreateKernel(made, "k", NULL);
  clReleaseProgram(made);
  cl_mem data = filled();
  clSetKernelArg(slow, 0, sizeof data, &data);
  sem_init(&done, 0, 0);
}

static int hasEnded(cl_event event) {
  cl_int status = CL_QUEUED;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status <= CL_COMPLETE;
}

static void CL_CALLBACK signalDone(cl_event event, cl_int status, void* gate) {
  (void)event, (void)status;
  if (gate != NULL) clSetUserEventStatus(gate, CL_COMPLETE);
  isDone = 1;
  sem_post(&done);
}

static cl_ulong nanoseconds;
#define ASK(event, name) \
  clGetEventProfilingInfo(event, name, sizeof nanoseconds, &nanoseconds, NULL)

SCENARIO(polled_without_a_flush) {
  prepare();
  cl_event* ran = newEvent();
  LAUNCH(queue, slow, NULL, ran);  // expect: missing-flush warning
  while (!hasEnded(*ran)) usleep(1000);
}

SCENARIO(polled_behind_another_queue) {
  prepare();
  cl_event *first = newEvent(), *second = newEvent();
  LAUNCH(newQueue(0), slow, NULL, first);
  LAUNCH(queue, slow, first, second);  // expect: missing-flush warning
  clFlush(queue);
  while (!hasEnded(*second)) usleep(1000);
}

SCENARIO(flushed_after_the_first_look) {
  prepare();
  cl_event* ran = newEvent();
  LAUNCH(queue, slow, NULL, ran);
  while (!hasEnded(*ran)) clFlush(queue);
}

SCENARIO(a_look_between_other_work) {
  prepare();
  cl_event* ran = newEvent();
  cl_mem data = filled();
  LAUNCH(queue, slow, NULL, ran);
  for (int frame = 0; frame < 50; frame++) {
    hasEnded(*ran);
    ADD(queue, data, NULL, NULL);
    usleep(5000);
  }
}

SCENARIO(a_semaphore_that_a_callback_posts) {
  prepare();
  cl_event* ran = newEvent();
  LAUNCH(queue, slow, NULL, ran);  // expect: missing-flush warning
  clSetEventCallback(*ran, CL_COMPLETE, signalDone, NULL);
  sem_wait(&done);
}

SCENARIO(a_user_event_that_a_callback_sets) {
  prepare();
  cl_event *ran = newEvent(), gate = newUserEvent();
  LAUNCH(queue, slow, NULL, ran);  // expect: missing-flush warning
  clSetEventCallback(*ran, CL_COMPLETE, signalDone, gate);
  clWaitForEvents(1, &gate);
}

SCENARIO(a_callback_after_a_flush) {
  prepare();
  cl_event* ran = newEvent();
  LAUNCH(queue, slow, NULL, ran);
  clSetEventCallback(*ran, CL_COMPLETE, signalDone, NULL);
  clFlush(queue);
  sem_wait(&done);
}

SCENARIO(a_callback_that_runs_during_other_work) {
  prepare();
  cl_event* ran = newEvent();
  LAUNCH(queue, slow, NULL, ran);
  clSetEventCallback(*ran, CL_COMPLETE, signalDone, NULL);
  clFinish(queue);
  ADD(queue, filled(), NULL, ran = newEvent());
  clFinish(queue);
  ADD(queue, filled(), NULL, ran = newEvent());
  clSetEventCallback(*ran, CL_COMPLETE, signalDone, NULL);
  usleep(500000);
}

static void CL_CALLBACK takeTime(cl_event event, cl_int status, void* unused) {
  (void)event, (void)status, (void)unused;
  usleep(10000);
}

static void setSlowCallback(void) {
  cl_event* ran = newEvent();
  cl_mem data = filled();
  clFinish(queue);
  for (int i = 0; i < 200; i++) WRITE(queue, data, 0, kBytes, NULL, i == 199 ? ran : NULL);
  clSetEventCallback(*ran, CL_COMPLETE, takeTime, NULL);
}

SCENARIO(a_timer_wakes_the_thread_during_a_callback) {
  setSlowCallback();
  for (int i = 0; i < 300; i++) usleep(2000);
}

SCENARIO(a_poll_times_out_during_a_callback) {
  setSlowCallback();
  for (int i = 0; i < 300; i++) poll(NULL, 0, 2);
}

SCENARIO(a_timed_wait_ends_during_a_callback) {
  sem_init(&done, 0, 0);
  setSlowCallback();
  for (int i = 0; i < 300; i++) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 2000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    sem_timedwait(&done, &until);
  }
}

SCENARIO(a_file_wakes_the_thread_during_a_callback) {
  const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  timerfd_settime(timer, 0, &(struct itimerspec){{0, 2000000}, {0, 2000000}}, NULL);
  setSlowCallback();
  uint64_t ticks = 0;
  for (int i = 0; i < 300; i++)
    if (read(timer, &ticks, sizeof ticks) < 0) break;
  close(timer);
}

static cl_command_queue second;
static cl_mem results;
#define READ_RESULTS(blocks) clEnqueueReadBuffer(second, results, blocks, 0, 4, otherHost, 0, NULL, NULL)

static void CL_CALLBACK enqueueRead(cl_event event, cl_int status, void* unused) {
  READ_RESULTS(CL_FALSE);
  clFlush(second);
  signalDone(event, status, unused);
}

static void readInCallback(void(CL_CALLBACK* callback)(cl_event, cl_int, void*)) {
  cl_event gate = newUserEvent();
  second = newQueue(0);
  results = filled();
  sem_init(&done, 0, 0);
  clSetEventCallback(gate, CL_COMPLETE, callback, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
  sem_wait(&done);
}

SCENARIO(a_callback_enqueues_without_blocking) { readInCallback(enqueueRead); }

static void CL_CALLBACK blockInRead(cl_event event, cl_int status, void* unused);
SCENARIO(a_callback_blocks) { readInCallback(blockInRead); }

static void CL_CALLBACK blockInRead(cl_event event, cl_int status, void* unused) {
  READ_RESULTS(CL_TRUE);  // expect: missing-flush warning
  signalDone(event, status, unused);
}

SCENARIO(timed_after_a_mere_flush) {
  prepare();
  cl_command_queue timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  cl_event* ran = newEvent();
  LAUNCH(timed, slow, NULL, ran);
  clFlush(timed);
  ASK(*ran, CL_PROFILING_COMMAND_START);  // expect: timing-not-ready warning
  ASK(*ran, CL_PROFILING_COMMAND_END);
}

SCENARIO(timed_when_it_happens_to_have_ended) {
  cl_command_queue timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  cl_event* ran = newEvent();
  READ(timed, filled(), 0, 4, NULL, ran);
  clFlush(timed);
  usleep(100000);
  ASK(*ran, CL_PROFILING_COMMAND_END);  // expect: timing-not-ready warning
}

SCENARIO(asked_until_the_times_are_there) {
  prepare();
  cl_command_queue timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  cl_event* ran = newEvent();
  LAUNCH(timed, slow, NULL, ran);
  clFlush(timed);
  while (ASK(*ran, CL_PROFILING_COMMAND_END) != CL_SUCCESS) usleep(1000);
  ASK(*ran, CL_PROFILING_COMMAND_START);
}

SCENARIO(timed_after_a_later_blocking_call) {
  cl_command_queue timed = newQueue(CL_QUEUE_PROFILING_ENABLE);
  cl_event* ran = newEvent();
  cl_mem data = filled();
  ADD(timed, data, NULL, ran);
  clEnqueueReadBuffer(timed, data, CL_TRUE, 0, 4, otherHost, 0, NULL, NULL);
  require(ASK(*ran, CL_PROFILING_COMMAND_END) == CL_SUCCESS);
}
