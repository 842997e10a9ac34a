#include <fcntl.h>

#include "model/contents/npy.h"
#include "model/contents/picture.h"
#include "model/contents/statistics.h"
#include "model/diff/diff.h"
#include "model/replay/replay.h"
#include "model/session/analysis.h"
#include "model/session/temporary_session.h"
#include "model/stream/frames.h"
#include "tests/fuzz/entry_points.h"

namespace bufscope::fuzz {
namespace {

void lookInto(Session& session, const SnapshotInfo& snapshot, std::size_t memory) {
  const Contents before = Contents(session, snapshot, memory, wire::SnapshotPart::Before).loaded();
  const Contents after = Contents(session, snapshot, memory, wire::SnapshotPart::After).loaded();
  if (before.isEmpty()) return;
  const ValueType type = typeOf(snapshot, memory);
  writeNpy(before, type, snapshot.kept.memories[memory], [](std::string_view) {});
  const MarkedNumbers changed = findChanged(before, after, type, {});
  const Statistics range = statisticsOf(before, type, {}, {});
  histogramOf(before, type, {}, {range.least, range.most, false}, {});
  PictureShape shape = guessShape(snapshot, memory, type);
  for (std::size_t format = 0; format < kPixelFormatNames.size(); ++format) {
    shape.format = static_cast<PixelFormat>(format);
    PixelGrid grid(type, shape, before.size());
    grid.setRange(range.least, range.most);
    const std::array marks{PictureMark{&changed.bytes, 1}};
    // The last pixels, where a wrong size would show.
    drawPicture(
        before, grid,
        {static_cast<double>(grid.width()) - 3, static_cast<double>(grid.height()) - 3, 1, 4, 4},
        marks);
  }
  if (!after.isEmpty()) compare(type, {before}, {after}, {});
}

}  // namespace

void useSnapshots(Session& session) {
  const Report report(session);
  const Diff diff(report, report);
  textDiff(diff, false);
  jsonDiff(diff);
  writeJsonReport(report, [](std::string_view) {});
  const posix::TemporaryDirectory folder;
  for (const SnapshotEntry& entry : session.snapshots().all()) {
    const SnapshotInfo snapshot = session.snapshots().find(entry.call).value_or(SnapshotInfo());
    for (std::size_t memory = 0; memory < snapshot.memories.size(); ++memory)
      lookInto(session, snapshot, memory);
    try {
      writeReproducer(session, snapshot, folder.path() / std::to_string(number(entry.call)));
    } catch (const Error& refusal) {
      require(std::string_view(refusal.what()).starts_with("cannot write a reproducer"),
              "a refusal says what failed");
    }
  }
}

void trySnapshots(std::string_view bytes) {
  const TemporarySession place;
  require(posix::Descriptor(creat(place.file().c_str(), 0600)).get() >= 0, "a file can be made");
  try {
    Analysis analysis(place.file(), SymbolArchive(), {});
    analysis.add(wire::FramePacker().pack(bytes));
    analysis.finish();
    Session session(place.file());
    useSnapshots(session);
  } catch (const Error& refusal) {
    if (std::string_view(refusal.what()).starts_with("cannot write " + place.file().string()))
      throw;
  }
}

}  // namespace bufscope::fuzz
