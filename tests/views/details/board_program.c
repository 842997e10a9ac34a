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
