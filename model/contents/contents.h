#pragma once

#include <memory>
#include <stop_token>

#include "model/query/session.h"

namespace bufscope {

/// The bytes of one memory object at one moment: in a session, or in memory.
class Contents {
 public:
  Contents() = default;
  explicit Contents(std::string bytes)
      : size_(bytes.size()), bytes_(std::make_shared<const std::string>(std::move(bytes))) {}
  /// Empty if that was not kept. Valid as long as the session.
  Contents(Session& session, const SnapshotInfo& snapshot, std::size_t memory,
           wire::SnapshotPart part);

  std::uint64_t size() const { return size_; }
  bool isEmpty() const { return size_ == 0; }
  /// The result lies in these contents, or in `room`. Throws Error if the session is damaged.
  std::string_view read(std::uint64_t offset, std::uint64_t size, std::string& room) const;
  /// True only if that is known without reading them.
  bool surelyEquals(const Contents& other, std::uint64_t offset, std::uint64_t size) const;

  /// The same in memory, where any thread may read them. Throws Cancelled too.
  Contents loaded(const std::stop_token& stop = {}) const;
  /// Of those that are in memory.
  std::string_view bytes() const { return bytes_ ? *bytes_ : std::string_view(); }

 private:
  std::uint64_t size_ = 0;
  std::shared_ptr<const std::string> bytes_;
  Session* session_ = nullptr;
  std::string hashes_;
};

}  // namespace bufscope
