#include "capture/agent/checks/snapshots/chunk_sender.h"

#include <set>

#include "capture/agent/base/locks.h"
#include "capture/agent/record/record_builder.h"
#include "capture/wire/chunk_hash.h"

namespace bufscope::agent {
namespace {

using wire::Field;
using wire::kChunkBytes;
using wire::kHashBytes;

/// A forked child sends nothing, so fork need not take it.
constinit std::mutex sendingMutex;
constinit std::atomic<bool> stoppedKeeping = false;
constinit std::atomic<std::int64_t> bytesLeft = 0;

using ChunkHash = std::array<char, kHashBytes>;
struct SentChunks {
  std::set<ChunkHash> kept;
  std::set<ChunkHash> transient;
};

bool spendOnSnapshot(std::size_t bytes) {
  // So that tiny chunks too reach the limit before the set of them grows large.
  constexpr std::size_t kLeast = 1024;
  if ((bytesLeft -= static_cast<std::int64_t>(std::max(bytes, kLeast))) >= 0) return true;
  stopKeeping(wire::NotKept::SizeLimit);
  return false;
}

}  // namespace

void setSnapshotLimit(std::uint64_t bytes) { bytesLeft = static_cast<std::int64_t>(bytes); }

void stopKeeping(wire::NotKept why) {
  if (!stoppedKeeping.exchange(true) && why != wire::NotKept::None)
    sendNotKept(why, wire::kSimulated);
}

bool hasStoppedKeeping() { return stoppedKeeping; }

void sendNotKept(wire::NotKept why, std::uint8_t flags) {
  RecordBuilder record;
  record.add(Field::Flags, flags);
  record.add(Field::Type, why);
  record.emit(wire::Kind::Snapshot);
}

void sendLaunch(SnapshotId snapshot, std::uint64_t build, std::string_view launch) {
  RecordBuilder record;
  record.add(Field::Id, snapshot.number);
  record.add(Field::Flags, snapshot.flags);
  record.add(Field::Build, build);
  record.setText(launch);
  record.emit(wire::Kind::Snapshot);
}

void sendContents(SnapshotId snapshot, wire::SnapshotPart part, std::uint32_t memory,
                  std::string_view bytes) {
  const std::string hashes = wire::hashesOf(bytes);
  const std::lock_guard lock(sendingMutex);
  auto& sent = immortal<SentChunks>();
  std::set<ChunkHash> fresh;
  std::vector<std::string_view> inOrder;
  std::size_t cost = hashes.size();
  for (std::size_t index = 0; index < wire::chunksIn(bytes.size()); ++index) {
    ChunkHash hash;
    hashes.copy(hash.data(), kHashBytes, index * kHashBytes);
    const std::string_view chunk = bytes.substr(index * kChunkBytes, kChunkBytes);
    if (sent.kept.contains(hash) || (snapshot.isTransient() && sent.transient.contains(hash)) ||
        !fresh.insert(hash).second)
      continue;
    inOrder.push_back(chunk);
    cost += chunk.size();
  }
  if (!spendOnSnapshot(cost)) return;

  (snapshot.isTransient() ? sent.transient : sent.kept).merge(fresh);
  RecordBuilder record;
  for (const std::string_view chunk : inOrder) {
    record.add(Field::Flags, snapshot.flags);
    record.setText(chunk);
    record.emit(wire::Kind::Chunk);
  }
  for (std::size_t offset = 0; offset < hashes.size(); offset += kChunkBytes) {
    record.add(Field::Id, snapshot.number);
    record.add(Field::Flags, snapshot.flags);
    record.add(Field::Type, part);
    record.add(Field::Index, memory);
    record.add(Field::Offset, offset / kHashBytes);
    record.setText(std::string_view(hashes).substr(offset, kChunkBytes));
    record.emit(wire::Kind::Contents);
  }
}

}  // namespace bufscope::agent
