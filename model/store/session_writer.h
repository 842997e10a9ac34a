#pragma once

#include <filesystem>

#include "model/store/chunk_store.h"
#include "model/store/finding_writer.h"
#include "model/store/kernel_writer.h"
#include "model/store/link_writer.h"
#include "model/store/symbol_store.h"
#include "model/store/time_writer.h"
#include "model/store/timeline_writer.h"
#include "model/store/trimmer.h"
#include "model/track/tracker.h"

namespace bufscope {

struct Keeping {
  std::uint64_t maxSize = 0;  ///< In bytes. 0 for no limit.
  /// The file serves a report and is then dropped, so it needs no stream and little of a timeline.
  bool isForReport = false;
};

/// Writes a session file. What it is given becomes visible, and survives a crash, at each commit.
class SessionWriter : public Observer {
 public:
  /// `file` exists and is empty.
  explicit SessionWriter(const std::filesystem::path& file, Keeping keeping = {});
  SessionWriter(const SessionWriter&) = delete;
  ~SessionWriter() override { database_.jobs().abandon(); }

  Database& database() { return database_; }
  SymbolStore& symbols() { return symbols_; }
  TimelineWriter& timeline() { return timeline_; }
  TimeWriter& times() { return times_; }
  LinkWriter& links() { return links_; }
  KernelWriter& kernels() { return kernels_; }
  ChunkStore& chunks() { return chunks_; }
  Trimmer& trimmer() { return trimmer_; }

  void setStreamVersion(std::uint32_t version);
  void addFrame(std::string_view frame);
  /// Says whether an error or a warning has come or gone.
  bool commit(Summary summary, const Tracker& tracker, Findings& findings);

  void onProcess(const Process& process) override;
  void onThread(const ThreadInfo& thread) override;
  void onOutput(Time time, int descriptor, std::string_view text) override;
  void onCreate(Object& object) override;
  void onRetain(Object& object, const Moment& moment) override;
  void onRelease(Object& object, const Moment& moment) override;
  void onChange(Memory& memory) override;

 private:
  void write(const Summary& summary);
  void writeBuffers();
  void writeQueueNames(const StackCatalog& stacks);

  Database database_;
  SymbolStore symbols_;
  TimelineWriter timeline_;
  TimeWriter times_{database_, timeline_};
  LinkWriter links_{database_, timeline_};
  KernelWriter kernels_{database_, timeline_};
  FindingWriter findings_{database_};
  ChunkStore chunks_;
  Trimmer trimmer_;
  absl::flat_hash_map<BufferId, MemoryPtr> changedBuffers_;
  std::map<StackId, std::string> queueNames_;
};

/// Makes a session that has been written into one file, with no log beside it. Nothing may have it
/// open.
void sealSession(const std::filesystem::path& file);

}  // namespace bufscope
