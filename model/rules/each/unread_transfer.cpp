#include <algorithm>
#include <map>

#include "model/rules/rule.h"
#include "model/track/trace_events.h"

namespace bufscope::rules {
namespace {

class UnreadTransfer : public Rule {
 public:
  using Rule::Rule;

  void onTraceStep(const TraceStep& step) override {
    using enum TraceStep::Kind;
    if (step.kind == Command) return follow(*step.command, step.launch.get());
    if (step.kind == Touched) uploads_.erase(step.memory->info.id);
    if (step.kind == Gone) conclude(step.memory->info.id, [](const Upload&) { return true; });
    if (step.kind != Exit) return;
    for (auto each = uploads_.begin(); each != uploads_.end();)
      conclude((each++)->first,
               [&](const Upload& upload) { return upload.call.process == step.process; });
  }

 private:
  static constexpr std::uint64_t kLeastBytes = 64 << 10;

  struct Upload {
    Moment call;
    MemoryPtr memory;
    std::uint64_t bytes = 0;
    ByteRuns unread;
    std::uint64_t launchesBefore = 0;
  };

  void take(const Memory& memory, const ByteRuns& read) {
    const auto found = uploads_.find(memory.root().info.id);
    if (found == uploads_.end()) return;
    for (Upload& upload : found->second) upload.unread.remove(read);
    std::erase_if(found->second, [](const Upload& upload) { return !isWorthTelling(upload); });
    if (found->second.empty()) uploads_.erase(found);
  }

  void follow(const Command& command, const TracedLaunch* launch) {
    launches_ += command.kernel ? 1 : 0;
    if (command.reachesAll.any()) uploads_.clear();
    for (const Use& use : command.uses) {
      if (!uploads_.contains(use.memory->root().info.id)) continue;
      if (launch != nullptr && launch->isExactFor(*use.memory)) {
        const auto index =
            std::ranges::find(launch->memories, use.memory) - launch->memories.begin();
        take(*use.memory, launch->trace.memories[index].read.spreadOver(launch->placeOf(index)));
      } else if (use.mayRead() || command.action() == wire::Action::Map) {
        take(*use.memory, ByteRuns(use.region));
      }
    }
    if (command.action() == wire::Action::Transfer && command.hostAddress != 0 &&
        command.uses.size() == 1 && command.uses.front().overwrites())
      addUpload(command, command.uses.front());
  }

  void addUpload(const Command& command, const Use& use) {
    constexpr std::size_t kMostOpen = 64;
    const BufferId root = use.memory->root().info.id;
    const ByteRuns bytes(use.region);
    conclude(root,
             [&](const Upload& earlier) { return earlier.unread.within(bytes) == earlier.unread; });
    if (use.region.bytes() < kLeastBytes) return;
    std::vector<Upload>& open = uploads_[root];
    if (open.size() < kMostOpen)
      open.push_back({command.call, use.memory, use.region.bytes(), bytes, launches_});
    else
      omit(Omission::ManyRepeats);
  }

  static bool isWorthTelling(const Upload& upload) {
    return upload.unread.bytes() >= std::max(kLeastBytes, upload.bytes / 4);
  }

  void conclude(BufferId root, const std::function<bool(const Upload&)>& isOver) {
    const auto found = uploads_.find(root);
    if (found == uploads_.end()) return;
    std::erase_if(found->second, [&](const Upload& upload) {
      if (!isOver(upload)) return false;
      // With no launch in between, it is a measurement of the bus.
      if (launches_ > upload.launchesBefore && !upload.memory->root().hasUnseenUsers())
        report({Severity::Note, upload.call, {upload.memory.get()}, Evidence::Measured},
               [&] { return explain(upload); });
      return true;
    });
    if (found->second.empty()) uploads_.erase(found);
  }

  static Explanation explain(const Upload& upload) {
    const Memory& memory = *upload.memory;
    const std::uint64_t unread = upload.unread.bytes();
    const std::string part =
        unread == upload.bytes
            ? "any of it"
            : fmt::format("{} of it ({})", bytesText(unread),
                          runsText(upload.unread.packedFrom(memory.whole()), memory.info.bytes));
    return {.title = "Data is uploaded that no kernel reads",
            .message =
                fmt::format("{} uploads {} to {}, and no kernel reads {}.", upload.call.function(),
                            bytesText(upload.bytes), named(memory), part),
            .fix = "Upload only the part that kernels read. A kernel's output needs no upload."};
  }

  std::map<BufferId, std::vector<Upload>> uploads_;  ///< By root.
  std::uint64_t launches_ = 0;
};

}  // namespace

RuleKind unread_transfer() {
  return {.id = "unread-transfer",
          .severity = Severity::Note,
          .summary = "A large part of an upload is never read by a kernel.",
          .explanation =
              "Under --check kernels, it is reported when at least 64 KiB and a quarter of an "
              "upload are replaced or released with no kernel, transfer or map having read them. A "
              "launch that was not simulated whole counts as reading all that it may.",
          .lookAlikes =
              "A table of which later launches read other parts. Uploads with no launch between "
              "them, as in a benchmark.",
          .fix = "Upload only the part that kernels read.",
          .drivers =
              "It costs most on a discrete GPU, and on boards, where each upload is a copy and a "
              "cache flush.",
          .spec = "Reading, Writing and Copying Buffer Objects",
          .needsKernelCode = true,
          .make = makeRule<UnreadTransfer>};
}

}  // namespace bufscope::rules
