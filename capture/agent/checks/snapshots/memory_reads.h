#pragma once

#include <mutex>
#include <span>

#include "capture/agent/base/opencl.h"
#include "capture/agent/checks/snapshots/chunk_sender.h"
#include "capture/agent/driver/route.h"
#include "capture/agent/memory/pages.h"
#include "capture/wire/snapshots.h"

namespace bufscope::agent {

/// The agent's hold on an event.
using EventPtr = std::shared_ptr<_cl_event>;

/// Where the agent's own commands go.
struct ReadQueue {
  const Route& route;
  cl_command_queue queue = nullptr;
  cl_context context = nullptr;
};

/// A launch's memory arguments on their way to the host, from before the launch or after it. No
/// member waits for a command of the program's. None may be called under a lock of the agent's.
class MemoryReads {
 public:
  MemoryReads(const ReadQueue& queue, SnapshotId snapshot, wire::SnapshotPart part)
      : queue_(queue), snapshot_(snapshot), part_(part) {}
  MemoryReads(const MemoryReads&) = delete;
  ~MemoryReads();

  static std::uint64_t bytesFor(const wire::KeptLaunch& launch, wire::SnapshotPart part);
  /// Gives the event that follows all the reads, or null if there are none. Marks the memory that
  /// it cannot read.
  EventPtr enqueue(wire::KeptLaunch& launch, std::span<const cl_event> waits);

  // Once that event is complete. Each piece is sent once, and has been when these return.
  /// Those that have reached the host. Also from a callback.
  void sendArrived();
  /// Those that lie in a copy on the device.
  void sendCopies();
  /// Nothing that is left will be sent.
  void discard();

  bool hasCopies() const { return hasCopies_; }
  std::uint64_t bytes() const { return bytes_; }
  const ReadQueue& queue() const { return queue_; }

 private:
  struct Piece {
    std::uint32_t memory = 0;
    std::size_t size = 0;
    PagesPtr pages;
    cl_mem copy = nullptr;
    void* svmCopy = nullptr;
    bool isSettled = false;
  };

  cl_event read(const wire::KeptMemory& memory, Piece& piece,
                std::span<const cl_event> waits) const;
  cl_event copy(const wire::KeptMemory& memory, Piece& piece,
                std::span<const cl_event> waits) const;
  bool fetch(const Piece& piece, cl_command_queue own, void* into) const;
  void send(Piece& piece);

  ReadQueue queue_;
  SnapshotId snapshot_;
  wire::SnapshotPart part_;
  cl_device_id device_ = nullptr;
  std::mutex sending_;
  std::vector<Piece> pieces_;
  std::uint64_t bytes_ = 0;
  bool hasCopies_ = false;
};

}  // namespace bufscope::agent
