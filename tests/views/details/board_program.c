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
