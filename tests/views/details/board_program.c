#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "capture/include/bufscope.h"
#include "tests/cases/scenario.h"

SCENARIO(busy_buffer) {
  cl_mem whole = filled();
  BUFSCOPE_NAME(whole, "<b>whole</b> & #1");
  cl_mem half = partOf(whole, 0, kHalf);
  BUFSCOPE_NAME(half, "<i>half");
  for (int i = 0; i < 1500; ++i) {
    clRetainMemObject(whole);
    clReleaseMemObject(whole);
  }
  void* bytes = MAP(whole, CL_MAP_WRITE);
  ADD(queue, whole, NULL, NULL);
  UNMAP(whole, bytes);
}

SCENARIO(many_buffers) {
  cl_mem frame = kept(BUFFER(CL_MEM_READ_WRITE, NULL));
  BUFSCOPE_NAME(frame, "<b>frame");
  cl_mem tile = partOf(frame, 0, kHalf);
  BUFSCOPE_NAME(tile, "tile");
  for (int i = 0; i < 30; ++i) {
    cl_mem scratch = BUFFER(CL_MEM_READ_WRITE, NULL);
    BUFSCOPE_NAME(scratch, "scratch");
    WRITE(queue, scratch, 0, kBytes, NULL, NULL);
    if (i % 10 == 9) COPY(queue, scratch, frame, NULL, NULL);
    clFinish(queue);
    clReleaseMemObject(scratch);
  }
}

static void* touchContext(void* name) {
  cl_uint devices = 0;
  clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices, NULL);
  // Late, as when its creator names it.
  if (name != NULL) prctl(PR_SET_NAME, name);
  clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices, NULL);
  return NULL;
}

// Frame 6 of nine sleeps, and has a copy that the others lack.
SCENARIO(unmarked_frames) {
  char* names[] = {NULL, NULL, "telemetry", "pool-1", "pool-2", "pool-3", "pool-4", NULL};
  for (int i = 0; i < 8; ++i) {
    pthread_t thread;
    pthread_create(&thread, NULL, touchContext, names[i]);
    pthread_join(thread, NULL);
  }
  cl_command_queue upload = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem frame = filled();
  cl_mem spare = filled();
  clFinish(queue);
  for (int i = 0; i < 10; ++i) {
    if (i == 6) {
      usleep(1000 * 1000);
      COPY(upload, frame, spare, NULL, NULL);
    }
    ADD(upload, frame, NULL, NULL);
    clFinish(upload);
  }
  clReleaseCommandQueue(upload);
}
