// What only the stand-in offers here: GL, EGL, external memory and vendor extensions.
#include "tests/capture/programs/common.h"

typedef cl_int HandOver(cl_command_queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                        cl_event*);
typedef cl_mem CreateSummed(cl_context, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                            size_t, cl_int*);

static void use(Setup cl, cl_mem memory, HandOver* acquire, HandOver* handBack) {
  int value = 0;
  size_t size = 0;
  REQUIRE(memory);
  if (acquire) OK(acquire(cl.queue, 1, &memory, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(cl.queue, memory, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  if (handBack) OK(handBack(cl.queue, 1, &memory, 0, NULL, NULL));
  OK(clFinish(cl.queue));
  OK(clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL));
  OK(clReleaseMemObject(memory));
  printf("%zu bytes, first %d\n", size, value);
}

int main(void) {
  const Setup cl = setUp();
#define EXTENSION(name) clGetExtensionFunctionAddressForPlatform(cl.platform, name)
  use(cl, clCreateFromGLBuffer(cl.context, 0, 1, NULL), clEnqueueAcquireGLObjects,
      clEnqueueReleaseGLObjects);
  use(cl, clCreateFromEGLImageKHR(cl.context, NULL, NULL, 0, NULL, NULL),
      clEnqueueAcquireEGLObjectsKHR, clEnqueueReleaseEGLObjectsKHR);

  const cl_mem_properties dmaBuf[] = {0x2067, 5, 0};
  use(cl, clCreateBufferWithProperties(cl.context, dmaBuf, 0, 1024, NULL, NULL),
      EXTENSION("clEnqueueAcquireExternalMemObjectsKHR"),
      EXTENSION("clEnqueueReleaseExternalMemObjectsKHR"));

  int host[32] = {7};
  __typeof__(&clImportMemoryARM) import = EXTENSION("clImportMemoryARM");
  use(cl, import(cl.context, CL_MEM_READ_WRITE, NULL, host, sizeof host, NULL), NULL, NULL);

  cl_int status = -1;
  CreateSummed* createSummed = clGetExtensionFunctionAddress("clCreateSummedBufferSTANDIN");
  use(cl, createSummed(cl.context, 1, 2, 4, 8, 16, 32, 64, 128, &status), NULL, NULL);
  OK(status);
  REQUIRE(!EXTENSION("clCreateCommandBufferKHR"));
  tearDown(cl);
  return 0;
}
