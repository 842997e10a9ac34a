#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "capture/wire/record.h"

namespace bufscope {

/// Refuses a stream that asks for far more than any program does. docs/safety.md states the limits.
class StreamLimits {
 public:
  /// A polling loop on a board with a coarse clock packs some 3,000 times.
  static constexpr std::uint64_t kPlainPerPackedByte = 4096;
  static constexpr std::uint64_t kFreePlainBytes = 16 << 20;
  /// bufscope-target keeps 64 MiB. It does not count as plain bytes, since it may be all zeros.
  static constexpr std::uint64_t kMaxOutputBytes = 128 << 20;
  /// Nor do these, of snapshots.
  static constexpr std::uint64_t kFreeChunkBytes = std::uint64_t{4} << 30;
  static constexpr std::size_t kMaxProcesses = 100'000;
  static constexpr std::size_t kMaxThreads = 1'000'000;
  static constexpr std::size_t kMaxForkDepth = 1000;
  static constexpr std::uint64_t kMemoryPerPackedByte = 256;
  static constexpr std::uint64_t kFreeMemory = std::uint64_t{4} << 30;

  explicit StreamLimits(std::uint64_t freeMemory = kFreeMemory);

  // Each throws Error, which names the limit.
  /// Before the frame is unpacked.
  void admitFrame(std::string_view frame);
  void admit(const wire::Record& record);

 private:
  void admitProcess(const wire::Record& record);
  void checkMemory() const;

  std::uint64_t memoryAtStart_;
  std::uint64_t freeMemory_;
  std::uint64_t packed_ = 0;
  std::uint64_t plain_ = 0;
  std::uint64_t output_ = 0;
  std::uint64_t chunks_ = 0;
  std::size_t sinceMemoryCheck_ = 0;
  std::size_t processes_ = 0;
  std::unordered_map<std::uint32_t, std::size_t> forkDepths_;
  std::unordered_set<std::uint64_t> threads_;
  std::uint64_t lastThread_ = 0;
};

/// Why a frame does not decode, as far as its header tells.
std::string_view damageOf(std::string_view frame);

}  // namespace bufscope
