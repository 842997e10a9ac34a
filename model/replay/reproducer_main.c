/* Repeats one OpenCL launch from the files in this folder, and compares its results with those that
 * were recorded. launch.h describes the launch.
 *
 *   cc main.c -o reproducer -lOpenCL && ./reproducer [PART OF A DEVICE'S NAME]
 *
 * It exits with 0 if the results agree, 1 if they differ, and 2 if it cannot run the launch. */
#define _POSIX_C_SOURCE 200809L
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One number of each element: 'u', 'i' or 'f'. Two may lie `steps` or `distance` apart. */
struct number {
  const char* name;
  char kind;
  size_t offset, bytes;
  uint64_t steps;
  double distance;
};

static void check(int status, const char* what) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with %d\n", what, status);
  exit(2);
}
#define CHECK(call) check(call, #call)

static inline char* load(const char* file, size_t* size_out) {
  FILE* stream = fopen(file, "rb");
  check(stream == NULL || fseek(stream, 0, SEEK_END) != 0, file);
  size_t size = (size_t)ftell(stream);
  char* bytes = calloc(size + 1, 1);
  rewind(stream);
  check(bytes == NULL || fread(bytes, 1, size, stream) != size, file);
  fclose(stream);
  if (size_out != NULL) *size_out = size;
  return bytes;
}

static uint64_t bits_of(const struct number* number, const char* element) {
  uint64_t bits = 0;
  memcpy(&bits, element + number->offset, number->bytes);
  return bits;
}

static double value_of(const struct number* number, uint64_t bits) {
  const int unused = 64 - 8 * (int)number->bytes;
  if (number->kind == 'u') return (double)bits;
  if (number->kind == 'i') return (double)((int64_t)(bits << unused) >> unused);
  union {
    uint64_t bits;
    double wide;
    float narrow;
  } as = {bits};
  if (number->bytes == 8) return as.wide;
  if (number->bytes == 4) return as.narrow;
  as.bits =
      (bits & 0x8000) << 16 | (bits & 0x7fff) << 13 | ((bits & 0x7c00) == 0x7c00 ? 0x7f800000 : 0);
  return as.narrow * 0x1p112;
}

static int agree(const struct number* number, uint64_t a, uint64_t b) {
  const double x = value_of(number, a), y = value_of(number, b), apart = x > y ? x - y : y - x;
  if (a == b || (x != x && y != y)) return 1;
  if (number->kind != 'f') return number->steps != 0 && apart <= (double)number->steps;
  return apart <= number->distance ||
         (apart - apart == 0 && (a > b ? a - b : b - a) <= number->steps);
}

/* Says whether they differ. */
static inline int compare(const char* name, const char* file, const char* here, size_t start,
                          size_t size, const struct number* numbers, size_t count) {
  size_t bytes = 0, differing = 0;
  char* recorded = load(file, &bytes);
  for (size_t at = start; at + size <= bytes; at += size) {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t a = bits_of(&numbers[i], recorded + at), b = bits_of(&numbers[i], here + at);
      if (agree(&numbers[i], a, b)) continue;
      if (differing++ == 0)
        printf("%s[%zu]%s: recorded %.*g, here %.*g\n", name, (at - start) / size, numbers[i].name,
               numbers[i].bytes == 8 ? 20 : 10, value_of(&numbers[i], a),
               numbers[i].bytes == 8 ? 20 : 10, value_of(&numbers[i], b));
      break;
    }
  }
  printf("%s: %zu of %zu elements differ\n", name, differing, (bytes - start) / size);
  free(recorded);
  return differing != 0;
}

#include "launch.h"

/* The first whose name or platform's name has `wanted`, and a GPU before any other. */
static cl_device_id find_device(const char* wanted) {
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_platform_id platforms[16];
  cl_uint platform_count = 0;
  CHECK(clGetPlatformIDs(16, platforms, &platform_count));
  for (int type = 0; type < 2; ++type) {
    for (cl_uint p = 0; p < platform_count && p < 16; ++p) {
      cl_device_id devices[16];
      cl_uint count = 0;
      if (clGetDeviceIDs(platforms[p], types[type], 16, devices, &count) != CL_SUCCESS) continue;
      for (cl_uint d = 0; d < count && d < 16; ++d) {
        char platform[256] = "", name[256] = "", driver[256] = "";
        clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform, platform, NULL);
        clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
        clGetDeviceInfo(devices[d], CL_DRIVER_VERSION, sizeof driver, driver, NULL);
        if (strstr(platform, wanted) == NULL && strstr(name, wanted) == NULL) continue;
        printf("running on %s (%s, driver %s)\n", name, platform, driver);
        return devices[d];
      }
    }
  }
  check(CL_DEVICE_NOT_FOUND, "finding a device");
  return NULL;
}

static void check_build(cl_int status, cl_program program, cl_device_id device) {
  static char log[1 << 16];
  if (status != CL_SUCCESS && program != NULL &&
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) ==
          CL_SUCCESS)
    fprintf(stderr, "%s\n", log);
  check(status, "building the program");
}

static cl_program build(cl_context context, cl_device_id device) {
  enum { kUnits = sizeof units / sizeof units[0] };
  cl_program programs[kUnits];
  cl_int status = CL_SUCCESS;
  for (int i = 0; i < kUnits; ++i) {
    size_t size = 0;
    const char* code = load(units[i].file, &size);
#ifdef CL_VERSION_2_1
    if (units[i].is_il)
      programs[i] = clCreateProgramWithIL(context, code, size, &status);
    else
#endif
      programs[i] = clCreateProgramWithSource(context, 1, &code, &size, &status);
    check(status, "creating the program");
    status = kUnits == 1 ? clBuildProgram(programs[i], 1, &device, units[i].options, NULL, NULL)
                         : clCompileProgram(programs[i], 1, &device, units[i].options, 0, NULL,
                                            NULL, NULL, NULL);
    check_build(status, programs[i], device);
  }
  if (kUnits == 1) return programs[0];
  cl_program linked = clLinkProgram(context, 1, &device, "", kUnits, programs, NULL, NULL, &status);
  check_build(status, linked, device);
  return linked;
}

int main(int argc, char** argv) {
  if (access(units[0].file, R_OK) != 0) CHECK(chdir(dirname(argv[0])));
  cl_int status = CL_SUCCESS;
  cl_device_id device = find_device(argc > 1 ? argv[1] : "");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status, "clCreateCommandQueue");
  cl_kernel kernel = clCreateKernel(build(context, device), kernel_name, &status);
  check(status, "clCreateKernel");
  return launch(context, queue, kernel);
}
