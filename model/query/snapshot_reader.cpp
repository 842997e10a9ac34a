#include "model/query/snapshot_reader.h"

#include "capture/wire/chunk_hash.h"
#include "model/database/packed.h"
#include "model/query/collect.h"

namespace bufscope {
namespace {

void readEntry(Rows& row, SnapshotEntry& entry) {
  row.into(entry.call, entry.kernel, entry.stack, entry.thread, entry.time, entry.site,
           entry.launch, entry.kernelLaunch);
}

}  // namespace

bool SnapshotReader::isEmpty() { return !database_.value<bool>("SELECT 1 FROM snapshots"); }

std::vector<SnapshotEntry> SnapshotReader::all() {
  return collect<SnapshotEntry>(
      database_.query("SELECT call, name, stack, thread, time, site, launch, kernel_launch "
                      "FROM snapshots ORDER BY position IS NULL, position, call"),
      readEntry);
}

std::map<std::uint32_t, SnapshotSite> SnapshotReader::sites() {
  std::map<std::uint32_t, SnapshotSite> sites;
  for (Rows rows =
           database_.query("SELECT id, name, stack, launches, several_threads FROM snapshot_sites");
       rows.next();) {
    SnapshotSite& site = sites[rows.take<std::uint32_t>()];
    rows.into(site.kernel, site.stack, site.launches, site.hasSeveralThreads);
  }
  return sites;
}

std::string SnapshotReader::ifWhole(std::string hashes, std::uint64_t chunks) {
  if (hashes.size() != chunks * wire::kHashBytes) return "";
  for (std::size_t offset = 0; offset < hashes.size(); offset += wire::kHashBytes)
    if (!database_.value<bool>("SELECT 1 FROM contents WHERE hash = ?",
                               Blob{std::string_view(hashes).substr(offset, wire::kHashBytes)}))
      return "";
  return hashes;
}

bool SnapshotReader::has(CallId call) {
  return database_.value<bool>("SELECT 1 FROM snapshots WHERE call = ?", call).has_value();
}

std::optional<SnapshotInfo> SnapshotReader::find(CallId call) {
  SnapshotInfo snapshot;
  KernelId kernel{};
  {
    Rows row = database_.query(
        "SELECT call, name, stack, thread, time, site, launch, kernel_launch, kernel, device, "
        "follows_pointers, unknown_code, code, kept FROM snapshots WHERE call = ?",
        call);
    if (!row.next()) return std::nullopt;
    readEntry(row, snapshot);
    row.into(kernel, snapshot.device, snapshot.followsPointers, snapshot.unknownCode,
             snapshot.code);
    auto kept = wire::decodeKeptLaunch(row.take<std::string>());
    if (!kept) database_.refuse("a snapshot does not decode");
    snapshot.kept = std::move(*kept);
  }
  const std::size_t codeChunks = std::min<std::size_t>(
      snapshot.code.size() / wire::kHashBytes, 2 * wire::chunksIn(wire::kMaxProgramBytes) + 2);
  snapshot.code = ifWhole(std::move(snapshot.code), codeChunks);
  snapshot.parameters = kernels_.parametersOf(kernel);

  for (const wire::KeptMemory& kept : snapshot.kept.memories) {
    Rows row = database_.query(
        "SELECT buffer, ifnull(name, 'unknown memory'), history, raced, before, after "
        "FROM snapshot_buffers LEFT JOIN buffers ON id = buffer WHERE call = ? AND position = ?",
        call, snapshot.memories.size());
    if (!row.next()) database_.refuse("a snapshot lacks one of its buffers");
    SnapshotMemory& memory = snapshot.memories.emplace_back();
    row.into(memory.buffer, memory.name);
    memory.history = decodeHistory(row.take<std::string>());
    row.into(memory.history.isRaced);
    if (kept.notKept != wire::NotKept::None) continue;
    for (std::string* hashes : {&memory.before, &memory.after})
      *hashes = ifWhole(row.take<std::string>(), wire::chunksIn(kept.size));
  }
  return snapshot;
}

SnapshotInfo SnapshotReader::at(CallId call) {
  auto snapshot = find(call);
  if (!snapshot) database_.refuse("a snapshot is missing");
  return std::move(*snapshot);
}

std::uint64_t SnapshotReader::storedBytes() {
  return database_.value<std::uint64_t>("SELECT sum(length(bytes)) FROM contents").value_or(0);
}

std::string SnapshotReader::chunk(std::string_view hash) {
  const std::string stored =
      database_.value<std::string>("SELECT bytes FROM contents WHERE hash = ?", Blob{hash})
          .value_or("");
  std::array<char, wire::kChunkBytes> room;
  try {
    const std::string_view chunk = unpackBlob(stored, room);
    if (wire::hashOfChunk(chunk) == hash) return std::string(chunk);
  } catch (const Damaged&) {
    database_.refuse("the contents of a snapshot do not unpack");
  }
  database_.refuse("the contents of a snapshot have changed");
}

std::string SnapshotReader::buildInputOf(const SnapshotInfo& snapshot) {
  std::string input;
  for (std::size_t offset = 0; offset < snapshot.code.size(); offset += wire::kHashBytes)
    input += chunk(std::string_view(snapshot.code).substr(offset, wire::kHashBytes));
  return input;
}

}  // namespace bufscope
