#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "capture/wire/probe_result.h"
#include "model/data/entities.h"
#include "model/data/finding.h"
#include "model/data/span.h"
#include "model/data/stack.h"
#include "model/query/kernel_reader.h"
#include "model/query/link_reader.h"
#include "model/query/snapshot_reader.h"
#include "model/query/time_reader.h"

namespace bufscope {

/// Reads a session file, finished or still being recorded, and never writes to it.
/// One thread at a time may use it. Each member throws Error if the file is damaged.
class Session {
 public:
  /// For files from users, see openSession(), which also takes raw captures and old sessions.
  /// One that is `abandoned` counts as finished, though its recorder never said so.
  explicit Session(const std::filesystem::path& file, bool abandoned = false);
  ~Session();

  /// What it reads, which is a temporary file if openSession() had to analyse.
  const std::filesystem::path& file() const;
  /// Moves on to what has been recorded since, and says whether there was any.
  bool refresh();

  Summary summary();
  Totals totals();
  std::vector<DeviceInfo> devices();
  std::vector<ProcessInfo> processes();
  std::vector<ThreadInfo> threads();
  std::vector<QueueInfo> queues();
  /// In order of creation.
  std::vector<BufferInfo> buffers();
  /// Its name, and those that it has inside the wrappers that made it.
  std::vector<std::string> namesOf(const BufferInfo& buffer);
  /// The highest peak first.
  std::vector<MemorySite> memorySites();
  /// The most severe first, then in order of time.
  std::vector<Finding> findings();
  std::vector<UnfinishedCall> unfinishedCalls();
  /// Frames, blocking calls and start-up. Valid as long as the session.
  TimeReader times();
  /// Commands, events and what waits for what. Valid as long as the session.
  LinkReader links();
  /// Kernels and the arguments of their launches. Valid as long as the session.
  KernelReader kernels();
  /// Launches that were kept with their contents. Valid as long as the session.
  SnapshotReader snapshots();
  /// By function, the most time first.
  std::vector<CallCount> callCounts();
  /// Empty if the device was not probed, or not yet.
  std::optional<wire::ProbeResult> probeOf(DeviceId device);
  /// At most `limit` pieces of the program's output, from the one after the piece `after`.
  std::vector<OutputPiece> output(std::int64_t after, std::size_t limit);

  /// The references stay valid as long as the session. An unknown id gives an empty value.
  const Stack& stack(StackId id);
  const std::string& label(LabelId id);
  /// The labels that contain `text`, in any letter case.
  std::vector<LabelId> labelsWith(std::string_view text);
  /// The saved lines within `context` lines of the frame's. Sessions hold 12 on either side.
  /// There are none for a file that was changed after the build.
  Excerpt excerpt(const Frame& frame, int context);

  /// The owners whose track of this kind holds a span, in rising order.
  std::vector<std::uint32_t> ownersOf(TrackKind kind);
  /// The spans of a track that meet [from, to], by start. Neighbours of which each is shorter than
  /// `resolution` are folded, so the cost follows (to - from) / resolution and not the track's
  /// length; 0 folds nothing. A track of levels also gives the last one before `from`.
  std::vector<Span> spans(TrackId track, Time from, Time to, Time resolution);
  /// Visits the spans that meet [from, to], unfolded, by start and then the longer first. Memory
  /// does not grow with the track's length. `visit` may use the session, but not this member.
  void forEachSpan(TrackId track, Time from, Time to,
                   const std::function<void(const Span&)>& visit);
  /// The same, until `visit` returns false.
  void forEachSpanWhile(TrackId track, Time from, Time to,
                        const std::function<bool(const Span&)>& visit);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace bufscope
