#pragma once

#include <vector>

#include "capture/agent/base/range.h"
#include "capture/agent/checks/dmabuf/descriptors.h"
#include "capture/agent/record/record_builder.h"

// The process's mappings of dma-bufs, camera frames and KGSL objects. All need the memory lock.
namespace bufscope::agent {

struct DeviceMapping {
  Range addresses;
  Descriptor of;
  int fd = -1;  ///< As it was then: a mapping outlives it.
  std::uint64_t offset = 0;
  bool isProgramsOwn = false;  ///< No OpenCL call made it.
  bool programWrites = false;  ///< And it can be read and written.
};

const std::vector<DeviceMapping>& deviceMappings();
void addMapping(const DeviceMapping& mapping);
bool areAllMappingsKnown();
/// Forgets the whole of each that it meets.
void removeMappingsAt(Range range);
/// Needs no lock, since allocators unmap memory while they hold their own.
bool mayMeetMapping(Range range);

/// Memory that a device shares, by as many of its names as are known.
struct Place {
  /// With the dma-buf that is mapped there, if any.
  static Place at(std::uint64_t address, std::uint64_t size);
  void addTo(RecordBuilder& record) const;
  bool operator==(const Place&) const = default;

  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t dmaBuf = 0;
  std::uint64_t offset = 0;  ///< In the dma-buf.
};

}  // namespace bufscope::agent
