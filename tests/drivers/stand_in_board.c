// A stand-in for the kernel of a board: a dma-buf heap, GPU nodes and a V4L2 camera, made of
// memfds. It answers libc's functions for those descriptors as the kernel would, so it must come
// after bufscope's libraries in the search order. No cache is touched.
//
// The camera takes any size of grey frame, and fills one when it is dequeued: pixel n of the frame
// with sequence number s is (n + s) % 256.
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <linux/magic.h>
#include <linux/videodev2.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
// With 64-bit offsets, as everything here is built, the headers rename these.
#define REAL64(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name "64"))

enum { kMostFiles = 1024, kMostFrames = 8, kFrameStep = 1 << 24 };

typedef struct {
  const char* path;
  unsigned major, minor;
} Node;

static const Node kDmaBuf = {"/dmabuf:", 0, 0};
static const Node kNodes[] = {{"/dev/video0", 81, 0},
                              {"/dev/dma_heap/system", 249, 0},
                              {"/dev/dma_heap/system-uncached-dma32", 249, 1},
                              {"/dev/mali0", 10, 121},
                              {"/dev/kgsl-3d0", 237, 0},
                              {"/dev/galcore", 199, 0}};
static const Node *const kCamera = &kNodes[0], *const kHeap = &kNodes[1];

static struct {
  dev_t device;
  ino_t inode;
  const Node* node;
} files[kMostFiles];
static atomic_int fileCount;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
  unsigned frameBytes, count, memory, sequence, tickets;
  bool streaming;
  struct {
    unsigned ticket;  // Its place in the queue, or 0.
    int fd;           // The camera's own, or else the program's.
    unsigned long pointer;
  } frames[kMostFrames];
} camera = {.frameBytes = 4096};

static int failWith(int error) {
  errno = error;
  return -1;
}

static int makeFile(const Node* node, size_t size) {
  const int fd = memfd_create("stand-in", MFD_CLOEXEC);
  const int slot = fileCount++;
  struct stat file;
  if (slot >= kMostFiles || ftruncate(fd, (off_t)size) != 0 || REAL64(fstat)(fd, &file) != 0) {
    close(fd);
    return failWith(ENOMEM);
  }
  files[slot].device = file.st_dev;
  files[slot].inode = file.st_ino;
  files[slot].node = node;
  return fd;
}

static const Node* nodeOf(int fd) {
  struct stat file;
  const int saved = errno;
  const bool exists = fd >= 0 && fileCount > 0 && REAL64(fstat)(fd, &file) == 0;
  errno = saved;
  for (int i = 0; exists && i < fileCount && i < kMostFiles; ++i)
    if (files[i].inode == file.st_ino && files[i].device == file.st_dev) return files[i].node;
  return NULL;
}

int open(const char* path, int flags, ...) {
  for (size_t i = 0; i < sizeof kNodes / sizeof *kNodes; ++i)
    if (strcmp(path, kNodes[i].path) == 0) return makeFile(&kNodes[i], kFrameStep);
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, int) : 0;
  va_end(rest);
  return REAL64(open)(path, flags, mode);
}

int fstat(int fd, struct stat* file) {
  const int result = REAL64(fstat)(fd, file);
  const Node* node = result == 0 ? nodeOf(fd) : NULL;
  if (node && node != &kDmaBuf) {
    file->st_mode = S_IFCHR | 0660;
    file->st_rdev = makedev(node->major, node->minor);
  }
  return result;
}

int fstatfs(int fd, struct statfs* system) {
  const int result = REAL64(fstatfs)(fd, system);
  if (result == 0 && nodeOf(fd) == &kDmaBuf) system->f_type = DMA_BUF_MAGIC;
  return result;
}

ssize_t readlink(const char* path, char* target, size_t room) {
  int fd = -1;
  const Node* node = sscanf(path, "/proc/self/fd/%d", &fd) == 1 ? nodeOf(fd) : NULL;
  if (!node) return REAL(readlink)(path, target, room);
  const size_t length = strnlen(node->path, room);
  memcpy(target, node->path, length);
  return (ssize_t)length;
}

void* mmap(void* start, size_t size, int protection, int flags, int fd, off_t offset) {
  if (nodeOf(fd) == kCamera && offset / kFrameStep < kMostFrames) {
    fd = camera.frames[offset / kFrameStep].fd;
    offset = 0;
  }
#if UINTPTR_MAX == UINT64_MAX
  // A sanitizer's runtime maps memory before dlsym can be called.
  if (fileCount == 0 || (flags & MAP_ANONYMOUS))
    return (void*)syscall(SYS_mmap, start, size, (long)protection, (long)flags, (long)fd, offset);
#endif
  return REAL64(mmap)(start, size, protection, flags, fd, offset);
}

static void stopCamera(void) {
  camera.streaming = false;
  for (int i = 0; i < kMostFrames; ++i) camera.frames[i].ticket = 0;
}

static int requestFrames(struct v4l2_requestbuffers* request) {
  if (camera.streaming) return failWith(EBUSY);
  stopCamera();
  for (unsigned i = 0; camera.memory == V4L2_MEMORY_MMAP && i < camera.count; ++i)
    close(camera.frames[i].fd);
  if (request->count > kMostFrames) request->count = kMostFrames;
  camera.count = request->count;
  camera.memory = request->memory;
  for (unsigned i = 0; camera.memory == V4L2_MEMORY_MMAP && i < camera.count; ++i)
    camera.frames[i].fd = makeFile(&kDmaBuf, camera.frameBytes);
  return 0;
}

static int describeFrame(struct v4l2_buffer* buffer) {
  if (buffer->index >= camera.count) return failWith(EINVAL);
  struct v4l2_plane plane = {.bytesused = camera.frameBytes, .length = camera.frameBytes};
  if (camera.memory == V4L2_MEMORY_MMAP) plane.m.mem_offset = buffer->index * kFrameStep;
  if (camera.memory == V4L2_MEMORY_DMABUF) plane.m.fd = camera.frames[buffer->index].fd;
  if (camera.memory == V4L2_MEMORY_USERPTR) plane.m.userptr = camera.frames[buffer->index].pointer;
  buffer->memory = camera.memory;
  if (V4L2_TYPE_IS_MULTIPLANAR(buffer->type)) {
    buffer->m.planes[0] = plane;
    buffer->length = 1;
  } else {
    memcpy(&buffer->m, &plane.m, sizeof plane.m);
    buffer->bytesused = buffer->length = plane.length;
  }
  return 0;
}

static int queueFrame(struct v4l2_buffer* buffer) {
  if (buffer->index >= camera.count || buffer->memory != camera.memory ||
      camera.frames[buffer->index].ticket != 0)
    return failWith(EINVAL);
  const bool planar = V4L2_TYPE_IS_MULTIPLANAR(buffer->type);
  if (camera.memory == V4L2_MEMORY_DMABUF)
    camera.frames[buffer->index].fd = planar ? buffer->m.planes[0].m.fd : buffer->m.fd;
  if (camera.memory == V4L2_MEMORY_USERPTR)
    camera.frames[buffer->index].pointer =
        planar ? buffer->m.planes[0].m.userptr : buffer->m.userptr;
  camera.frames[buffer->index].ticket = ++camera.tickets;
  return describeFrame(buffer);
}

static int dequeueFrame(struct v4l2_buffer* buffer) {
  int first = -1;
  for (int i = 0; i < kMostFrames; ++i)
    if (camera.frames[i].ticket != 0 &&
        (first < 0 || camera.frames[i].ticket < camera.frames[first].ticket))
      first = i;
  if (!camera.streaming || first < 0) return failWith(camera.streaming ? EAGAIN : EINVAL);
  unsigned char pixels[4096];
  for (unsigned n = 0; n < sizeof pixels; ++n) pixels[n] = (unsigned char)(n + camera.sequence);
  for (unsigned at = 0; at < camera.frameBytes; at += sizeof pixels) {
    const size_t size =
        camera.frameBytes - at < sizeof pixels ? camera.frameBytes - at : sizeof pixels;
    // A device's write takes no notice of a page's protection, and nor does this file.
    const bool toPointer = camera.memory == V4L2_MEMORY_USERPTR;
    const int target =
        toPointer ? REAL64(open)("/proc/self/mem", O_WRONLY) : camera.frames[first].fd;
    const off_t start = toPointer ? (off_t)camera.frames[first].pointer : 0;
    const ssize_t written = pwrite(target, pixels, size, start + at);
    if (toPointer) close(target);
    if (written < 0) return -1;
  }
  camera.frames[first].ticket = 0;
  buffer->index = (unsigned)first;
  buffer->sequence = camera.sequence++;
  return describeFrame(buffer);
}

static int askCamera(unsigned request, void* argument) {
  switch (request) {
    case VIDIOC_S_FMT: {
      struct v4l2_pix_format* format = &((struct v4l2_format*)argument)->fmt.pix;
      format->pixelformat = V4L2_PIX_FMT_GREY;
      format->bytesperline = format->width;
      camera.frameBytes = format->sizeimage = format->width * format->height;
      return 0;
    }
    case VIDIOC_REQBUFS:
      return requestFrames(argument);
    case VIDIOC_QUERYBUF:
      return describeFrame(argument);
    case VIDIOC_EXPBUF: {
      struct v4l2_exportbuffer* exported = argument;
      if (camera.memory != V4L2_MEMORY_MMAP || exported->index >= camera.count)
        return failWith(EINVAL);
      exported->fd = dup(camera.frames[exported->index].fd);
      return 0;
    }
    case VIDIOC_QBUF:
      return queueFrame(argument);
    case VIDIOC_DQBUF:
      return dequeueFrame(argument);
    case VIDIOC_STREAMON:
      camera.streaming = true;
      return 0;
    case VIDIOC_STREAMOFF:
      stopCamera();
      return 0;
    default:
      return failWith(ENOTTY);
  }
}

int ioctl(int fd, unsigned long wideRequest, ...) {
  va_list rest;
  va_start(rest, wideRequest);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const Node* node = nodeOf(fd);
  if (!node) return REAL(ioctl)(fd, wideRequest, argument);
  if (!argument) return failWith(EFAULT);
  const unsigned request = (unsigned)wideRequest;
  if (node == kCamera) {
    pthread_mutex_lock(&mutex);
    const int result = askCamera(request, argument);
    pthread_mutex_unlock(&mutex);
    return result;
  }
  if (node->major == kHeap->major) {
    if (request != DMA_HEAP_IOCTL_ALLOC) return failWith(ENOTTY);
    struct dma_heap_allocation_data* allocation = argument;
    const int made = makeFile(&kDmaBuf, allocation->len);
    allocation->fd = (unsigned)made;
    return made < 0 ? -1 : 0;
  }
  if (node != &kDmaBuf) return 0;  // A GPU takes any request.
  // Rockchip's kernels also take a request for a part, which begins with the same flags.
  if (request != DMA_BUF_IOCTL_SYNC && request != _IOW('b', 2, uint64_t[2]))
    return failWith(ENOTTY);
  const uint64_t flags = ((struct dma_buf_sync*)argument)->flags;
  return (flags & DMA_BUF_SYNC_RW) && !(flags & ~DMA_BUF_SYNC_VALID_FLAGS_MASK) ? 0
                                                                                : failWith(EINVAL);
}
