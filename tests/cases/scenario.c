#include "tests/cases/scenario.h"

#include <pthread.h>

enum { kMost = 256 };

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
cl_kernel add, copy, sum;
const size_t kWork = kCount / 2;
int *host, *otherHost;

static struct {
  const char* name;
  void (*run)(void);
} scenarios[kMost];
static cl_command_queue queues[kMost];
static cl_mem memories[kMost];
static cl_event events[kMost];
static int scenarioCount, queueCount, memoryCount, eventCount, status;

void addScenario(const char* name, void (*run)(void)) {
  scenarios[scenarioCount].name = name;
  scenarios[scenarioCount++].run = run;
}

cl_command_queue newQueue(cl_command_queue_properties properties) {
  cl_command_queue made = clCreateCommandQueue(context, device, properties, NULL);
  if (made == NULL) exit(kUnsupported);
  return queues[queueCount++] = made;
}

cl_mem kept(cl_mem memory) {
  if (memory == NULL) exit(kUnsupported);
  return memories[memoryCount++] = memory;
}

cl_event* newEvent(void) { return &events[eventCount++]; }
cl_event newUserEvent(void) { return *newEvent() = clCreateUserEvent(context, NULL); }
cl_mem filled(void) { return kept(BUFFER(CL_MEM_COPY_HOST_PTR, host)); }

cl_mem partOf(cl_mem parent, size_t offset, size_t size) {
  const cl_buffer_region region = {offset, size};
  return kept(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL));
}

int* setAll(void* data, int value) {
  for (size_t i = 0; i < kWork; i++) ((volatile int*)data)[i] = value;
  return data;
}

int allAre(const volatile void* data, int value) {
  for (size_t i = 0; i < kWork; i++)
    if (((const volatile int*)data)[i] != value) return 0;
  return 1;
}

int holds(cl_mem data, int value) {
  static int fetched[kCount];
  setAll(fetched, ~value);
  clEnqueueReadBuffer(queue, data, CL_TRUE, 0, kHalf, fetched, 0, NULL, NULL);
  return allAre(fetched, value);
}

cl_mem holding(int value) {
  static int contents[kCount];
  return kept(BUFFER(CL_MEM_COPY_HOST_PTR, setAll(contents, value)));
}

void require(int condition) {
  if (!condition) status = kWrongResult;
}

struct Job {
  void (*run)(void*);
  void* data;
};

static void* runJob(void* job) {
  ((struct Job*)job)->run(((struct Job*)job)->data);
  return NULL;
}

void onOtherThread(void (*job)(void*), void* data) {
  struct Job both = {job, data};
  pthread_t thread;
  pthread_create(&thread, NULL, runJob, &both);
  pthread_join(thread, NULL);
}

void bindAdd(cl_mem data) {
  const int amount = 1;
  clSetKernelArg(add, 0, sizeof data, &data);
  clSetKernelArg(add, 1, sizeof amount, &amount);
}

void bindPair(cl_kernel kernel, cl_mem from, cl_mem to) {
  clSetKernelArg(kernel, 0, sizeof from, &from);
  clSetKernelArg(kernel, 1, sizeof to, &to);
}

static void setUp(void) {
  const char* source =
      "#define I get_global_id(0)\n"
      "kernel void add(global int* data, int amount) { data[I] += amount; }\n"
      "kernel void copy(global const int* from, global int* to) { to[I] = from[I]; }\n"
      "kernel void sum(global int* from, global int* to) { to[I] = from[I] + from[0]; }\n"
      "kernel void paint(write_only image2d_t to) { write_imagei(to, (int2)(I % 64, I / 64), 1); "
      "}\n";
  cl_platform_id platform = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
    exit(kNoDevice);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = newQueue(0);
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) exit(1);
  add = clCreateKernel(program, "add", NULL);
  copy = clCreateKernel(program, "copy", NULL);
  sum = clCreateKernel(program, "sum", NULL);
  host = memset(aligned_alloc(kBytes, 2 * kBytes), 0, 2 * kBytes);
  otherHost = host + kCount;
}

static void tearDown(void) {
  for (int i = 0; i < queueCount; i++) clFlush(queues[i]);
  for (int i = 0; i < queueCount; i++) clFinish(queues[i]);
  for (int i = 0; i < eventCount; i++) clReleaseEvent(events[i]);
  for (int i = 0; i < memoryCount; i++) clReleaseMemObject(memories[i]);
  for (int i = 0; i < queueCount; i++) clReleaseCommandQueue(queues[i]);
  clReleaseKernel(add);
  clReleaseKernel(copy);
  clReleaseKernel(sum);
  clReleaseProgram(program);
  clReleaseContext(context);
}

int main(int argc, char** argv) {
  for (int i = 0; argc == 2 && i < scenarioCount; i++) {
    if (strcmp(argv[1], scenarios[i].name) != 0) continue;
    setUp();
    scenarios[i].run();
    tearDown();
    return status;
  }
  return 1;
}
