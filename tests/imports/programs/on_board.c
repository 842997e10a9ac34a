// Runs the scenario that its argument names. A line that ends in "// blamed: NAME" is where that
// scenario must get its finding.
#include <spawn.h>
#include <sys/wait.h>

#include "tests/imports/programs/board.h"
#include "tests/imports/programs/descriptors.h"

static _Alignas(4096) char array[2 * kBytes];

static void imports(void) {
  startOpenCl();
  const int fd = allocate();
  cl_mem whole = import(fd);
  cl_mem host = named(clImportMemoryARM(cl.context, 0, NULL, array, 1024, NULL), "host");
  const cl_mem_properties external[] = {0x2051, (uintptr_t)cl.device, 0, 0x2067, dup(fd), 0};
  named(clCreateBufferWithProperties(cl.context, external, 0, 2048, NULL, NULL), "external");
  cl_mem_ion_host_ptr descriptor = {{CL_MEM_ION_HOST_PTR_QCOM, CL_MEM_HOST_WRITEBACK_QCOM}, fd};
  named(clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR | CL_MEM_EXT_HOST_PTR_QCOM, 512, &descriptor,
                       NULL),
        "qualcomm");
  over(mapAt(fd, 0) + 256, 256);
  const int copy = dup(fd);
  close(fd);
  syncDmaBuf(copy, kEnd | kWrite);
  RUN(reader, whole);
  RUN(reader, host);
}

static void failedAndForeignRequests(void) {
  startOpenCl();
  const int fd = allocate();
  cl_mem memory = import(fd);
  REQUIRE(ioctl(fd, DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){~0ULL}) < 0 && errno == EINVAL);
  REQUIRE(ioctl(fd, DMA_BUF_IOCTL_SYNC, NULL) < 0 && errno == EFAULT);
  // The same number means something else to another driver, and the argument may be anything.
  errno = ENOSPC;
  REQUIRE(ioctl(open("/dev/mali0", O_RDWR), DMA_BUF_IOCTL_SYNC, &(struct dma_buf_sync){3}) == 0);
  REQUIRE(ioctl(open("/dev/mali0", O_RDWR), 0x4020800F, (void*)8) == 0 && errno == ENOSPC);
  openCamera(V4L2_MEMORY_DMABUF);
  REQUIRE(askAbout(camera, (int)VIDIOC_QBUF, 7, fd) < 0 && errno == EINVAL);
  RUN(reader, memory);
}

static void maliMaps(void) {
  startOpenCl();
  cl_mem memory = named(makeBuffer(cl, kBytes), "mapped");
  void* region =
      clEnqueueMapBuffer(cl.queue, memory, CL_TRUE, CL_MAP_WRITE, 1024, 512, 0, NULL, NULL, NULL);
  OK(clEnqueueUnmapMemObject(cl.queue, memory, region, 0, NULL, NULL));
  OK(clFinish(cl.queue));
}

static void kgsl(void) {
  startOpenCl();
  const int gpu = open("/dev/kgsl-3d0", O_RDWR);
  over(mapAt(gpu, 5 * getpagesize()), kBytes);
  struct {
    unsigned long address;
    uint32_t id, operation;
    size_t offset, length;
  } one = {0, 5, 3};
  REQUIRE(ioctl(gpu, _IOW(9, 0x37, one), &one) == 0);
  const struct {
    uint64_t offset, length;
    uint32_t id, operation;
  } objects[] = {{64, 128, 5, 1U << 31 | 1}, {0, 0, 6, 2}};
  REQUIRE(ioctl(gpu, 0x40100949, (uint64_t[]){(uintptr_t)objects, 2ULL << 32 | 24}) == 0);
}

static void vivante(void) {
  startOpenCl();
  over(array, kBytes);
  const int gpu = open("/dev/galcore", O_RDWR);
  uint64_t interface[12] = {[0] = 14, [5] = 2, [7] = (uintptr_t)array, [8] = 640};
  const uint64_t buffers[] = {(uintptr_t)interface, sizeof interface, (uintptr_t)interface,
                              sizeof interface};
  REQUIRE(ioctl(gpu, 30000, buffers) == 0);
  interface[2] = UINT32_MAX;  // Its status.
  REQUIRE(ioctl(gpu, 30000, buffers) == 0);
}

static void cameraWithoutOpenCl(void) {
  openCamera(V4L2_MEMORY_DMABUF);
  const int fd = allocate();
  queueFrame(0, fd);
  dequeueFrame();
  syncDmaBuf(fd, kStart | kRead);
  REQUIRE(mapAt(fd, 0)[5] == 5);
}

static void unsynced(void) {
  startOpenCl();
  const int fd = allocate();
  cl_mem memory = import(fd);
  char* bytes = mapAt(dup(fd), 0);
  RUN(reader, memory);
  syncDmaBuf(fd, kStart | kRead);
  bytes[100] = 1;
  syncDmaBuf(fd, kEnd | kRead);
  RUN(reader, memory);  // blamed: unsynced
  RUN(reader, memory);
}

static void syncedOrNotTheCpu(void) {
  startOpenCl();
  const int fd = allocate();
  char* bytes = mapAt(fd, 0);
  bytes[0] = 1;
  cl_mem memory = import(fd), twin = import(fd);
  RUN(reader, memory);
  syncDmaBuf(fd, kStart | kWrite);
  bytes[0] = 2;
  syncDmaBuf(fd, kEnd | kWrite);
  RUN(reader, memory);
  bytes[0] = 3;
  syncDmaBuf(fd, kEnd | kWrite);
  RUN(reader, memory);

  LAUNCH(writer, twin);
  while (((volatile char*)bytes)[0] != 4) OK(clFlush(cl.queue) | usleep(1000));
  RUN(reader, memory);
  RUN(reader, memory);

  openCamera(V4L2_MEMORY_DMABUF);
  queueFrame(0, dup(fd));
  dequeueFrame();
  REQUIRE(bytes[0] == 0);
  RUN(reader, memory);
  munmap(bytes, kBytes);
  RUN(reader, memory);
}

static void consistencyIsNotTheProgramsJob(void) {
  startOpenCl();
  const int consistent = allocate(), mapped = allocate(), drawn = allocate(), forked = allocate();
  cl_mem memory = importWith(consistent, CL_TRUE);
  mapAt(consistent, 0)[0] = 1;
  RUN(reader, memory);

  memory = import(mapped);
  mapAt(mapped, 0);
  char* region =
      clEnqueueMapBuffer(cl.queue, memory, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  region[0] = 1;
  OK(clEnqueueUnmapMemObject(cl.queue, memory, region, 0, NULL, NULL));
  RUN(reader, memory);

  // As GL would take it, and then draw.
  memory = import(drawn);
  mapAt(drawn, 0);
  REQUIRE(ioctl(open("/dev/mali0", O_RDWR), 0xC0188016, (uint64_t[]){0, (uintptr_t)&drawn, 2}) ==
          0);
  REQUIRE(pwrite(drawn, "x", 1, 0) == 1);
  RUN(reader, memory);

  memory = import(forked);
  char* bytes = mapAt(forked, 0);
  if (fork() == 0) {
    bytes[0] = 1;
    syncDmaBuf(forked, kEnd | kWrite);
    _exit(0);
  }
  wait(NULL);
  RUN(reader, memory);
}

static void writtenByAnotherDevice(void) {
  startOpenCl();
  const int fd = allocate();
  cl_mem memory = import(fd);
  mapAt(fd, 0);
  // As a 2D engine would be asked to fill it.
  REQUIRE(ioctl(open("/dev/galcore", O_RDWR), _IOW('r', 1, int), &fd) == 0);
  REQUIRE(pwrite(fd, "x", 1, 0) == 1);
  RUN(reader, memory);
}

static void queuedBeforeOpenCl(void) {
  frameType = V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
  openCamera(V4L2_MEMORY_MMAP);
  queueFrame(1, 0);
  char* frame = mapAt(camera, askAbout(camera, (int)VIDIOC_QUERYBUF, 1, 0));
  startOpenCl();
  cl_mem memory = over(frame, kBytes);
  RUN(reader, memory);  // blamed: queuedBeforeOpenCl
}

static void exported(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_MMAP);
  struct v4l2_exportbuffer frame = {.type = frameType, .index = 1};
  REQUIRE(ioctl(camera, VIDIOC_EXPBUF, &frame) == 0);
  cl_mem memory = import(frame.fd);
  queueFrame(0, 0);
  RUN(reader, memory);
  queueFrame(1, 0);
  RUN(reader, memory);  // blamed: exported
}

static void queuedInFlight(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_USERPTR);
  cl_mem memory = over(array, kBytes);
  LAUNCH(reader, memory);  // blamed: queuedInFlight
  queueFrame(0, (uintptr_t)array);
  OK(clFinish(cl.queue));
}

static void queuedThroughMap(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_USERPTR);
  cl_mem memory = named(makeBuffer(cl, kBytes), "mapped");
  void* region =
      clEnqueueMapBuffer(cl.queue, memory, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  queueFrame(0, (uintptr_t)region);
  OK(clEnqueueUnmapMemObject(cl.queue, memory, region, 0, NULL, NULL));
  RUN(reader, memory);  // blamed: queuedThroughMap
}

static void givenBackInTime(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_DMABUF);
  const int fd = allocate();
  queueFrame(0, fd);
  cl_mem memory = import(fd);
  cl_event dequeued = clCreateUserEvent(cl.context, NULL);
  LAUNCH_AFTER(reader, memory, 1, &dequeued);
  REQUIRE(askAbout(dup(camera), (int)VIDIOC_DQBUF, 0, 0) >= 0);
  OK(clSetUserEventStatus(dequeued, CL_COMPLETE));
  OK(clFinish(cl.queue));

  queueFrame(0, fd);
  REQUIRE(ioctl(camera, VIDIOC_STREAMOFF, &frameType) == 0);
  RUN(reader, memory);
  queueFrame(0, fd);
  REQUIRE(ioctl(camera, VIDIOC_REQBUFS, &(struct v4l2_requestbuffers){2, frameType, frameMemory}) ==
          0);
  RUN(reader, memory);
  queueFrame(0, fd);
  close(camera);
  RUN(reader, memory);
}

static void ringAndOutput(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_USERPTR);
  cl_mem ring = named(clImportMemoryARM(cl.context, 0, NULL, array, sizeof array, NULL), "ring");
  queueFrame(0, (uintptr_t)array);
  RUN(reader, ring);
  char copy[16];
  OK(clEnqueueReadBuffer(cl.queue, ring, CL_TRUE, kBytes, sizeof copy, copy, 0, NULL, NULL));

  const int fd = allocate();
  cl_mem encoded = import(fd);
  REQUIRE(ioctl(camera, VIDIOC_STREAMOFF, &frameType) == 0);
  frameType = V4L2_BUF_TYPE_VIDEO_OUTPUT;
  openCamera(V4L2_MEMORY_DMABUF);
  queueFrame(0, fd);
  RUN(reader, encoded);
}

static void uploadedWhileQueued(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_MMAP);
  const char* frame = mapAt(camera, askAbout(camera, (int)VIDIOC_QUERYBUF, 0, 0));
  cl_mem memory = makeBuffer(cl, kBytes);
  queueFrame(0, 0);
  UPLOAD(memory, CL_TRUE, frame);  // blamed: uploadedWhileQueued
}

static void queuedWhileUploading(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_DMABUF);
  const int fd = allocate();
  const char* frame = mapAt(fd, 0);
  cl_mem memory = makeBuffer(cl, kBytes);
  UPLOAD(memory, CL_FALSE, frame);  // blamed: queuedWhileUploading
  queueFrame(0, fd);
  OK(clFinish(cl.queue));
}

static void copiedWhileQueued(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_USERPTR);
  queueFrame(0, (uintptr_t)array);
  const cl_mem_flags flags = CL_MEM_COPY_HOST_PTR;
  clCreateBuffer(cl.context, flags, kBytes, array, NULL);  // blamed: copiedWhileQueued
}

static void readWhileQueued(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_MMAP);
  const char* frame = mapAt(camera, askAbout(camera, (int)VIDIOC_QUERYBUF, 0, 0));
  queueFrame(0, 0);
  dequeueFrame();
  queueFrame(0, 0);
  REQUIRE(frame[7] == 7);  // blamed: readWhileQueued
}

static void uploadedInTurn(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_USERPTR);
  cl_mem memory = makeBuffer(cl, kBytes);
  queueFrame(0, (uintptr_t)array);
  for (int i = 0; i < 4; ++i) {
    const int filled = i % 2, next = 1 - filled;
    queueFrame(next, (uintptr_t)&array[next ? kBytes : 0]);
    dequeueFrame();
    const char* frame = &array[filled ? kBytes : 0];
    REQUIRE(frame[0] == i);
    UPLOAD(memory, CL_FALSE, frame);
    OK(clFinish(cl.queue));
  }
}

static void filledWithNoMap(void) {
  startOpenCl();
  openCamera(V4L2_MEMORY_USERPTR);
  cl_mem memory = over(array, kBytes);
  queueFrame(0, (uintptr_t)array);
  dequeueFrame();
  RUN(reader, memory);  // blamed: filledWithNoMap
}

static void sentToAnotherProcess(void) {
  startOpenCl();
  const int fd = allocate();
  cl_mem memory = import(fd);
  mapAt(fd, 0);
  RUN(reader, memory);
  int ends[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  sendDescriptor(ends[0], fd);
  REQUIRE(pwrite(fd, "x", 1, 0) == 1);  // As the receiver would.
  RUN(reader, memory);
}

static void inheritedByAnotherProgram(void) {
  startOpenCl();
  const int fd = allocate();
  cl_mem memory = import(fd);
  const char* bytes = mapAt(fd, 0);
  RUN(reader, memory);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
  REQUIRE(posix_spawnp(&(pid_t){0}, "echo", &actions, NULL, (char*[]){"echo", "x", NULL},
                       (char*[]){NULL}) == 0);
  REQUIRE(wait(NULL) > 0 && bytes[0] == 'x');
  RUN(reader, memory);
}

static void rockchip(void) {
  startOpenCl();
  const int uncached = allocateFrom("/dev/dma_heap/system-uncached-dma32"), cached = allocate();
  cl_mem direct = import(uncached), synced = import(cached);
  char *directBytes = mapAt(uncached, 0), *syncedBytes = mapAt(cached, 0);
  RUN(reader, direct);
  RUN(reader, synced);
  directBytes[0] = syncedBytes[128] = 1;
  const struct {
    uint64_t flags;
    uint32_t offset, length;
  } part = {kEnd | kWrite, 128, 64};
  REQUIRE(ioctl(cached, _IOW('b', 2, part), &part) == 0);
  RUN(reader, direct);
  RUN(reader, synced);
}

static void vivantesFlags(void) {
  startOpenCl();
  cl_mem physical = clCreateBuffer(cl.context, 1 << 29, kBytes, (void*)0x80000000, NULL);
  RUN(reader, physical);
  char* bytes = aligned_alloc(kBytes, kBytes);
  cl_mem uncached = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR | 1 << 28, kBytes, bytes, NULL);
  free(bytes);
  RUN(reader, uncached);  // blamed: vivantesFlags
}

static void launches(void) {
  startOpenCl();
  cl_mem memory = over(array, kBytes);
  RUN(reader, memory);
  RUN(reader, memory);
}

#define SCENARIO(name) \
  { #name, name }
static const struct {
  const char* name;
  void (*run)(void);
} kScenarios[] = {SCENARIO(imports),
                  SCENARIO(failedAndForeignRequests),
                  SCENARIO(maliMaps),
                  SCENARIO(kgsl),
                  SCENARIO(vivante),
                  SCENARIO(cameraWithoutOpenCl),
                  SCENARIO(unsynced),
                  SCENARIO(syncedOrNotTheCpu),
                  SCENARIO(consistencyIsNotTheProgramsJob),
                  SCENARIO(queuedBeforeOpenCl),
                  SCENARIO(exported),
                  SCENARIO(writtenByAnotherDevice),
                  SCENARIO(queuedInFlight),
                  SCENARIO(queuedThroughMap),
                  SCENARIO(givenBackInTime),
                  SCENARIO(ringAndOutput),
                  SCENARIO(uploadedWhileQueued),
                  SCENARIO(queuedWhileUploading),
                  SCENARIO(copiedWhileQueued),
                  SCENARIO(readWhileQueued),
                  SCENARIO(uploadedInTurn),
                  SCENARIO(filledWithNoMap),
                  SCENARIO(sentToAnotherProcess),
                  SCENARIO(inheritedByAnotherProgram),
                  SCENARIO(rockchip),
                  SCENARIO(vivantesFlags),
                  SCENARIO(launches)};

int main(int argc, char** argv) {
  for (size_t i = 0; argc == 2 && i < sizeof kScenarios / sizeof *kScenarios; ++i) {
    if (!is(argv[1], kScenarios[i].name)) continue;
    kScenarios[i].run();
    return 0;
  }
  return 2;
}
