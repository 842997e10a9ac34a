#include "model/contents/contents.h"

#include "model/data/error.h"

namespace bufscope {

using wire::kChunkBytes;
using wire::kHashBytes;

Contents::Contents(Session& session, const SnapshotInfo& snapshot, std::size_t memory,
                   wire::SnapshotPart part)
    : session_(&session),
      hashes_(part == wire::SnapshotPart::After ? snapshot.memories[memory].after
                                                : snapshot.memories[memory].before) {
  if (!hashes_.empty()) size_ = snapshot.kept.memories[memory].size;
}

std::string_view Contents::read(std::uint64_t offset, std::uint64_t size, std::string& room) const {
  if (bytes_) return bytes().substr(offset, size);
  room.clear();
  SnapshotReader reader = session_->snapshots();
  std::string_view lastHash;
  std::string chunk;
  for (std::uint64_t index = offset / kChunkBytes; index < wire::chunksIn(offset + size); ++index) {
    const std::string_view hash = std::string_view(hashes_).substr(index * kHashBytes, kHashBytes);
    if (std::exchange(lastHash, hash) != hash) chunk = reader.chunk(hash);
    if (chunk.size() != std::min<std::uint64_t>(kChunkBytes, size_ - index * kChunkBytes))
      throw Error("the session is damaged: the contents of a snapshot have the wrong size");
    room += chunk;
  }
  return std::string_view(room).substr(offset % kChunkBytes, size);
}

bool Contents::surelyEquals(const Contents& other, std::uint64_t offset, std::uint64_t size) const {
  if (hashes_.empty() || other.hashes_.empty()) return false;
  const std::size_t first = offset / kChunkBytes * kHashBytes;
  const std::size_t length = wire::chunksIn(offset + size) * kHashBytes - first;
  return hashes_.compare(first, length, other.hashes_, first, length) == 0;
}

Contents Contents::loaded(const std::stop_token& stop) const {
  constexpr std::uint64_t kStep = 64 * kChunkBytes;
  if (bytes_ || isEmpty()) return *this;
  std::string all;
  std::string room;
  all.reserve(size_);
  for (std::uint64_t offset = 0; offset < size_; offset += kStep) {
    if (stop.stop_requested()) throw Cancelled();
    all += read(offset, std::min(kStep, size_ - offset), room);
  }
  Contents contents(std::move(all));
  contents.hashes_ = hashes_;
  return contents;
}

}  // namespace bufscope
