// A case is a C file of scenarios, each of which runs under bufscope as a test of its own.
// A line that ends in "// expect: RULE SEVERITY" must get that finding. Any other error or warning
// fails the test, so a scenario with no such line is a legal look-alike that must stay silent,
// and succeed, at the default check level and under --check access.
// After a SCENARIO's opening, "// access" runs it under --check access alone, and "// wrong result"
// says that a require() in it holds on PoCL and fails under emulation.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  kCount = 4096,
  kBytes = kCount * sizeof(int),
  kHalf = kBytes / 2,
  kWrongResult = 3,
  kUnsupported = 77,
  kNoDevice = 78
};

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_program program;
/// add(data, amount), copy(const from, to), and sum(from, to), whose input is not const.
extern cl_kernel add, copy, sum;
extern const size_t kWork;
/// Page-aligned, kBytes long and zero. The second begins where the first ends.
extern int *host, *otherHost;

void addScenario(const char* name, void (*run)(void));
#define SCENARIO(name)                                                                    \
  static void name(void);                                                                 \
  __attribute__((constructor)) static void add_##name(void) { addScenario(#name, name); } \
  static void name(void)

/// These are finished and released when the scenario has returned.
cl_command_queue newQueue(cl_command_queue_properties properties);
cl_mem kept(cl_mem memory);
cl_event* newEvent(void);
cl_event newUserEvent(void);
/// A kept buffer of zeros.
cl_mem filled(void);
cl_mem partOf(cl_mem parent, size_t offset, size_t size);
/// Runs `job` on another thread and waits for that.
void onOtherThread(void (*job)(void*), void* data);

/// Each of the first kWork numbers, which is as far as the kernels go.
int* setAll(void* data, int value);
int allAre(const volatile void* data, int value);
/// By a blocking read into memory of its own.
int holds(cl_mem data, int value);
/// A kept buffer that is `value` as far as the kernels go.
cl_mem holding(int value);
/// The scenario goes on, and exits with kWrongResult.
void require(int condition);

void bindAdd(cl_mem data);
void bindPair(cl_kernel kernel, cl_mem from, cl_mem to);

// Macros, so that each call keeps the scenario's line. A wait is an event pointer or NULL.
#define BUFFER(flags, pointer) clCreateBuffer(context, flags, kBytes, pointer, NULL)
#define LAUNCH(on, kernel, wait, done) \
  clEnqueueNDRangeKernel(on, kernel, 1, NULL, &kWork, NULL, countOf(wait), wait, done)
#define ADD(on, data, wait, done) (bindAdd(data), LAUNCH(on, add, wait, done))
#define COPY(on, from, to, wait, done) (bindPair(copy, from, to), LAUNCH(on, copy, wait, done))
#define READ(on, data, offset, size, wait, done) \
  clEnqueueReadBuffer(on, data, CL_FALSE, offset, size, otherHost, countOf(wait), wait, done)
#define WRITE(on, data, offset, size, wait, done) \
  clEnqueueWriteBuffer(on, data, CL_FALSE, offset, size, host, countOf(wait), wait, done)
#define FETCH(data) clEnqueueReadBuffer(queue, data, CL_TRUE, 0, kBytes, otherHost, 0, NULL, NULL)
#define MAP_PART(data, flags, offset, size) \
  clEnqueueMapBuffer(queue, data, CL_TRUE, flags, offset, size, 0, NULL, NULL, NULL)
#define MAP(data, flags) MAP_PART(data, flags, 0, kBytes)
#define UNMAP(data, pointer) clEnqueueUnmapMemObject(queue, data, pointer, 0, NULL, NULL)

static inline cl_uint countOf(const cl_event* wait) { return wait != NULL; }
