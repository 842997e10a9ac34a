// The other end of the device library. Nothing here connects to the recorder, so a process that
// never uses OpenCL is never captured.
#include "capture/agent/checks/dmabuf/requests.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "capture/agent/base/linkage.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/base/range.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/signature.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/checks/dmabuf/cache_requests.h"
#include "capture/agent/checks/dmabuf/camera.h"
#include "capture/agent/checks/dmabuf/descriptors.h"
#include "capture/agent/checks/dmabuf/dma_buf_watch.h"
#include "capture/agent/checks/dmabuf/mappings.h"
#include "capture/agent/checks/dmabuf/request.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/stacks.h"

namespace bufscope::agent {
namespace {

using Kind = Descriptor::Kind;

struct HeapAllocation {
  std::uint64_t size;
  std::int32_t fd;
};
struct PrimeHandle {
  std::uint32_t handle, flags;
  std::int32_t fd;
};
struct KbaseImport {
  std::uint64_t flags, handle;
  std::uint32_t type;
};

constexpr unsigned kHeapAllocate = 0xC0184800;
constexpr unsigned kUdmabufCreate = 0x40187542;
constexpr unsigned kPrimeImport = _IOWR('d', 0x2e, PrimeHandle);
constexpr unsigned kKbaseImport = 0xC0188016;

constinit std::atomic<unsigned> framesBeingQueued = 0;
constinit std::atomic<bool> anyNoted = false;

bool isInOpenCl() { return threadState().activeFrame != 0; }

/// A signal handler may have interrupted the agent.
bool mayNote() { return !MemoryLock::isHeldByThisThread() && isEnabled(); }

/// GL or Vulkan is getting a dma-buf, and may write it. A wrong guess only ends a watch.
void noteOtherUser(unsigned number, const void* argument) {
  constexpr std::uint32_t kOfDmaBuf = 2;
  const SyscallScope syscalls;
  std::optional<int> fd;
  if (number == kPrimeImport) {
    if (const auto prime = readValue<PrimeHandle>(argument)) fd = prime->fd;
  } else if (const auto given = readValue<KbaseImport>(argument);
             given && given->type == kOfDmaBuf) {
    fd = readValue<int>(reinterpret_cast<void*>(static_cast<std::uintptr_t>(given->handle)));
  }
  const std::uint64_t dmaBuf = fd ? dmaBufOf(*fd) : 0;
  if (dmaBuf == 0) return;
  const MemoryLock lock;
  stopWatchingDmaBuf(dmaBuf);
}

/// Whether it is of a family that is understood here, or that cannot have a dma-buf written.
bool isAccountedFor(unsigned number) {
  // V4L2, media, dma-buf, heaps, udmabuf and UVC, DRM, kbase and fences; then terminals, sockets,
  // sound, input, USB, I2C, SPI and GPIO.
  constexpr std::array<unsigned, 16> kTypes{'V', '|',  'b', 'H', 'u', 'd',  0x80, '>',
                                            'T', 0x89, 'A', 'E', 'U', 0x07, 'k',  0xB4};
  return std::ranges::find(kTypes, _IOC_TYPE(number)) != kTypes.end();
}

/// A video decoder or a 2D engine may be about to write any dma-buf, by a request of its own.
void noteUnknownRequest(int fd) {
  const SyscallScope syscalls;
  struct stat file {};
  if (fstat(fd, &file) != 0 || !S_ISCHR(file.st_mode)) return;
  const MemoryLock lock;
  stopWatchingDmaBufs();
}

void note(KernelRequest request, int result, Caller caller) {
  const SyscallScope syscalls;
  request.to = identify(request.fd);
  const Kind kind = request.to.kind;
  if (kind == Kind::Other) return;
  anyNoted = true;
  ThreadState& thread = threadState();
  const bool wantsStack =
      kind == Kind::DmaBuf || (kind == Kind::Video && queuesFrame(request.number));
  if (wantsStack && isConnected() && !isInOpenCl()) {
    const ActiveCall active(thread, wire::Api::Opaque, caller);
    prepareThread(thread);
    request.stack = captureStack(thread, caller).id;
  }
  const MemoryLock lock;
  if ((kind == Kind::DmaHeap || kind == Kind::UncachedHeap) && request.number == kHeapAllocate) {
    if (const auto made = readValue<HeapAllocation>(request.argument))
      noteDmaBufMade(dmaBufOf(made->fd), kind == Kind::DmaHeap);
  } else if (kind == Kind::Udmabuf && request.number == kUdmabufCreate) {
    noteDmaBufMade(dmaBufOf(result));
  } else if (mayBeCameraRequest(request.number)) {
    noteCameraRequest(request);
  } else {
    noteCacheRequest(request);
  }
}

}  // namespace

bool isFrameBeingQueued() { return framesBeingQueued != 0; }

void noteForkForDevices(bool inChild) {
  if (!anyNoted) return;
  stopWatchingDmaBufs();
  if (inChild) forgetCamerasInChild();
}

}  // namespace bufscope::agent

using namespace bufscope;
using namespace bufscope::agent;

std::uint64_t bufscope_before_ioctl(int fd, unsigned request, const void* argument) {
  if (mayWatchAnyDmaBuf() && !isAccountedFor(request) && !isInOpenCl() && mayNote())
    noteUnknownRequest(fd);
  if ((request == kPrimeImport || request == kKbaseImport) && !isInOpenCl() && mayNote())
    noteOtherUser(request, argument);
  const bool wanted = mayBeCameraRequest(request) || mayBeCacheRequest(request) ||
                      request == kHeapAllocate || request == kUdmabufCreate;
  if (!wanted || !mayNote()) return 0;
  if (queuesFrame(request)) ++framesBeingQueued;
  return wire::now();
}

void bufscope_after_ioctl(int fd, unsigned request, const void* argument, int result,
                          std::uint64_t began, const void* returnAddress,
                          const void* stackPointer) {
  if (result >= 0)
    note({.fd = fd, .number = request, .argument = argument, .began = began}, result,
         {reinterpret_cast<std::uintptr_t>(returnAddress),
          reinterpret_cast<std::uintptr_t>(stackPointer)});
  if (queuesFrame(request)) --framesBeingQueued;
}

void bufscope_after_map(const void* start, std::size_t size, int protection, int fd,
                        std::uint64_t offset) {
  if (!mayNote()) return;
  const SyscallScope syscalls;
  const Descriptor of = identify(fd);
  if (of.kind != Kind::DmaBuf && of.kind != Kind::Video && of.kind != Kind::Kgsl) return;
  constexpr int kBoth = PROT_READ | PROT_WRITE;
  const Range addresses = Range::of(start, size);
  const MemoryLock lock;
  forgetDmaBufsAt(addresses);
  addMapping(
      {addresses, of, fd, offset, !isInOpenCl(), (protection & kBoth) == kBoth && !isInOpenCl()});
  tellQueuedFrames();
  if (of.kind == Kind::DmaBuf) settleDmaBuf(of.identity);
}

void bufscope_before_unmap(const void* start, std::size_t size) {
  const Range range = Range::of(start, size);
  if (!mayMeetMapping(range) || !mayNote()) return;
  const SyscallScope syscalls;
  const MemoryLock lock;
  forgetDmaBufsAt(range);
  removeMappingsAt(range);
  tellQueuedFrames();
}

void bufscope_before_send(const msghdr* message) {
  if (!mayWatchAnyDmaBuf() || !mayNote()) return;
  const SyscallScope syscalls;
  auto header = readValue<msghdr>(message);
  if (!header || header->msg_controllen == 0 ||
      !isReadable(header->msg_control, header->msg_controllen))
    return;
  const char* end = static_cast<const char*>(header->msg_control) + header->msg_controllen;
  for (cmsghdr* part = CMSG_FIRSTHDR(&*header); part != nullptr;
       part = CMSG_NXTHDR(&*header, part)) {
    const char* start = reinterpret_cast<const char*>(part);
    if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS ||
        std::cmp_greater(part->cmsg_len, end - start))
      continue;
    for (std::size_t at = CMSG_LEN(0); at + sizeof(int) <= part->cmsg_len; at += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, start + at, sizeof fd);
      const std::uint64_t dmaBuf = dmaBufOf(fd);
      const MemoryLock lock;
      stopWatchingDmaBuf(dmaBuf);
    }
  }
}

void bufscope_before_child(bool byExec) {
  // A driver's own thread starts its linker by vfork and exec.
  if (!mayWatchAnyDmaBuf() || isInOpenCl() || (byExec && threadState().id == 0) || !mayNote())
    return;
  const SyscallScope syscalls;
  const MemoryLock lock;
  stopWatchingDmaBufs();
}

void bufscope_before_close(int fd) {
  if (!mayBeCamera(fd) || fd < 0 || !mayNote()) return;
  const SyscallScope syscalls;
  const MemoryLock lock;
  noteCameraClosed(fd);
}
