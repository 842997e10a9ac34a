// Prints all that a program could notice of the agent. Runs on any driver.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/capture/programs/common.h"

#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))
/// The status, size and bytes of an answer.
#define SHOW_INFO(function, ...)                                                            \
  do {                                                                                      \
    unsigned char value[128] = {0};                                                         \
    size_t size = 0;                                                                        \
    const cl_int outcome = function(__VA_ARGS__, sizeof value, value, &size);               \
    printf("%s(%s) = %d:", #function, #__VA_ARGS__, outcome);                               \
    for (size_t at = 0; at < size && outcome == CL_SUCCESS; ++at) printf(" %x", value[at]); \
    puts("");                                                                               \
  } while (0)

static Setup cl;
static int data[16];

static cl_program build(const char* options) {
  const char* source = "kernel void k(global int* a) { *a = 1; }";
  cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
  SHOW(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  return program;
}

/// Drivers drop their own references on other threads, some time after a wait has returned.
static void settle(cl_event last) {
  OK(clWaitForEvents(1, &last));
  usleep(300000);
}

static void counts(void) {
  cl_program program = build(NULL);
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  cl_mem buffer = makeBuffer(cl, sizeof data);
  cl_event event;
  const size_t one = 1;
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  for (int i = 0; i < 3; ++i)
    OK(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL));
  OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &one, NULL, 0, NULL, &event));
  settle(event);
  SHOW_INFO(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
  SHOW_INFO(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
  SHOW_INFO(clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT);
  SHOW_INFO(clGetProgramInfo, program, CL_PROGRAM_REFERENCE_COUNT);
  SHOW_INFO(clGetCommandQueueInfo, cl.queue, CL_QUEUE_REFERENCE_COUNT);
  SHOW_INFO(clGetContextInfo, cl.context, CL_CONTEXT_REFERENCE_COUNT);
  OK(clReleaseEvent(event));

  // The agent holds the event of a command that cannot finish yet.
  cl_event gate = clCreateUserEvent(cl.context, NULL);
  OK(clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, sizeof data, data, 1, &gate, &event));
  OK(clRetainEvent(event));
  SHOW_INFO(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
  SHOW_INFO(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  settle(event);
  OK(clReleaseEvent(event) | clReleaseEvent(event) | clReleaseEvent(gate));
  OK(clReleaseKernel(kernel) | clReleaseProgram(program) | clReleaseMemObject(buffer));
}

static void describeQueue(cl_command_queue queue) {
  cl_mem buffer = makeBuffer(cl, sizeof data);
  cl_event event;
  cl_ulong time;
  REQUIRE(queue);
  SHOW_INFO(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  SHOW_INFO(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES_ARRAY);
  SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, &time, NULL));
  OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL, &event));
  OK(clWaitForEvents(1, &event));
  SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
  SHOW(clGetEventProfilingInfo(event, 0, sizeof time, &time, NULL));
  OK(clReleaseEvent(event) | clReleaseMemObject(buffer) | clReleaseCommandQueue(queue));
}

static void queues(void) {
  const cl_queue_properties lists[][3] = {
      {0}, {CL_QUEUE_PROPERTIES, 0, 0}, {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}};
  describeQueue(clCreateCommandQueue(cl.context, cl.device, 0, NULL));
  describeQueue(clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE, NULL));
  // Its OpenCL 2.0 functions call the loader's for ever, in a program that is linked to those.
  char name[256];
  OK(clGetPlatformInfo(cl.platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
  if (is(name, "Oclgrind")) return;
  describeQueue(clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL));
  for (int i = 0; i < 3; ++i)
    describeQueue(clCreateCommandQueueWithProperties(cl.context, cl.device, lists[i], NULL));
}

static void builds(void) {
  const char* options[] = {NULL, "", "-DA=1  -w", "-cl-kernel-arg-info", "-no-such-option"};
  for (int i = 0; i < 5; ++i) {
    cl_program program = build(options[i]);
    SHOW_INFO(clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BUILD_OPTIONS);
    SHOW_INFO(clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BUILD_STATUS);
    cl_kernel kernel = i < 4 ? clCreateKernel(program, "k", NULL) : NULL;
    if (kernel) {
      SHOW_INFO(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME);
      SHOW_INFO(clGetKernelArgInfo, kernel, 9, CL_KERNEL_ARG_NAME);
      OK(clReleaseKernel(kernel));
    }
    OK(clReleaseProgram(program));
  }
}

static void onError(const char* text, const void* details, size_t size, void* userData) {
  (void)details, (void)size;
  printf("error callback, %s user data: %s\n", userData == data ? "with" : "without", text);
}

static void onBuilt(cl_program program, void* userData) { SHOW(program && userData == data); }

static void badArguments(void) {
  void* wild = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem buffer = makeBuffer(cl, sizeof data);
  cl_int status;
  // The null handle is refused before anything reads the pointers.
  SHOW(clEnqueueReadBuffer(NULL, buffer, CL_TRUE, 0, 4, wild, 3, wild, wild));
  SHOW(clEnqueueReadBufferRect(NULL, NULL, 0, wild, wild, wild, 0, 0, 0, 0, wild, -1, wild, NULL));
  SHOW(clEnqueueNDRangeKernel(NULL, NULL, 3, wild, wild, wild, 0, NULL, NULL));
  SHOW(clSetKernelArg(NULL, 0, sizeof buffer, wild));
  SHOW(clBuildProgram(NULL, 0, NULL, wild, NULL, NULL));
  SHOW((clCreateKernel(NULL, wild, &status), status));
  SHOW((clCreateCommandQueueWithProperties(NULL, NULL, wild, &status), status));
  SHOW((clCreateSubBuffer(NULL, 0, CL_BUFFER_CREATE_TYPE_REGION, wild, &status), status));
  SHOW(clGetEventProfilingInfo(NULL, CL_PROFILING_COMMAND_END, 8, wild, NULL));
  SHOW(clGetKernelArgInfo(NULL, 0, CL_KERNEL_ARG_NAME, 8, wild, NULL));
  SHOW(clReleaseMemObject(NULL) + clReleaseEvent(NULL) + clFinish(NULL));
  SHOW(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 1 << 20, data, 0, NULL, NULL));
  SHOW(clEnqueueReadBuffer(cl.queue, NULL, CL_TRUE, 0, 4, data, 0, NULL, NULL));
  OK(clReleaseMemObject(buffer));

  cl_context context = clCreateContext(NULL, 1, &cl.device, onError, data, NULL);
  SHOW((clCreateBuffer(context, 0, 0, NULL, &status), status));
  SHOW((clCreateCommandQueue(context, NULL, 0, &status), status));
  const char* source = "kernel void k() {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  SHOW(clBuildProgram(program, 0, NULL, NULL, onBuilt, data));
  OK(clReleaseProgram(program) | clReleaseContext(context));
}

static void process(void) {
  errno = EDOM;
  cl_mem buffer = makeBuffer(cl, sizeof data);
  OK(clRetainMemObject(buffer) | clReleaseMemObject(buffer) | clReleaseMemObject(buffer));
  SHOW(errno);

  sigset_t mask;
  sigprocmask(SIG_BLOCK, NULL, &mask);
  for (int number = 1; number < 32; ++number) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    printf("signal %d: %d %d %d\n", number, action.sa_handler == SIG_DFL,
           action.sa_handler == SIG_IGN, sigismember(&mask, number));
  }
  DIR* descriptors = opendir("/proc/self/fd");
  for (struct dirent* entry; (entry = readdir(descriptors));) printf("fd %s\n", entry->d_name);
  closedir(descriptors);
  for (int letter; (letter = getchar()) != EOF;) putchar(letter);
}

// Reads five times, and keeps the events if `leak` is set.
static void reads(int leak) {
  cl_mem buffer = makeBuffer(cl, sizeof data);
  for (int i = 0; i < 5; ++i) {
    cl_event event;
    OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 4, data, 0, NULL, &event));
    settle(event);
    if (!leak) OK(clReleaseEvent(event));
  }
  SHOW_INFO(clGetMemObjectInfo, buffer, CL_MEM_REFERENCE_COUNT);
  OK(clReleaseMemObject(buffer));
}

int main(int argc, char** argv) {
  REQUIRE(argc > 1);
  cl = setUp();
  for (int i = 1; i < argc; ++i) {
    if (is(argv[i], "counts")) counts();
    if (is(argv[i], "queues")) queues();
    if (is(argv[i], "builds")) builds();
    if (is(argv[i], "bad-arguments")) badArguments();
    if (is(argv[i], "process")) process();
    if (is(argv[i], "reads") || is(argv[i], "leaky-reads")) reads(is(argv[i], "leaky-reads"));
  }
  tearDown(cl);
  return 5;
}
