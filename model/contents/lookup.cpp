#include "model/contents/lookup.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/error.h"
#include "model/data/wording.h"

namespace bufscope {

SnapshotInfo findSnapshot(Session& session, CallId call) {
  constexpr std::ptrdiff_t kNamed = 3;
  if (auto snapshot = session.snapshots().find(call)) return std::move(*snapshot);
  std::vector<SnapshotEntry> all = session.snapshots().all();
  if (all.empty()) throw Error("the session has no snapshots; record it with --snapshots 2");
  std::ranges::sort(all, {}, &SnapshotEntry::call);
  const auto next = std::ranges::lower_bound(all, call, {}, &SnapshotEntry::call);
  std::vector<std::string> near;
  for (auto each = next - std::min(next - all.begin(), kNamed);
       each != next + std::min(all.end() - next, kNamed); ++each)
    near.push_back(std::to_string(number(each->call)));
  throw Error(fmt::format("call {} is no launch with a snapshot; the nearest that have one: {}",
                          number(call), listText(near)));
}

ChosenBuffer findBuffer(Session& session, const SnapshotInfo& snapshot,
                        std::optional<BufferId> buffer, bool isBefore, const std::string& type) {
  const auto found = std::ranges::find_if(snapshot.memories, [&](const SnapshotMemory& memory) {
    return buffer ? memory.buffer == *buffer : snapshot.memories.size() == 1;
  });
  if (found == snapshot.memories.end()) {
    std::vector<std::string> ids;
    ids.reserve(snapshot.memories.size());
    for (const SnapshotMemory& memory : snapshot.memories)
      ids.push_back(std::to_string(number(memory.buffer)));
    throw Error(fmt::format("--buffer must name one of the buffers of call {}: {}",
                            number(snapshot.call), ids.empty() ? "it has none" : listText(ids)));
  }
  const auto memory = static_cast<std::size_t>(found - snapshot.memories.begin());
  const auto part = isBefore || snapshot.kept.memories[memory].isDeclaredInput
                        ? wire::SnapshotPart::Before
                        : wire::SnapshotPart::After;
  if (const std::string why = snapshot.whyMissing(memory, part); !why.empty())
    throw Error(
        fmt::format("buffer {} was not kept at that moment: {}", number(found->buffer), why));
  ChosenBuffer chosen{memory,
                      {session, snapshot, memory, part},
                      type.empty() ? typeOf(snapshot, memory) : typeNamed(type)};
  if (!type.empty() && !chosen.type.isKnown)
    throw Error("--type cannot be '" + type +
                "'; it takes a type of OpenCL C, such as uchar, half or float4");
  return chosen;
}

}  // namespace bufscope
