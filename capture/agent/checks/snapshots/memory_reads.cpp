#include "capture/agent/checks/snapshots/memory_reads.h"

#include "capture/agent/checks/snapshots/chunk_sender.h"
#include "capture/agent/driver/own_calls.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/memory/progress.h"

namespace bufscope::agent {
namespace {

constexpr std::array<std::size_t, 3> kOrigin{};

bool isReadIn(wire::SnapshotPart part, const wire::KeptMemory& memory) {
  return memory.notKept == wire::NotKept::None &&
         (part == wire::SnapshotPart::Before || !memory.isDeclaredInput);
}

/// A memory argument, and a wait list, as the driver takes them.
struct ReadSource {
  ReadSource(const wire::KeptMemory& memory, std::span<const cl_event> events)
      : handle(reinterpret_cast<cl_mem>(static_cast<std::uintptr_t>(memory.handle))),
        pointer(reinterpret_cast<const void*>(static_cast<std::uintptr_t>(memory.address))),
        count(events.size()),
        waits(events.empty() ? nullptr : events.data()) {
    std::ranges::copy(memory.extent, region.begin());
  }

  cl_mem handle;
  const void* pointer;
  std::array<std::size_t, 3> region{};
  cl_uint count;
  const cl_event* waits;
};

}  // namespace

MemoryReads::~MemoryReads() {
  const OwnCalls own(queue_.route);
  for (const Piece& piece : pieces_) {
    if (piece.copy != nullptr) BUFSCOPE_REAL(queue_.route, clReleaseMemObject)(piece.copy);
    if (piece.svmCopy != nullptr)
      BUFSCOPE_REAL(queue_.route, clSVMFree)(queue_.context, piece.svmCopy);
  }
  if (device_ != nullptr) BUFSCOPE_REAL(queue_.route, clReleaseContext)(queue_.context);
}

std::uint64_t MemoryReads::bytesFor(const wire::KeptLaunch& launch, wire::SnapshotPart part) {
  std::uint64_t bytes = 0;
  for (const wire::KeptMemory& memory : launch.memories)
    if (isReadIn(part, memory)) bytes += memory.size;
  return bytes;
}

cl_event MemoryReads::read(const wire::KeptMemory& memory, Piece& piece,
                           std::span<const cl_event> waits) const {
  const Route& route = queue_.route;
  const ReadSource from(memory, waits);
  cl_event event = nullptr;
  if (piece.pages = Pages::make(piece.size); !piece.pages) return nullptr;
  void* into = piece.pages->data();
  const cl_int status =
      from.pointer != nullptr
          ? BUFSCOPE_REAL(route, clEnqueueSVMMemcpy)(queue_.queue, CL_FALSE, into, from.pointer,
                                                     piece.size, from.count, from.waits, &event)
      : memory.isImage()
          ? BUFSCOPE_REAL(route, clEnqueueReadImage)(queue_.queue, from.handle, CL_FALSE,
                                                     kOrigin.data(), from.region.data(), 0, 0, into,
                                                     from.count, from.waits, &event)
          : BUFSCOPE_REAL(route, clEnqueueReadBuffer)(queue_.queue, from.handle, CL_FALSE, 0,
                                                      piece.size, into, from.count, from.waits,
                                                      &event);
  return status == CL_SUCCESS ? event : nullptr;
}

cl_event MemoryReads::copy(const wire::KeptMemory& memory, Piece& piece,
                           std::span<const cl_event> waits) const {
  const Route& route = queue_.route;
  const ReadSource from(memory, waits);
  cl_event event = nullptr;
  cl_int status = CL_OUT_OF_RESOURCES;
  if (from.pointer != nullptr) {
    piece.svmCopy =
        BUFSCOPE_REAL(route, clSVMAlloc)(queue_.context, CL_MEM_READ_WRITE, piece.size, 0);
    if (piece.svmCopy != nullptr)
      status = BUFSCOPE_REAL(route, clEnqueueSVMMemcpy)(queue_.queue, CL_FALSE, piece.svmCopy,
                                                        from.pointer, piece.size, from.count,
                                                        from.waits, &event);
    return status == CL_SUCCESS ? event : nullptr;
  }
  piece.copy = BUFSCOPE_REAL(route, clCreateBuffer)(queue_.context, CL_MEM_READ_WRITE, piece.size,
                                                    nullptr, nullptr);
  if (piece.copy == nullptr) return nullptr;
  status =
      memory.isImage()
          ? BUFSCOPE_REAL(route, clEnqueueCopyImageToBuffer)(queue_.queue, from.handle, piece.copy,
                                                             kOrigin.data(), from.region.data(), 0,
                                                             from.count, from.waits, &event)
          : BUFSCOPE_REAL(route, clEnqueueCopyBuffer)(queue_.queue, from.handle, piece.copy, 0, 0,
                                                      piece.size, from.count, from.waits, &event);
  return status == CL_SUCCESS ? event : nullptr;
}

EventPtr MemoryReads::enqueue(wire::KeptLaunch& launch, std::span<const cl_event> waits) {
  const Route& route = queue_.route;
  // Some drivers block in a read, which would never return behind a user event, or in a callback.
  const bool mayRead = !hasUnsetUserEvents() && threadState().callbackDepth == 0;
  EventPtr last;
  for (std::uint32_t index = 0; index < launch.memories.size(); ++index) {
    wire::KeptMemory& memory = launch.memories[index];
    if (!isReadIn(part_, memory)) continue;
    Piece& piece = pieces_.emplace_back(Piece{index, static_cast<std::size_t>(memory.size)});
    const bool isDirect =
        mayRead && (memory.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0;
    cl_event previous = last.get();
    const auto list = last ? std::span<const cl_event>(&previous, 1) : waits;
    cl_event event = isDirect ? read(memory, piece, list) : copy(memory, piece, list);
    if (!isDirect && device_ == nullptr) {
      device_ = query<cl_device_id>(BUFSCOPE_REAL(route, clGetCommandQueueInfo), queue_.queue,
                                    CL_QUEUE_DEVICE)
                    .value_or(nullptr);
      if (device_ != nullptr) BUFSCOPE_REAL(route, clRetainContext)(queue_.context);
    }
    if (event == nullptr) {
      const bool hadRoom = piece.pages || piece.copy != nullptr || piece.svmCopy != nullptr;
      memory.notKept = hadRoom ? wire::NotKept::Unreadable : wire::NotKept::NoMemory;
      piece.isSettled = true;
      continue;
    }
    hasCopies_ |= !isDirect;
    bytes_ += piece.size;
    last.reset(event, [&route](cl_event held) {
      const OwnCalls own(route);
      BUFSCOPE_REAL(route, clReleaseEvent)(held);
    });
  }
  return last;
}

void MemoryReads::send(Piece& piece) {
  sendContents(snapshot_, part_, piece.memory, {piece.pages->data(), piece.size});
  piece.pages = nullptr;
  piece.isSettled = true;
}

void MemoryReads::sendArrived() {
  const std::lock_guard lock(sending_);
  for (Piece& piece : pieces_)
    if (!piece.isSettled && piece.pages) send(piece);
}

bool MemoryReads::fetch(const Piece& piece, cl_command_queue own, void* into) const {
  const Route& route = queue_.route;
  return CL_SUCCESS ==
         (piece.copy != nullptr
              ? BUFSCOPE_REAL(route, clEnqueueReadBuffer)(own, piece.copy, CL_TRUE, 0, piece.size,
                                                          into, 0, nullptr, nullptr)
              : BUFSCOPE_REAL(route, clEnqueueSVMMemcpy)(own, CL_TRUE, into, piece.svmCopy,
                                                         piece.size, 0, nullptr, nullptr));
}

void MemoryReads::sendCopies() {
  const Route& route = queue_.route;
  // On the program's queue, a read would wait for all that has been enqueued since.
  cl_command_queue own =
      BUFSCOPE_REAL(route, clCreateCommandQueue)(queue_.context, device_, 0, nullptr);
  if (own == nullptr) return;
  for (Piece& piece : pieces_) {
    {
      const std::lock_guard lock(sending_);
      if (piece.pages || std::exchange(piece.isSettled, true)) continue;
    }
    if (const PagesPtr pages = Pages::make(piece.size); pages && fetch(piece, own, pages->data()))
      sendContents(snapshot_, part_, piece.memory, {pages->data(), piece.size});
  }
  BUFSCOPE_REAL(route, clReleaseCommandQueue)(own);
}

void MemoryReads::discard() {
  const std::lock_guard lock(sending_);
  for (Piece& piece : pieces_) piece.isSettled = true;
}

}  // namespace bufscope::agent
