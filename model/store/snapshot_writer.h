#pragma once

#include <map>
#include <unordered_map>

#include "model/store/kernel_writer.h"
#include "model/store/write_history.h"
#include "model/track/process.h"

namespace bufscope {

/// Joins snapshots to their launches, and to what is known of their buffers at that moment.
class SnapshotWriter : public Observer {
 public:
  SnapshotWriter(Database& database, const StackCatalog& stacks, KernelWriter& kernels)
      : database_(database), stacks_(stacks), kernels_(kernels) {}

  void onProcess(const Process& process) override { isOn_ |= process.checks.snapshots != 0; }
  void onProcessEnd(const Process& process) override;
  void onChange(Memory& memory) override;
  void onSnapshot(const Process& process, const wire::Record& record,
                  const CommandPtr& command) override;
  void onEnqueue(const CommandPtr& command) override;
  void onAdmit(const CommandPtr& command) override;

  void flush();
  /// Sentences on launches that were not kept.
  void appendRemarks(std::vector<std::string>& remarks) const;

 private:
  struct Site {
    std::uint32_t id = 0;
    ThreadId thread{};
    std::uint64_t launches = 0;
    bool hasSeveralThreads = false;
    bool hasChanged = false;
  };
  /// A use by a command that may still be running.
  struct Running {
    WeakLocalPtr<Command> command;
    Region region;
    bool writes = false;
    std::optional<std::size_t> keptAs;
  };
  struct Root {
    WriteHistory history;
    std::vector<Running> running;
  };

  void addSnapshot(const Process& process, const wire::Record& record, const Command& command);
  void addContents(const Process& process, const wire::Record& record);
  Root& rootOf(const Memory& memory);
  void noteRunning(const CommandPtr& command, const Memory& memory, const Running& use);
  void storeHistories(const CommandPtr& command, const std::vector<MemoryPtr>& memories);

  Database& database_;
  const StackCatalog& stacks_;
  KernelWriter& kernels_;
  bool isOn_ = false;
  std::map<std::pair<ProcessId, std::uint64_t>, CallId> calls_;  ///< By the agent's id.
  std::unordered_map<CallId, std::vector<MemoryPtr>> unadmitted_;
  std::uint64_t admitted_ = 0;
  std::map<std::pair<StackId, std::string>, Site> sites_;
  std::unordered_map<std::string, std::uint64_t> launches_;  ///< By the kernel's name.
  std::unordered_map<BufferId, Root> roots_;
  std::map<wire::NotKept, std::uint64_t> notKept_;
};

}  // namespace bufscope
