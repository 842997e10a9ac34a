#pragma once

#include <optional>
#include <string>

#include "model/kernels/kernel_info.h"

// Launches are stored in chunks. Those of a loop differ in little, and so pack into next to
// nothing.
namespace bufscope {

class LaunchChunk {
 public:
  /// Its arguments follow, as many as it says.
  void addLaunch(CallId call, KernelId kernel, const WorkSizes& sizes, std::size_t arguments);
  void addValue(const ArgumentValue& value);
  /// `code` is null if that is unknown.
  void addBuffer(BufferId buffer, const ArgumentAccess* code);

  std::size_t bytes() const { return bytes_.size(); }
  bool isEmpty() const { return bytes_.empty(); }
  bool isFull() const { return bytes_.size() >= kFull; }
  std::string stored() const;

  static constexpr std::size_t kFull = 64 << 10;

  CallId firstCall{};
  CallId lastCall{};

 private:
  std::string bytes_;
  std::uint64_t previousCall_ = 0;
  std::uint64_t previousBuffer_ = 0;
};

/// Throws Error if `stored` is damaged.
std::optional<LaunchInfo> readLaunch(std::string_view stored, CallId call);

}  // namespace bufscope
