// The same in C.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;
static char host[4096];

typedef struct {
  cl_mem mem;
  size_t size;
} array;

typedef struct {
  cl_mem raw;
  cl_mem cooked;
} stream;

static void array_init(array* self, size_t size) {
  self->size = size;
  self->mem = clCreateBuffer(context, 0, size, NULL, NULL);
}

static array array_make(size_t size) {
  array made;
  array_init(&made, size);
  return made;
}

static array* array_new(size_t size) {
  array* made = malloc(sizeof *made);
  made->mem = clCreateBuffer(context, 0, size, NULL, NULL);
  made->size = size;
  return made;
}

static array array_literal(size_t size) {
  cl_mem mem = clCreateBuffer(context, 0, size, NULL, NULL);
  return (array){mem, size};
}

static void stream_open(stream* self) {
  self->raw = clCreateBuffer(context, 0, sizeof host, NULL, NULL);
  self->cooked = clCreateBuffer(context, 0, sizeof host, NULL, NULL);
}

static void upload(const array* to) {
  clEnqueueWriteBuffer(queue, to->mem, CL_TRUE, 0, to->size, host, 0, NULL, NULL);
}

static void download(const array* from) {
  clEnqueueReadBuffer(queue, from->mem, CL_TRUE, 0, from->size, host, 0, NULL, NULL);
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) return 77;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);

  array camera;
  stream left, right;
  array_init(&camera, 64);  // name: camera
  array lidar = array_make(128);  // name: lidar
  array* radar = array_new(256);  // name: radar
  array sonar = array_literal(512);  // name: sonar
  stream_open(&left);  // name: left.raw left.cooked
  stream_open(&right);  // name: right.raw right.cooked

  upload(&camera);
  upload(radar);
  download(&camera);
  download(&lidar);  // the first unwritten
  download(radar);
  download(&sonar);  // the second unwritten
  free(radar);
  return 0;
}
