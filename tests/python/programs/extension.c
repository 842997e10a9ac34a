// The user's own C code, which a script calls.
#include "tests/drivers/all_opencl.h"

cl_mem makeBuffer(cl_command_queue queue) {
  cl_context context = NULL;
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
  return clCreateBuffer(context, 0, 64, NULL, NULL);
}

void unmapWrongly(cl_command_queue queue, cl_mem memory) {
  char stranger = 0;
  clEnqueueUnmapMemObject(queue, memory, &stranger, 0, NULL, NULL);
}
