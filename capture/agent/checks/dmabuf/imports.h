#pragma once

#include "capture/agent/checks/dmabuf/mappings.h"

namespace bufscope::agent {

class Call;

/// Finds what a new memory object shares with the world outside OpenCL.
class Import {
 public:
  /// Before the call is forwarded, since the driver may close the descriptor.
  explicit Import(const Call& call);

  /// Once the object has been made and followed. Adds its place to the CallEnd.
  void finish(Call& call);
  /// Of the dma-buf, if it is one.
  std::uint64_t size() const { return size_; }

 private:
  void takeDescriptor(int fd);
  void readQualcommDescriptor(const Call& call);

  Place place_;
  std::uint64_t size_ = 0;
  std::uint64_t array_ = 0;
  const void* vendorsDescriptor_ = nullptr;
  bool programKeepsConsistent_ = false;
};

}  // namespace bufscope::agent
