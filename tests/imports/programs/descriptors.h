// Passes a descriptor to another process.
#pragma once

#include <sys/socket.h>

#include "tests/capture/programs/common.h"

typedef struct {
  char byte;
  struct iovec payload;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
  struct msghdr header;
} Envelope;

static inline struct msghdr* prepare(Envelope* envelope) {
  *envelope = (Envelope){.payload = {&envelope->byte, 1},
                         .header = {.msg_iov = &envelope->payload,
                                    .msg_iovlen = 1,
                                    .msg_control = envelope->control,
                                    .msg_controllen = sizeof envelope->control}};
  return &envelope->header;
}

static inline void sendDescriptor(int socket, int fd) {
  Envelope envelope;
  struct msghdr* header = prepare(&envelope);
  struct cmsghdr* part = CMSG_FIRSTHDR(header);
  *part = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(part), &fd, sizeof fd);
  REQUIRE(sendmsg(socket, header, 0) == 1);
}

static inline int receiveDescriptor(int socket) {
  Envelope envelope;
  struct msghdr* header = prepare(&envelope);
  REQUIRE(recvmsg(socket, header, 0) == 1 && CMSG_FIRSTHDR(header) != NULL);
  int fd = -1;
  memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(header)), sizeof fd);
  return fd;
}
