// usage: shared_frame heap|udmabuf peer|synced|unsynced
// Imports a real dma-buf, which a second process or else this one then writes.
#define _GNU_SOURCE
#include <sys/wait.h>

#include <linux/udmabuf.h>

#include "tests/imports/programs/board.h"
#include "tests/imports/programs/descriptors.h"

static int fromMemoryFile(void) {
  const int file = memfd_create("frame", MFD_ALLOW_SEALING);
  REQUIRE(ftruncate(file, kBytes) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
  struct udmabuf_create request = {.memfd = (unsigned)file, .size = kBytes};
  return ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &request);
}

static void fill(int fd, char* bytes) {
  syncDmaBuf(fd, kStart | kWrite);
  bytes[0] = 1;
  syncDmaBuf(fd, kEnd | kWrite);
}

#define COPY(from, to) \
  OK(clEnqueueCopyBuffer(cl.queue, from, to, 0, 0, kBytes, 0, NULL, NULL) | clFinish(cl.queue))

int main(int argc, char** argv) {
  REQUIRE(argc == 3);
  // The peer is older than the dma-buf, and so can have it only through the socket.
  int ends[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  if (is(argv[2], "peer") && fork() == 0) {
    const int fd = receiveDescriptor(ends[1]);
    fill(fd, mapAt(fd, 0));
    _exit(0);
  }
  cl = setUp();
  const int fd = is(argv[1], "heap") ? allocate() : fromMemoryFile();
  char* bytes = mapAt(fd, 0);
  cl_mem frame = import(fd), result = makeBuffer(cl, kBytes);
  COPY(frame, result);
  if (is(argv[2], "peer")) {
    sendDescriptor(ends[0], fd);
    wait(NULL);
  } else if (is(argv[2], "synced")) {
    fill(fd, bytes);
  } else {
    bytes[0] = 1;
  }
  COPY(frame, result);  // blamed: unsynced
  REQUIRE(bytes[0] == 1);
  OK(clReleaseMemObject(frame) | clReleaseMemObject(result));
  tearDown(cl);
  return 0;
}
