// frames MEMORY WAY KIBIBYTES: ten frames through one buffer, which a kernel works on in place.
//   MEMORY  alloc, array, or ragged for an array that is 16 bytes off
//   WAY     how a frame gets in: invalidate, write (map), patch (half of a write map), or upload
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const char *memory = argv[1], *way = argv[2];
  const size_t size = (size_t)atoi(argv[3]) << 10, one = 1;
  const char* source = "kernel void touch(global int* data) { data[0] += 1; }";
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel touch = clCreateKernel(program, "touch", NULL);

  char *block = aligned_alloc(4096, size + 4096), *staging = malloc(size);
  char* array = strcmp(memory, "alloc") == 0 ? NULL : block + (strcmp(memory, "ragged") ? 0 : 16);
  const cl_mem_flags flags = array ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR;
  cl_mem frame = clCreateBuffer(context, flags, size, array, NULL);
  clSetKernelArg(touch, 0, sizeof frame, &frame);
  void* others[10];
  for (int number = 0; number < 10; number++) {
    if (strcmp(way, "upload") == 0) {
      memset(staging, number + 1, size);
      clEnqueueWriteBuffer(queue, frame, CL_TRUE, 0, size, staging, 0, NULL, NULL);
    } else {
      const cl_map_flags how = way[0] == 'i' ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE;
      void* mapped = clEnqueueMapBuffer(queue, frame, CL_TRUE, how, 0, size, 0, NULL, NULL, NULL);
      memset(mapped, number + 1, way[0] == 'p' ? size / 2 : size);
      clEnqueueUnmapMemObject(queue, frame, mapped, 0, NULL, NULL);
    }
    clEnqueueNDRangeKernel(queue, touch, 1, NULL, &one, NULL, 0, NULL, NULL);
    int first = 0;
    clEnqueueReadBuffer(queue, frame, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    others[number] =
        malloc(size);  // It takes the place of a mapped region that the driver has freed.
  }
  for (int number = 0; number < 10; number++) free(others[number]);
  clReleaseMemObject(frame);
  clReleaseKernel(touch);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  free(staging);
  free(block);
  return 0;
}
