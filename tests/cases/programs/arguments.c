// Arguments that do not fit their kernel: aliased, of another size, or of another format.
#include <stdio.h>

#include "tests/cases/scenario.h"

static cl_kernel own;
static const size_t kSide[] = {16, 16};

static void define(const char* source) {
  cl_program made = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(made, 1, &device, "", NULL, NULL) != CL_SUCCESS) exit(kUnsupported);
  own = clCreateKernel(made, "k", NULL);
  clReleaseProgram(made);
}

static void bindAll(cl_mem a, cl_mem b, int n) {
  bindPair(own, a, b);
  clSetKernelArg(own, 2, sizeof n, &n);
}

static cl_mem image(cl_channel_type type) {
  const cl_image_format format = {CL_RGBA, type};
  cl_mem made = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 16, 16, 0, host, NULL);
  if (made == NULL) exit(kUnsupported);
  return kept(made);
}

static void defineOnImages(const char* body) {
  char source[512];
  snprintf(source, sizeof source,
           "kernel void k(read_only image2d_t a, write_only image2d_t b, int n) {"
           "  int2 at = (int2)(get_global_id(0), get_global_id(1)); %s }",
           body);
  define(source);
}

static void defineRestricted(const char* body) {
  char source[512];
  snprintf(source, sizeof source,
           "kernel void k(global const int* restrict a, global int* restrict b, int n) {"
           "  size_t i = get_global_id(0); %s }",
           body);
  define(source);
}

#define RUN(a, b, n) \
  (bindAll(a, b, n), clEnqueueNDRangeKernel(queue, own, 1, NULL, kSide, NULL, 0, NULL, NULL))
#define SET(index, value) clSetKernelArg(own, index, sizeof(value), &(value))

SCENARIO(image_filtered_in_place) {
  defineOnImages("write_imagef(b, at, n ? read_imagef(a, at) : 0);");
  cl_mem picture = image(CL_UNORM_INT8);
  RUN(image(CL_UNORM_INT8), picture, 1);
  RUN(picture, picture, 0);
  RUN(picture, picture, 1);  // expect: aliased-arguments error
}

SCENARIO(restrict_pointers_in_place) {
  defineRestricted("b[i + n] = a[i] + 1;");
  cl_mem data = filled();
  RUN(data, data, 16);
  RUN(partOf(data, 0, kHalf), partOf(data, kHalf, kHalf), 0);
  RUN(data, data, 0);  // expect: aliased-arguments error
}

SCENARIO(restrict_pointers_in_a_stencil) {
  defineRestricted("if (i > 0 && i < n) b[i] = a[i - 1] + a[i + 1];");
  cl_mem data = filled();
  RUN(data, data, 15);  // expect: aliased-arguments error
}

SCENARIO(restrict_pointers_whose_offsets_are_data) {
  defineRestricted("b[64 + i + a[i]] = n;");
  cl_mem data = filled();
  RUN(data, data, 0);  // expect: aliased-arguments note
}

SCENARIO(plain_pointers_in_place) {
  cl_mem data = filled();
  COPY(queue, data, data, NULL, NULL);
}

SCENARIO(struct_without_its_padding) {
  define("typedef struct { int n; int3 v; } S; kernel void k(global int* a, S s) { *a = s.n; }");
  const cl_int packed[4] = {0}, padded[8] = {0};
  SET(1, padded);
  SET(1, packed);  // expect: argument-size-mismatch error
}

SCENARIO(size_t_for_an_int) {
  const cl_ulong amount = 1;
  cl_mem data = filled();
  clSetKernelArg(add, 0, sizeof data, &data);
  clSetKernelArg(add, 1, sizeof amount, &amount);  // expect: argument-size-mismatch error
  LAUNCH(queue, add, NULL, NULL);
  FETCH(data);
}

SCENARIO(a_test_has_a_size_refused) {
  const cl_int amount[2] = {1};
  clSetKernelArg(add, 1, sizeof *amount, amount);
  require(clSetKernelArg(add, 1, sizeof amount, amount) == CL_INVALID_ARG_SIZE);
}

SCENARIO(sizes_that_fit) {
  define("kernel void k(float3 v, uint n, local int* scratch, char c) {}");
  const cl_float4 vector = {{0}};
  const cl_float number = 0;
  const cl_char letter = 0;
  SET(0, vector);
  SET(1, number);
  clSetKernelArg(own, 2, 100, NULL);
  SET(3, letter);
}

SCENARIO(integers_read_as_floats) {
  defineOnImages("write_imagef(b, at, read_imagef(a, at));");
  RUN(image(CL_UNORM_INT8), image(CL_FLOAT), 0);
  RUN(image(CL_UNSIGNED_INT8), image(CL_FLOAT), 0);  // expect: image-format-mismatch error
}

SCENARIO(signed_integers_written_as_unsigned) {
  defineOnImages("if (at.x < get_image_width(a)) write_imageui(b, at, 1);");
  RUN(image(CL_FLOAT), image(CL_SIGNED_INT16), 0);  // expect: image-format-mismatch warning
}

SCENARIO(the_function_is_chosen_by_the_format) {
  defineOnImages(
      "float4 v = get_image_channel_data_type(a) == CLK_FLOAT ? read_imagef(a, at)"
      "                                                       : convert_float4(read_imagei(a, at));"
      "if (n) write_imagei(b, at, convert_int4(v)); else write_imagef(b, at, v);");
  RUN(image(CL_FLOAT), image(CL_SIGNED_INT8), 1);
  RUN(image(CL_SIGNED_INT8), image(CL_FLOAT), 0);
}
