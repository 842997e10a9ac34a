// usage: kernel_steps SOURCE STEP...
// Buffers count from 0. The steps:
//   new SIZE | full SIZE (each int its index) | sub PARENT ORIGIN SIZE | image WIDTH HEIGHT | svm
//   SIZE write B OFFSET SIZE | rect B WIDTH PITCH ROWS | copy FROM TO SIZE | read B OFFSET SIZE run
//   KERNEL GLOBAL[xGLOBAL] LOCAL[xLOCAL] ARGUMENT...   (bN, an int, lBYTES or null; LOCAL 0: none)
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kMostInts = 1 << 20, kMostBuffers = 16 };

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem buffers[kMostBuffers];
static void* shared[kMostBuffers];
static int count;
static int indexes[kMostInts];
static int results[kMostInts];

static void check(cl_int status) {
  if (status != CL_SUCCESS) exit(1);
}

static size_t number(void) { return strtoul(strtok(NULL, " "), NULL, 0); }

static cl_uint extent(size_t* sizes) {
  char* rest = strtok(NULL, " ");
  sizes[0] = strtoul(rest, &rest, 10);
  sizes[1] = *rest == 'x' ? strtoul(rest + 1, NULL, 10) : 1;
  return *rest == 'x' ? 2 : 1;
}

static cl_int bind(cl_kernel kernel, cl_uint index, const char* word) {
  const int value = (int)strtol(word + (*word == 'b' || *word == 'l'), NULL, 10);
  if (*word == 'b' && shared[value] != NULL)
    return clSetKernelArgSVMPointer(kernel, index, (char*)shared[value] + sizeof(int));
  if (*word == 'b') return clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[value]);
  if (*word == 'l') return clSetKernelArg(kernel, index, value, NULL);
  if (*word == 'n') return clSetKernelArg(kernel, index, sizeof(cl_mem), NULL);
  return clSetKernelArg(kernel, index, sizeof value, &value);
}

static void launch(void) {
  size_t global[2];
  size_t local[2];
  cl_kernel kernel = clCreateKernel(program, strtok(NULL, " "), NULL);
  const cl_uint dimensions = extent(global);
  extent(local);
  cl_uint index = 0;
  for (const char* word; (word = strtok(NULL, " ")) != NULL;) check(bind(kernel, index++, word));
  const size_t* group = local[0] != 0 ? local : NULL;
  check(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, group, 0, NULL, NULL));
  clReleaseKernel(kernel);
}

static void create(const char* verb) {
  const size_t first = number();
  if (strcmp(verb, "sub") == 0) {
    const size_t origin = number();
    const cl_buffer_region region = {origin, number()};
    buffers[count] =
        clCreateSubBuffer(buffers[first], 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
  } else if (strcmp(verb, "image") == 0) {
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, first, number()};
    buffers[count] = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  } else if (strcmp(verb, "svm") == 0) {
    shared[count] = clSVMAlloc(context, CL_MEM_READ_WRITE, first, 0);
  } else {
    void* given = strcmp(verb, "full") == 0 ? indexes : NULL;
    buffers[count] = clCreateBuffer(context, given ? CL_MEM_COPY_HOST_PTR : 0, first, given, NULL);
  }
  ++count;
}

static cl_int transfer(const char* verb) {
  cl_mem buffer = buffers[number()];
  const size_t first = number();
  const size_t second = number();
  const size_t origin[3] = {0};
  if (strcmp(verb, "write") == 0)
    return clEnqueueWriteBuffer(queue, buffer, CL_TRUE, first, second, indexes, 0, NULL, NULL);
  if (strcmp(verb, "read") == 0)
    return clEnqueueReadBuffer(queue, buffer, CL_TRUE, first, second, results, 0, NULL, NULL);
  if (strcmp(verb, "copy") == 0)
    return clEnqueueCopyBuffer(queue, buffer, buffers[first], 0, 0, second, 0, NULL, NULL);
  const size_t region[3] = {first, number(), 1};
  return clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, origin, origin, region, second, 0, 0, 0,
                                  indexes, 0, NULL, NULL);
}

int main(int argc, char** argv) {
  for (int i = 0; i < kMostInts; i++) indexes[i] = i;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  const char* source = argv[1];
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, getenv("BUILD_OPTIONS"), NULL, NULL));
  for (int step = 2; step < argc; step++) {
    const char* verb = strtok(argv[step], " ");
    if (strcmp(verb, "run") == 0)
      launch();
    else if (strstr("write read copy rect", verb) != NULL)
      check(transfer(verb));
    else
      create(verb);
  }
  clFinish(queue);
  while (count-- > 0)
    shared[count] != NULL ? clSVMFree(context, shared[count])
                          : (void)clReleaseMemObject(buffers[count]);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  return clReleaseContext(context);
}
