// usage: camera heap|mmap|userptr libc|libv4l2 MISTAKE
// Takes frames from a real V4L2 device and has OpenCL copy each. A line that ends in
// "// blamed: MISTAKE" is where that mistake must get its finding; "none" makes none.
#include <fcntl.h>
#include <libv4l2.h>
#include <linux/dma-heap.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "tests/capture/programs/common.h"

enum { kSlots = 3, kFrames = 6, kType = V4L2_BUF_TYPE_VIDEO_CAPTURE, kPage = 4096 };

typedef struct {
  struct v4l2_buffer buffer;
  char* pixels;
  cl_mem memory;
  void* mapped;
} Slot;

static Setup cl;
static int camera, throughLibrary;
static size_t size;
static const char* mistake;

#define ASK(request, argument) \
  REQUIRE((throughLibrary ? v4l2_ioctl : ioctl)(camera, request, argument) == 0)

static char* allocate(struct v4l2_buffer* buffer) {
  const int rights = PROT_READ | PROT_WRITE;
  if (buffer->memory == V4L2_MEMORY_MMAP) {
    ASK(VIDIOC_QUERYBUF, buffer);
    return throughLibrary ? v4l2_mmap(NULL, size, rights, MAP_SHARED, camera, buffer->m.offset)
                          : mmap(NULL, size, rights, MAP_SHARED, camera, buffer->m.offset);
  }
  buffer->length = (unsigned)size;
  if (buffer->memory == V4L2_MEMORY_USERPTR) {
    char* pixels = mmap(NULL, size, rights, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    buffer->m.userptr = (uintptr_t)pixels;
    return pixels;
  }
  struct dma_heap_allocation_data made = {.len = size, .fd_flags = O_RDWR};
  REQUIRE(ioctl(open("/dev/dma_heap/system", O_RDWR), DMA_HEAP_IOCTL_ALLOC, &made) == 0);
  buffer->m.fd = (int)made.fd;
  return mmap(NULL, size, rights, MAP_SHARED, buffer->m.fd, 0);
}

static void handToCamera(Slot* slot, int isInUse) {
  const int isEarly = isInUse && is(mistake, "requeued");
  if (isEarly) ASK(VIDIOC_QBUF, &slot->buffer);
  if (slot->memory && !is(mistake, "unmapped"))
    slot->mapped = clEnqueueMapBuffer(cl.queue, slot->memory, CL_TRUE,
                                      CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, NULL, NULL, NULL);
  OK(clFinish(cl.queue));
  if (!isEarly) ASK(VIDIOC_QBUF, &slot->buffer);
}

static void unmap(Slot* slot) {
  if (slot->mapped)
    OK(clEnqueueUnmapMemObject(cl.queue, slot->memory, slot->mapped, 0, NULL, NULL));
  slot->mapped = NULL;
}

#define COPY(from, to) OK(clEnqueueCopyBuffer(cl.queue, from, to, 0, 0, size, 0, NULL, NULL))
#define UPLOAD(from, to) \
  OK(clEnqueueWriteBuffer(cl.queue, to, CL_TRUE, 0, size, from, 0, NULL, NULL))

int main(int argc, char** argv) {
  REQUIRE(argc == 4);
  const unsigned memory = is(argv[1], "heap")   ? V4L2_MEMORY_DMABUF
                          : is(argv[1], "mmap") ? V4L2_MEMORY_MMAP
                                                : V4L2_MEMORY_USERPTR;
  throughLibrary = is(argv[2], "libv4l2");
  mistake = argv[3];
  const int uploads = is(mistake, "uploaded") || is(mistake, "peeked");
  cl = setUp();
  camera = (throughLibrary ? v4l2_open : open)("/dev/video0", O_RDWR);
  struct v4l2_format format = {.type = kType, .fmt.pix = {320, 180, V4L2_PIX_FMT_YUYV}};
  ASK(VIDIOC_S_FMT, &format);
  struct v4l2_streamparm rate = {.type = kType, .parm.capture.timeperframe = {1, 60}};
  ASK(VIDIOC_S_PARM, &rate);
  size = ((size_t)format.fmt.pix.sizeimage + kPage - 1) / kPage * kPage;
  ASK(VIDIOC_REQBUFS, (&(struct v4l2_requestbuffers){kSlots, kType, memory}));

  cl_mem result = makeBuffer(cl, size);
  Slot slots[kSlots];
  for (unsigned i = 0; i < kSlots; ++i) {
    Slot* slot = &slots[i];
    *slot = (Slot){.buffer = {.index = i, .type = kType, .memory = memory}};
    REQUIRE((slot->pixels = allocate(&slot->buffer)) != MAP_FAILED);
    if (!uploads)
      slot->memory = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, size, slot->pixels, NULL);
    handToCamera(slot, 0);
  }
  ASK(VIDIOC_STREAMON, &(int){kType});
  for (int i = 0; i < kFrames; ++i) {
    struct v4l2_buffer filled = {.type = kType, .memory = memory};
    ASK(VIDIOC_DQBUF, &filled);
    Slot* slot = &slots[filled.index];
    unmap(slot);
    if (!uploads) COPY(slot->memory, result);  // blamed: requeued // blamed: unmapped
    handToCamera(slot, 1);
    if (is(mistake, "uploaded")) UPLOAD(slot->pixels, result);   // blamed: uploaded
    if (is(mistake, "peeked")) printf("%d\n", slot->pixels[0]);  // blamed: peeked
  }
  ASK(VIDIOC_STREAMOFF, &(int){kType});

  unsigned char first[2] = {0};
  if (is(mistake, "none")) {
    OK(clEnqueueReadBuffer(cl.queue, result, CL_TRUE, 0, sizeof first, first, 0, NULL, NULL));
    REQUIRE(first[0] != 0 && first[1] == 128);  // The first bar of the test picture is grey.
  }
  for (int i = 0; i < kSlots && !uploads; ++i) {
    unmap(&slots[i]);
    OK(clFinish(cl.queue) | clReleaseMemObject(slots[i].memory));
  }
  OK(clReleaseMemObject(result));
  tearDown(cl);
  return 0;
}
