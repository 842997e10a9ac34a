// usage: bench_load LOAD COUNT
// Prints the seconds that COUNT rounds of the load took, and the process's peak memory in KiB.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kSmall = 1 << 16, kTiny = 64, kBatch = 200, kThreads = 64 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel copy;

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static cl_mem filledBuffer(size_t bytes) {
  static char zeros[kSmall];
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeros, NULL);
}

static void bindCopy(cl_kernel kernel, cl_mem from, cl_mem to) {
  clSetKernelArg(kernel, 0, sizeof from, &from);
  clSetKernelArg(kernel, 1, sizeof to, &to);
}

static void launchCopy(cl_command_queue on, cl_kernel kernel, size_t items, cl_event* done) {
  if (clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, 0, NULL, done) != CL_SUCCESS)
    exit(1);
}

static void* mapAll(cl_mem memory, cl_map_flags flags, size_t bytes) {
  return clEnqueueMapBuffer(queue, memory, CL_TRUE, flags, 0, bytes, 0, NULL, NULL, NULL);
}

static void unmap(cl_mem memory, void* pointer) {
  clEnqueueUnmapMemObject(queue, memory, pointer, 0, NULL, NULL);
}

/// Calls that the driver answers at once. A round is one call.
static void calls(long count) {
  cl_mem memory = filledBuffer(kSmall);
  for (; count > 0; count -= 4) {
    bindCopy(copy, memory, memory);
    clRetainMemObject(memory);
    clReleaseMemObject(memory);
  }
  clReleaseMemObject(memory);
}

static void setArguments(cl_mem* memory, long count) {
  *memory = filledBuffer(kSmall);
  for (long round = 0; round < count; round++)
    clSetKernelArg(copy, round % 2, sizeof(cl_mem), memory);
  clReleaseMemObject(*memory);
}

static void stack(long count) {
  cl_mem memory = NULL;
  setArguments(&memory, count);
}

/// With the handle where a wrapper class keeps it.
static void heap(long count) {
  cl_mem* memory = malloc(sizeof(cl_mem));
  setArguments(memory, count);
  free(memory);
}

/// A scalar that is new each time. A round is one call.
static void scalars(long count) {
  cl_kernel kernel = clCreateKernel(program, "shift", NULL);
  for (int value = 0; value < count; value++) clSetKernelArg(kernel, 1, sizeof value, &value);
  clReleaseKernel(kernel);
}

/// Launches whose scalars change each time, so that each must be judged and stored anew.
static void arguments(long count) {
  const size_t offset = 0;
  const size_t items = 1;
  cl_kernel kernel = clCreateKernel(program, "shift", NULL);
  cl_mem memory = filledBuffer(kTiny);
  clSetKernelArg(kernel, 0, sizeof memory, &memory);
  for (int round = 1; round <= count; round++) {
    const cl_int4 step = {{round, 1, 2, 3}};
    clSetKernelArg(kernel, 1, sizeof round, &round);
    clSetKernelArg(kernel, 2, sizeof step, &step);
    clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &items, &items, 0, NULL, NULL);
    if (round % kBatch == 0) clFinish(queue);
  }
  clFinish(queue);
  clReleaseMemObject(memory);
  clReleaseKernel(kernel);
}

/// Launches of one item, each with two arguments and an event, which are waited for in batches.
static void chain(cl_command_queue on, cl_kernel kernel, long count, long buffers, size_t bytes,
                  int leaks) {
  cl_mem* ring = malloc(buffers * sizeof(cl_mem));
  for (long i = 0; i < buffers; i++) ring[i] = filledBuffer(bytes);
  for (long round = 1; round <= count; round++) {
    cl_event done = NULL;
    bindCopy(kernel, ring[(round - 1) % buffers], ring[round % buffers]);
    launchCopy(on, kernel, 1, &done);
    if (round % kBatch == 0) clWaitForEvents(1, &done);
    if (!leaks) clReleaseEvent(done);
  }
  clFinish(on);
  for (long i = 0; i < buffers; i++) clReleaseMemObject(ring[i]);
  free(ring);
}

static void launch(long count) { chain(queue, copy, count, 64, kSmall, 0); }

/// Beside a buffer over host memory, which the launches do not use.
static void beside(long count) {
  static char array[kSmall];
  cl_mem unrelated = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof array, array, NULL);
  launch(count);
  clReleaseMemObject(unrelated);
}

static void leaks(long count) { chain(queue, copy, count, 64, kSmall, 1); }
static void buffers(long count) {
  chain(queue, copy, count, count < 100000 ? 2 : 100000, kTiny, 0);
}

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static void
readAll(const char* frame, size_t bytes) {
  typedef unsigned long Words __attribute__((vector_size(32)));
  Words sum = {0};
  for (size_t at = 0; frame != NULL && at < bytes; at += sizeof sum)
    sum += *(const Words*)(frame + at);
  if (sum[0] + sum[1] + sum[2] + sum[3] == 1) puts("");  // Or the compiler drops the loop.
}

/// 1080p frames: in through an invalidating map of the host's array, and out through a read map.
/// With `reads`, the program reads a frame at each of the five places where the agent compares one.
static void frames(long count, int reads) {
  const size_t pixels = (size_t)1920 * 1080;
  const size_t bytes = pixels * sizeof(int);
  void* array = aligned_alloc(4096, bytes);
  cl_mem input = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, array, NULL);
  cl_mem output = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
  bindCopy(copy, input, output);
  const size_t read = reads ? bytes : 0;
  char* result = NULL;
  for (long frame = 0; frame < count; frame++) {
    const char shade = (char)frame;
    readAll(array, read);
    char* mapped = memset(mapAll(input, CL_MAP_WRITE_INVALIDATE_REGION, bytes), shade, bytes);
    readAll(mapped, read);
    unmap(input, mapped);
    readAll(array, read);
    readAll(result, read);
    launchCopy(queue, copy, pixels, NULL);
    result = mapAll(output, CL_MAP_READ, bytes);
    if (result[bytes / 2] != shade) exit(3);
    readAll(result, read);
    unmap(output, result);
  }
  clFinish(queue);
  clReleaseMemObject(input);
  clReleaseMemObject(output);
  free(array);
}

static void camera(long count) { frames(count, 0); }
static void reading(long count) { frames(count, 1); }

/// 1080p frames through three kernels: to grey, a blur, and a threshold.
static void filters(long count) {
  const size_t size[2] = {1920, 1080};
  const size_t group[2] = {16, 8};
  const size_t pixels = size[0] * size[1];
  const char* names[] = {"grey", "blur", "threshold"};
  unsigned char* frame = malloc(4 * pixels);
  cl_mem stages[4];
  cl_kernel kernels[3];
  for (int i = 0; i < 4; i++)
    stages[i] = clCreateBuffer(context, 0, i == 0 ? 4 * pixels : pixels, NULL, NULL);
  for (int i = 0; i < 3; i++) {
    kernels[i] = clCreateKernel(program, names[i], NULL);
    bindCopy(kernels[i], stages[i], stages[i + 1]);
  }
  for (long round = 0; round < count; round++) {
    memset(frame, (int)round, 4 * pixels);
    clEnqueueWriteBuffer(queue, stages[0], CL_TRUE, 0, 4 * pixels, frame, 0, NULL, NULL);
    for (int i = 0; i < 3; i++)
      clEnqueueNDRangeKernel(queue, kernels[i], 2, NULL, size, group, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, stages[3], CL_TRUE, 0, pixels, frame, 0, NULL, NULL);
  }
  for (int i = 0; i < 4; i++) clReleaseMemObject(stages[i]);
  for (int i = 0; i < 3; i++) clReleaseKernel(kernels[i]);
  free(frame);
}

static void* oneOfManyThreads(void* count) {
  cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
  cl_kernel kernel = clCreateKernel(program, "copy", NULL);
  chain(own, kernel, *(long*)count, 4, kTiny, 0);
  clReleaseKernel(kernel);
  clReleaseCommandQueue(own);
  return NULL;
}

static void threads(long count) {
  pthread_t all[kThreads];
  long each = count / kThreads;
  for (int i = 0; i < kThreads; i++) pthread_create(&all[i], NULL, oneOfManyThreads, &each);
  for (int i = 0; i < kThreads; i++) pthread_join(all[i], NULL);
}

/// A queue for every 250 launches.
static void queues(long count) {
  for (; count > 0; count -= 250) {
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    chain(own, copy, 250, 2, kTiny, 0);
    clReleaseCommandQueue(own);
  }
}

/// Maps of one buffer. With `misuses`, a kernel runs on it while it is mapped.
static void mapAgain(long count, int misuses) {
  cl_mem memory = filledBuffer(kTiny);
  cl_mem other = filledBuffer(kTiny);
  bindCopy(copy, memory, other);
  for (long round = 0; round < count; round++) {
    long* mapped = mapAll(memory, CL_MAP_WRITE, kTiny);
    *mapped = round;
    if (misuses) launchCopy(queue, copy, 1, NULL);
    unmap(memory, mapped);
  }
  clFinish(queue);
  clReleaseMemObject(memory);
  clReleaseMemObject(other);
}

static void maps(long count) { mapAgain(count, 0); }
static void findings(long count) { mapAgain(count, 1); }

static long peakKibibytes(void) {
  FILE* status = fopen("/proc/self/status", "r");
  long peak = 0;
  for (char line[256]; fgets(line, sizeof line, status) != NULL;)
    if (strncmp(line, "VmHWM:", 6) == 0) peak = strtol(line + 6, NULL, 10);
  fclose(status);
  return peak;
}

static void setUp(void) {
  const char* source =
      "kernel void copy(global const int* from, global int* to) {"
      " to[get_global_id(0)] = from[get_global_id(0)]; }"
      "kernel void shift(global int* data, int size, int4 step) {"
      " if (get_global_id(0) < size) data[get_global_id(0)] += step.x; }"
      "size_t at(int x, int y) { return clamp((int)get_global_id(1) + y, 0, 1079) * 1920 +"
      " clamp((int)get_global_id(0) + x, 0, 1919); }"
      "kernel void grey(global const uchar4* from, global uchar* to) {"
      " size_t i = at(0, 0); uchar4 p = from[i]; to[i] = (77 * p.x + 150 * p.y + 29 * p.z) >> 8; }"
      "kernel void blur(global const uchar* from, global uchar* to) { to[at(0, 0)] ="
      " (from[at(-1, 0)] + from[at(1, 0)] + from[at(0, -1)] + from[at(0, 1)]) / 4; }"
      "kernel void threshold(global const uchar* from, global uchar* to) {"
      " size_t i = at(0, 0); to[i] = from[i] > 100; }";
  cl_platform_id platform = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
    exit(1);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) exit(1);
  copy = clCreateKernel(program, "copy", NULL);
}

/// Apart, so that Valgrind can count it alone.
__attribute__((noinline)) double timeRounds(void (*load)(long), long count) {
  const double start = seconds();
  load(count);
  return seconds() - start;
}

int main(int argc, char** argv) {
#define LOAD(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*run)(long);
  } loads[] = {LOAD(calls),    LOAD(launch),  LOAD(camera),    LOAD(buffers),
               LOAD(leaks),    LOAD(threads), LOAD(queues),    LOAD(maps),
               LOAD(findings), LOAD(scalars), LOAD(arguments), LOAD(filters),
               LOAD(stack),    LOAD(heap),    LOAD(beside),    LOAD(reading)};
  for (size_t i = 0; argc == 3 && i < sizeof loads / sizeof *loads; i++) {
    if (strcmp(argv[1], loads[i].name) != 0) continue;
    setUp();
    if (loads[i].run != filters) loads[i].run(4);  // Lets the driver compile for these sizes.
    const double spent = timeRounds(loads[i].run, strtol(argv[2], NULL, 10));
    printf("%.6f %ld\n", spent, peakKibibytes());
    clReleaseKernel(copy);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    return clReleaseContext(context);
  }
  fputs("usage: bench_load LOAD COUNT\n", stderr);
  return 2;
}
