// What the scenarios need of a board, whether a stand-in or a real kernel.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/include/bufscope.h"
#include "tests/capture/programs/common.h"

enum { kBytes = 4096, kStart = DMA_BUF_SYNC_START, kEnd = DMA_BUF_SYNC_END };
enum { kRead = DMA_BUF_SYNC_READ, kWrite = DMA_BUF_SYNC_WRITE };

static Setup cl;
static cl_program program;
static cl_kernel reader, writer;
static int camera = -1;
static unsigned frameType = V4L2_BUF_TYPE_VIDEO_CAPTURE, frameMemory;

static inline void startOpenCl(void) {
  const char* source =
      "kernel void reader(global const char* data) { volatile char own = *data; }"
      "kernel void writer(global char* data) { data[get_global_id(0)] += 1; }";
  cl = setUp();
  program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  reader = clCreateKernel(program, "reader", NULL);
  writer = clCreateKernel(program, "writer", NULL);
}

#define LAUNCH_AFTER(kernel, memory, count, waits)        \
  OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory) | \
     clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){64}, NULL, count, waits, NULL))
#define LAUNCH(kernel, memory) LAUNCH_AFTER(kernel, memory, 0, NULL)
#define UPLOAD(memory, blocking, from) \
  OK(clEnqueueWriteBuffer(cl.queue, memory, blocking, 0, kBytes, from, 0, NULL, NULL))
#define RUN(kernel, memory) (LAUNCH(kernel, memory), OK(clFinish(cl.queue)))

static inline cl_mem named(cl_mem memory, const char* name) {
  REQUIRE(memory);
  BUFSCOPE_NAME(memory, name);
  return memory;
}

static inline int allocateFrom(const char* path) {
  const int heap = open(path, O_RDWR);
  struct dma_heap_allocation_data allocation = {.len = kBytes, .fd_flags = O_RDWR};
  REQUIRE(ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &allocation) == 0);
  close(heap);
  return (int)allocation.fd;
}

static inline int allocate(void) { return allocateFrom("/dev/dma_heap/system"); }

static inline char* mapAt(int fd, off_t offset) {
  char* bytes = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
  REQUIRE(bytes != MAP_FAILED);
  return bytes;
}

static inline void syncDmaBuf(int fd, unsigned flags) {
  REQUIRE(ioctl(fd, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){flags}) == 0);
}

static inline cl_mem importWith(int fd, cl_bool consistent) {
  const cl_import_properties_arm properties[] = {CL_IMPORT_TYPE_ARM, CL_IMPORT_TYPE_DMA_BUF_ARM,
                                                 CL_IMPORT_DMA_BUF_DATA_CONSISTENCY_WITH_HOST_ARM,
                                                 consistent, 0};
  return named(clImportMemoryARM(cl.context, CL_MEM_READ_WRITE, properties, &fd, SIZE_MAX, NULL),
               "dma-buf");
}
static inline cl_mem import(int fd) { return importWith(fd, CL_FALSE); }

static inline cl_mem over(void* array, size_t size) {
  return named(clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, size, array, NULL), "array");
}

static inline void openCamera(unsigned memory) {
  camera = open("/dev/video0", O_RDWR);
  frameMemory = memory;
  struct v4l2_requestbuffers request = {.count = 2, .type = frameType, .memory = memory};
  REQUIRE(ioctl(camera, VIDIOC_REQBUFS, &request) == 0);
  REQUIRE(ioctl(camera, VIDIOC_STREAMON, &frameType) == 0);
}

/// `where` is a descriptor or an address. Gives the buffer's offset, or -1 if it is refused.
static inline long askAbout(int fd, int request, unsigned index, unsigned long where) {
  struct v4l2_plane plane = {.length = kBytes, .m.userptr = where};
  struct v4l2_buffer buffer = {.index = index,
                               .type = frameType,
                               .memory = frameMemory,
                               .m.userptr = where,
                               .length = kBytes};
  if (V4L2_TYPE_IS_MULTIPLANAR(frameType)) {
    buffer.m.planes = &plane;
    buffer.length = 1;
  }
  // The request is an int, and so arrives with its sign extended.
  if (ioctl(fd, request, &buffer) != 0) return -1;
  return V4L2_TYPE_IS_MULTIPLANAR(frameType) ? plane.m.mem_offset : buffer.m.offset;
}
static inline void queueFrame(unsigned index, unsigned long where) {
  REQUIRE(askAbout(camera, (int)VIDIOC_QBUF, index, where) >= 0);
}
static inline void dequeueFrame(void) { REQUIRE(askAbout(camera, (int)VIDIOC_DQBUF, 0, 0) >= 0); }
