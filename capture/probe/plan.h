#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "capture/wire/probe_result.h"

namespace bufscope::probe {

/// The size and alignment that drivers ask for, whatever the system's page.
inline constexpr std::size_t kPage = 4096;

/// Raise it when the plan or a method changes, so that cached results are measured again.
inline constexpr int kProbeVersion = 5;

/// Images are RGBA with 8 bits a channel.
inline constexpr std::size_t kPixelBytes = 4;

/// A memory object to experiment on.
struct MemoryConfig {
  std::uint64_t flags = 0;  ///< wire::HostPointerFlag.
  std::size_t bytes = 0;
  std::size_t alignment = 0;  ///< Of its array, which is aligned to this and to no more.
  std::size_t width = 0;      ///< In pixels; 0 for a buffer.
  bool isTimed = false;
  wire::Allocator allocator = wire::Allocator::Create;

  bool isImage() const { return width != 0; }
  bool isSvm() const {
    return allocator == wire::Allocator::CoarseSvm || allocator == wire::Allocator::FineSvm;
  }
  bool isImport() const { return allocator == wire::Allocator::ArmImport; }
  std::size_t height() const { return bytes / kPixelBytes / width; }
  bool isSameKindAs(const MemoryConfig& other) const {
    return flags == other.flags && isImage() == other.isImage() && allocator == other.allocator;
  }
};

/// Kin follow one another, and the kinds that matter most come first.
std::vector<MemoryConfig> plannedConfigs();

}  // namespace bufscope::probe
