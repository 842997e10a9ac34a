// Correct programs, unless they say otherwise. VARIANT=1 in the environment makes the other run of
// a comparison.
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/include/bufscope.h"
#include "tests/cases/scenario.h"

static int variant(void) {
  const char* text = getenv("VARIANT");
  return text != NULL ? (int)strtol(text, NULL, 10) : 0;
}

static cl_kernel kernelOf(const char* source, const char* options) {
  cl_program own = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(own, 1, &device, options, NULL, NULL) != CL_SUCCESS) exit(kUnsupported);
  cl_kernel kernel = clCreateKernel(own, "k", NULL);
  clReleaseProgram(own);
  return kernel;
}

static cl_mem named(const char* name, size_t size, void* from) {
  cl_mem buffer =
      kept(clCreateBuffer(context, from != NULL ? CL_MEM_COPY_HOST_PTR : 0, size, from, NULL));
  BUFSCOPE_NAME(buffer, name);
  return buffer;
}

static void runOnce(cl_kernel kernel, size_t work) {
  require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work, NULL, 0, NULL, NULL) == CL_SUCCESS);
  clFinish(queue);
  clReleaseKernel(kernel);
}

static void bind(cl_kernel kernel, cl_uint index, cl_mem buffer) {
  clSetKernelArg(kernel, index, sizeof(cl_mem), (const void*)&buffer);
}

// What is kept.

SCENARIO(five_and_one) {
  cl_mem data = holding(10);
  for (volatile int i = 0; i < 5; ++i) ADD(queue, data, NULL, NULL);  // The loop.
  COPY(queue, data, filled(), NULL, NULL);
  require(holds(data, 15));
}

SCENARIO(same_weights) {
  enum { kWeights = 4 << 20 };
  unsigned* noise = malloc(kWeights);
  for (unsigned i = 0, state = 1; i < kWeights / sizeof *noise; ++i)
    noise[i] = state = state * 1664525 + 1013904223;
  cl_mem weights = named("weights", kWeights, noise);
  for (int i = 0; i < 8; ++i) {
    if (variant() == 1) {
      for (unsigned at = 0; at < kWeights / sizeof *noise; ++at) noise[at] += 77;
      clEnqueueWriteBuffer(queue, weights, CL_TRUE, 0, kWeights, noise, 0, NULL, NULL);
    }
    COPY(queue, weights, filled(), NULL, NULL);
  }
  free(noise);
}

SCENARIO(behind_a_user_event) {
  cl_mem data = holding(10);
  cl_event gate = newUserEvent();
  ADD(queue, data, &gate, NULL);
  ADD(queue, data, NULL, NULL);
  clFlush(queue);
  clSetUserEventStatus(gate, CL_COMPLETE);
  require(holds(data, 12));
}

SCENARIO(overwritten_out_of_order) {
  cl_command_queue loose = newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem data = holding(10);
  clFinish(queue);
  cl_event gate = newUserEvent();
  cl_event *first = newEvent(), *second = newEvent();
  const int pattern = 99;
  ADD(loose, data, &gate, first);
  ADD(loose, data, first, second);
  clEnqueueFillBuffer(loose, data, &pattern, sizeof pattern, 0, kBytes, 1, second, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(loose);
  require(holds(data, 99));
}

SCENARIO(hidden_from_the_host) {
  cl_mem data = kept(BUFFER(CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, setAll(host, 10)));
  cl_mem out = filled();
  ADD(queue, data, NULL, NULL);
  ADD(queue, data, NULL, NULL);
  clEnqueueCopyBuffer(queue, data, out, 0, 0, kBytes, 0, NULL, NULL);
  require(holds(out, 12));
}

enum { kLarge = 32 << 20 };
static sem_t unmapped;

static void CL_CALLBACK unmapArray(cl_event event, cl_int status, void* array) {
  (void)event, (void)status;
  mprotect(array, kLarge, PROT_NONE);
  sem_post(&unmapped);
}

/// The array goes as soon as the program knows that the launch has ended.
static void launchOnDoomedArray(int byCallback) {
  int* array = mmap(NULL, kLarge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl_mem data = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kLarge, setAll(array, 10), NULL);
  cl_event done = NULL;
  sem_init(&unmapped, 0, 0);
  ADD(queue, data, NULL, &done);
  clReleaseMemObject(data);
  if (byCallback) {
    clSetEventCallback(done, CL_COMPLETE, unmapArray, array);
    clFlush(queue);
  } else {
    clWaitForEvents(1, &done);
    unmapArray(done, 0, array);
  }
  sem_wait(&unmapped);
  clReleaseEvent(done);
}

SCENARIO(array_gone_after_a_wait) { launchOnDoomedArray(0); }
SCENARIO(array_gone_in_a_callback) { launchOnDoomedArray(1); }

SCENARIO(refused_first) {
  cl_mem data = holding(10);
  const size_t odd = 7;
  bindAdd(data);
  for (volatile int i = 0; i < 3; ++i)
    clEnqueueNDRangeKernel(queue, add, 1, NULL, &kWork, i == 0 ? &odd : NULL, 0, NULL, NULL);
  require(holds(data, 12));
}

SCENARIO(new_buffers_are_empty) {
  cl_mem data = kept(BUFFER(CL_MEM_READ_ONLY, NULL));
  cl_mem_flags flags[2] = {0};
  clGetMemObjectInfo(data, CL_MEM_FLAGS, sizeof flags[0], &flags[0], NULL);
  clGetMemObjectInfo(partOf(data, 0, kHalf), CL_MEM_FLAGS, sizeof flags[1], &flags[1], NULL);
  FETCH(data);
  printf("%d %d %x\n", (int)flags[0], (int)flags[1], (unsigned)otherHost[kCount - 2]);
}

// Kinds of arguments.

SCENARIO(every_kind) {
  struct {
    cl_char tag;
    cl_float2 place;
    cl_ushort level;
  } points[4];
  struct {
    cl_int table[100];
  } large;
  cl_float3 thirds[4] = {{{0}}};
  memset(points, variant(), sizeof points);
  for (int i = 0; i < 4; ++i)
    points[i].tag = (cl_char)-i, points[i].place = (cl_float2){{(float)i, 0.5F}},
    points[i].level = 1;
  for (int i = 0; i < 100; ++i) large.table[i] = i;
  cl_kernel kernel = kernelOf(
      "typedef struct { char tag; float2 place; ushort level; } Point;\n"
      "typedef struct { int table[100]; } Large;\n"
      "kernel void k(global Point* points, global float3* thirds, global half* halves, Large "
      "large,\n"
      "              local int* scratch, global int* absent, global int* whole, global int* part) "
      "{\n"
      "  size_t i = get_global_id(0);\n"
      "  scratch[get_local_id(0)] = large.table[99] + (absent != 0);\n"
      "  points[i].level += scratch[get_local_id(0)];\n"
      "  thirds[i] = (float3)(i, 2, 3);\n"
      "  vstore_half(i * FACTOR, i, halves);\n"
      "  part[i] = 7;\n"
      "  whole[i] = whole[2048 + i] + 1;\n"
      "}",
      "-DFACTOR=0.25f");
  cl_mem whole = filled();
  bind(kernel, 0, named("points", sizeof points, points));
  bind(kernel, 1, named("thirds", sizeof thirds, thirds));
  bind(kernel, 2, named("halves", 8, NULL));
  clSetKernelArg(kernel, 3, sizeof large, &large);
  clSetKernelArg(kernel, 4, 16, NULL);
  bind(kernel, 5, NULL);
  bind(kernel, 6, whole);
  bind(kernel, 7, partOf(whole, kHalf, 64));
  runOnce(kernel, 4);
}

SCENARIO(images) {
  enum { kWidth = 6, kHeight = 4, kPitch = 32 };
  unsigned char pixels[kHeight * kPitch];
  for (int i = 0; i < kHeight * kPitch; ++i) pixels[i] = (unsigned char)i;
  pixels[2 * kPitch + 3 * 4 + 1] += 50 * variant();
  const cl_image_format bytes = {CL_RGBA, CL_UNORM_INT8}, floats = {CL_RGBA, CL_FLOAT};
  cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = kWidth, .image_height = kHeight};
  cl_mem out = clCreateImage(context, CL_MEM_WRITE_ONLY, &floats, &shape, NULL, NULL);
  cl_mem in = clCreateImage(context, CL_MEM_READ_ONLY, &bytes, &shape, NULL, NULL);
  if (in == NULL || out == NULL) exit(kUnsupported);
  BUFSCOPE_NAME(kept(in), "in");
  BUFSCOPE_NAME(kept(out), "out");
  const size_t origin[3] = {0}, region[3] = {kWidth, kHeight, 1};
  clEnqueueWriteImage(queue, in, CL_TRUE, origin, region, kPitch, 0, pixels, 0, NULL, NULL);
  cl_sampler sampler =
      clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
  cl_kernel kernel = kernelOf(
      "kernel void k(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {\n"
      "  int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
      "  write_imagef(out, at, round(255 * read_imagef(in, sampler, at + (int2)(1, 0))));\n"
      "}",
      "");
  bind(kernel, 0, in);
  clSetKernelArg(kernel, 1, sizeof(cl_sampler), (const void*)&sampler);
  bind(kernel, 2, out);
  clEnqueueNDRangeKernel(queue, kernel, 2, NULL, region, NULL, 0, NULL, NULL);
  clFinish(queue);
  clReleaseKernel(kernel);
  clReleaseSampler(sampler);
}

SCENARIO(shared_memory) {
  cl_device_svm_capabilities able = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof able, &able, NULL);
  if (able == 0) exit(kUnsupported);
  int* data = clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * (size_t)kBytes, 0);
  const int ten = 10;
  clEnqueueSVMMemFill(queue, data, &ten, sizeof ten, 2 * (size_t)kBytes, 0, NULL, NULL);
  bindAdd(filled());
  clSetKernelArgSVMPointer(add, 0, data + 3);
  cl_event gate = variant() == 1 ? newUserEvent() : NULL;
  cl_event* done = newEvent();
  LAUNCH(queue, add, gate != NULL ? &gate : NULL, done);
  if (gate != NULL) clSetUserEventStatus(gate, CL_COMPLETE);
  clWaitForEvents(1, done);
  clSVMFree(context, data);
}

static void writeText(const char* name, const char* text) {
  FILE* file = fopen(name, "w");
  if (file == NULL) exit(1);
  fputs(text, file);
  fclose(file);
}

SCENARIO(with_includes) {
  writeText("outer.h", "#include \"inner.h\"\n#define AMOUNT (INNER + 1)\n");
  writeText("inner.h", "#define INNER 4\n");
  cl_kernel kernel = kernelOf(
      "#include <outer.h>\nkernel void k(global int* data) { data[get_global_id(0)] = AMOUNT; }",
      "-I .");
  unlink("outer.h");
  unlink("inner.h");
  bind(kernel, 0, filled());
  runOnce(kernel, 8);
}

SCENARIO(linked) {
  const char* sources[] = {
      "int twice(int x) { return 2 * x; }",
      "int twice(int); kernel void k(global int* d) { d[get_global_id(0)] = twice(21); }"};
  cl_program units[2];
  for (int i = 0; i < 2; ++i) {
    units[i] = clCreateProgramWithSource(context, 1, &sources[i], NULL, NULL);
    clCompileProgram(units[i], 1, &device, "", 0, NULL, NULL, NULL, NULL);
  }
  cl_program whole = clLinkProgram(context, 1, &device, "", 2, units, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(whole, "k", NULL);
  bind(kernel, 0, filled());
  runOnce(kernel, 8);
  for (int i = 0; i < 2; ++i) clReleaseProgram(units[i]);
  clReleaseProgram(whole);
}

/// Harmless where it is recorded. A replay on Oclgrind hangs in it, or does not build it.
SCENARIO(hostile_elsewhere) {
  const char* sources[] = {
      "kernel void k(global volatile int* d) {\n#ifndef POCL_DEVICE_ADDRESS_BITS\nwhile (d[0] == "
      "0) {}\n#endif\nd[0] = 1; }",
      "#ifndef POCL_DEVICE_ADDRESS_BITS\n#error not here\n#endif\nkernel void k(global int* d) { "
      "d[0] = 2; }"};
  for (int i = 0; i < 2; ++i) {
    cl_kernel kernel = kernelOf(sources[i], "");
    bind(kernel, 0, filled());
    runOnce(kernel, 1);
  }
  ADD(queue, filled(), NULL, NULL);
}

// Runs that differ.

SCENARIO(other_upload) {
  cl_mem data = named("data", kBytes, NULL);
  setAll(host, 1)[37] += variant();
  clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, kBytes, host, 0, NULL, NULL);  // The upload.
  COPY(queue, data, named("out", kBytes, NULL), NULL, NULL);
}

SCENARIO(other_map) {
  cl_mem data = holding(1);
  int* mapped = MAP(data, CL_MAP_WRITE);  // The map.
  mapped[5] += variant();
  UNMAP(data, mapped);
  ADD(queue, data, NULL, NULL);
}

SCENARIO(other_scalar) {
  const int amount = 1 + variant();
  bindAdd(holding(1));
  clSetKernelArg(add, 1, sizeof amount, &amount);
  LAUNCH(queue, add, NULL, NULL);
}

/// A mistake.
SCENARIO(never_cleared) {
  cl_mem sums = named("sums", kBytes, NULL);
  ADD(queue, sums, NULL, NULL);
  FETCH(sums);
}

/// Each buffer's tail is never written, by the host or by a kernel.
SCENARIO(with_padding) {
  cl_mem from = named("from", 2 * (size_t)kBytes, NULL);
  clEnqueueWriteBuffer(queue, from, CL_TRUE, 0, kBytes, setAll(host, 3), 0, NULL, NULL);
  cl_mem to = named("to", 2 * (size_t)kBytes, NULL);
  COPY(queue, from, to, NULL, NULL);
  ADD(queue, to, NULL, NULL);
}

/// One result is off by VARIANT units in the last place.
SCENARIO(rounded_otherwise) {
  char options[32];
  snprintf(options, sizeof options, "-DOFF=%d", variant());
  cl_kernel kernel = kernelOf(
      "kernel void k(global float* out) { size_t i = get_global_id(0);\n"
      "  out[i] = as_float(as_int(1.0f + i / 64.0f) + (i == 9 ? OFF : 0)); }",
      options);
  bind(kernel, 0, named("out", 64 * sizeof(float), NULL));
  runOnce(kernel, 64);
}

SCENARIO(honest_functions) {
  cl_kernel kernel = kernelOf(
      "kernel void k(global float4* out) { float x = get_global_id(0) * 0.01f;\n"
      "  out[get_global_id(0)] = (float4)(sin(x), exp(-x), pow(x, 1.7f), x * 0.3f - cos(x) * "
      "3.1f); }",
      "");
  bind(kernel, 0, named("out", 2048 * sizeof(cl_float4), NULL));
  runOnce(kernel, 2048);
}

static void work(void* value) {
  cl_mem data = holding(*(int*)value);
  for (volatile int i = 0; i < 3; ++i) ADD(queue, data, NULL, NULL);
  clFinish(queue);
}

/// VARIANT 1 has the other thread first, and 2 gives one of them other data too.
SCENARIO(threads_in_any_order) {
  int values[] = {100, variant() == 2 ? 500 : 200};
  for (int i = 0; i < 2; ++i) onOtherThread(work, &values[variant() != 0 ? 1 - i : i]);
}

SCENARIO(warmed_up) {
  if (variant() == 1) ADD(queue, holding(77), NULL, NULL);
  cl_mem data = holding(1);
  ADD(queue, data, NULL, NULL);
}

SCENARIO(halves_on_two_queues) {
  cl_mem data = filled();
  clFinish(queue);
  cl_command_queue other = newQueue(0);
  const int pattern = 5;
  cl_event gate = newUserEvent();
  const size_t few = 16;
  bindAdd(data);
  clEnqueueNDRangeKernel(queue, add, 1, NULL, &few, NULL, 1, &gate, NULL);
  clEnqueueFillBuffer(other, data, &pattern, sizeof pattern, kHalf, kHalf, 0, NULL, NULL);
  if (variant() == 1) usleep(50000);
  clSetUserEventStatus(gate, CL_COMPLETE);
}

static void addSome(void* data) {
  ADD(queue, data, NULL, NULL);
  clFinish(queue);
}

static void addMore(void* data) {
  const int amount = 2;
  bindAdd(data);
  clSetKernelArg(add, 1, sizeof amount, &amount);
  LAUNCH(queue, add, NULL, NULL);
  clFinish(queue);
}

SCENARIO(threads_add_in_turns) {
  cl_mem data = holding(0);
  onOtherThread(variant() == 0 ? addSome : addMore, data);
  onOtherThread(variant() == 0 ? addMore : addSome, data);
  require(holds(data, 3));
}

SCENARIO(frames_swapped) {
  for (volatile int i = 0; i < 2; ++i) ADD(queue, holding(variant() == 0 ? i : 1 - i), NULL, NULL);
}

SCENARIO(upload_left_out) {
  cl_mem data = named("data", kBytes, NULL);
  if (variant() == 0)
    clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, kBytes, setAll(host, 1234), 0, NULL, NULL);
  ADD(queue, data, NULL, NULL);
}

SCENARIO(many_behind_a_user_event) {
  cl_mem data = holding(0);
  cl_event gate = newUserEvent();
  ADD(queue, data, NULL, newEvent());
  cl_event* done = newEvent();
  ADD(queue, data, NULL, done);
  clWaitForEvents(1, done);
  for (int i = 0; i < 50; ++i) ADD(queue, data, &gate, NULL);
  clSetUserEventStatus(gate, CL_COMPLETE);
  require(holds(data, 52));
}
