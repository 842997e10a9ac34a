// Programs that get their kernels in other ways than from one string of source.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/cases/scenario.h"

static const char* kBlend =
    "// the secret recipe\n"
    "kernel void blend(global const int* from, global int* weights, global int* to, float gain,"
    "                  local int* scratch) {"
    "  size_t i = get_global_id(0); scratch[0] = 0; to[i] = from[i] * weights[i] * gain; }";

static cl_program built(cl_program made, const char* options) {
  require(clBuildProgram(made, 1, &device, options, NULL, NULL) == CL_SUCCESS);
  return made;
}

static cl_program fromSource(const char* source) {
  return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

/// Its first input has never been written.
static void runBlend(cl_program own) {
  cl_kernel blend = clCreateKernel(own, "blend", NULL);
  const cl_mem arguments[] = {kept(BUFFER(0, NULL)), filled(), filled()};
  const float gain = 0.25F;
  const size_t offset = 8;
  const size_t size = 16;
  const size_t group = 4;
  for (cl_uint i = 0; i < 3; ++i) clSetKernelArg(blend, i, sizeof(cl_mem), &arguments[i]);
  clSetKernelArg(blend, 3, sizeof gain, &gain);
  clSetKernelArg(blend, 4, 64, NULL);
  for (int i = 0; i < 3; ++i)
    clEnqueueNDRangeKernel(queue, blend, 1, &offset, &size, &group, 0, NULL, NULL);  // the launch
  clFinish(queue);
  clReleaseKernel(blend);
  clReleaseProgram(own);
}

SCENARIO(cached) {
  static unsigned char binary[1 << 22];
  unsigned char* bytes = binary;
  FILE* cache = fopen("blend.bin", "rb");
  cl_program own = NULL;
  if (cache != NULL) {
    const size_t size = fread(binary, 1, sizeof binary, cache);
    own = built(clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&bytes,
                                          NULL, NULL),
                "");
  } else {
    own = built(fromSource(kBlend), "");
    size_t size = 0;
    clGetProgramInfo(own, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    clGetProgramInfo(own, CL_PROGRAM_BINARIES, sizeof bytes, (void*)&bytes, NULL);
    cache = fopen("blend.bin", "wb");
    if (cache == NULL) abort();
    fwrite(binary, 1, size, cache);
  }
  fclose(cache);

  // The program must see what it would see without the tool.
  cl_kernel blend = clCreateKernel(own, "blend", NULL);
  char text[256] = "";
  const cl_int status = clGetKernelArgInfo(blend, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL);
  printf("%d %s\n", status, text);
  clGetProgramBuildInfo(own, device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL);
  printf("[%s]\n", text);
  clReleaseKernel(blend);
  runBlend(own);
}

SCENARIO(included) { runBlend(built(fromSource("#include \"blend.cl\""), "-I kernels")); }

SCENARIO(linked) {
  const char* name = "lib/mix.h";
  cl_program header = fromSource("void mixInto(global int*, global const int*, int);");
  cl_program units[] = {
      fromSource(
          "#include \"lib/mix.h\"\n"
          "kernel void blend(global const int* from, global int* weights, global int* to,"
          "                  float gain, local int* scratch) { mixInto(to, from, *weights); }"),
      fromSource(
          "void mixInto(global int* to, global const int* from, int by) { *to = *from * by; }")};
  for (int i = 0; i < 2; ++i)
    require(clCompileProgram(units[i], 1, &device, "", 1, &header, &name, NULL, NULL) ==
            CL_SUCCESS);
  runBlend(clLinkProgram(context, 1, &device, "", 2, units, NULL, NULL, NULL));
  clReleaseProgram(header);
  for (int i = 0; i < 2; ++i) clReleaseProgram(units[i]);
}

SCENARIO(rebuilt) {
  cl_program own = fromSource(
      "kernel void blend(global const int* from, global int* weights, global int* to, float gain,"
      "                  local int* scratch) { *to = VALUE; }");
  built(own, "-DVALUE=*from");
  runBlend(built(own, "-DVALUE=*weights"));
}

/// The host writes through an old map pointer, between two launches that have that buffer.
static void writeAfterUnmap(int kernelWritesIt) {
  cl_mem frame = filled();
  cl_mem other = filled();
  void* view = setAll(MAP(frame, CL_MAP_WRITE), 1);
  UNMAP(frame, view);
  bindPair(sum, kernelWritesIt ? other : frame, kernelWritesIt ? frame : other);
  for (int i = 2; i < 4; ++i) {
    LAUNCH(queue, sum, NULL, NULL);
    clFinish(queue);
    setAll(view, i);
  }
}

SCENARIO(stale_pointer_to_an_input) { writeAfterUnmap(0); }
SCENARIO(stale_pointer_to_an_output) { writeAfterUnmap(1); }
