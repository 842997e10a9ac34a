#include "model/report/snapshot_report.h"

#include <fmt/format.h>

#include "model/data/wording.h"
#include "model/report/json_report.h"
#include "model/report/plain_text.h"
#include "model/report/text_report.h"

namespace bufscope {

std::string snapshotSection(const Report& report) {
  constexpr std::size_t kMostListed = 8;
  constexpr std::size_t kFiguresWidth = 13;
  SnapshotReader reader = report.session.snapshots();
  const std::vector<SnapshotEntry> entries = reader.all();
  if (entries.empty()) return "";
  std::string text =
      fmt::format("Snapshots, with kernel source and {} of buffer contents:\n{:>11}  {}\n",
                  bytesText(reader.storedBytes()), "call", "kernel and buffers");
  for (const SnapshotEntry& entry :
       std::span(entries).first(std::min(entries.size(), kMostListed))) {
    std::string about = fmt::format("{} at {}", entry.kernel, reportedPlace(report, entry.stack));
    const char* separator = ": ";
    const SnapshotInfo snapshot = reader.at(entry.call);
    for (const SnapshotMemory& memory : snapshot.memories)
      about += fmt::format("{}#{} {}", std::exchange(separator, ", "), number(memory.buffer),
                           memory.name);
    text += fmt::format("{:>11}  ", number(entry.call)) +
            wrapped(std::string(kFiguresWidth, ' '), about).substr(kFiguresWidth);
  }
  if (entries.size() > kMostListed)
    text += fmt::format("{:{}}and {} more, which --format json lists\n", "", kFiguresWidth,
                        countText(entries.size() - kMostListed));
  return text + '\n';
}

Json snapshotsAsJson(const Report& report) {
  SnapshotReader reader = report.session.snapshots();
  Json list = Json::array();
  for (const SnapshotEntry& entry : reader.all()) {
    const SnapshotInfo snapshot = reader.at(entry.call);
    Json buffers = Json::array();
    for (std::size_t index = 0; index < snapshot.memories.size(); ++index) {
      const SnapshotMemory& memory = snapshot.memories[index];
      const auto parameter = snapshot.parameterOf(index);
      buffers.push_back({{"id", memory.buffer},
                         {"name", memory.name},
                         {"argument", parameter ? Json(*parameter) : Json()},
                         {"bytes", snapshot.kept.memories[index].size},
                         {"before", !memory.before.empty()},
                         {"after", !memory.after.empty()}});
    }
    list.push_back({{"call", entry.call},
                    {"kernel", entry.kernel},
                    {"launch", entry.launch},
                    {"location", locationAsJson(report, entry.stack)},
                    {"has_source", !snapshot.code.empty()},
                    {"buffers", buffers}});
  }
  return list;
}

}  // namespace bufscope
