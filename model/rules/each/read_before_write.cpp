#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "model/rules/rule.h"
#include "model/rules/trace_phrases.h"
#include "model/track/allocation_events.h"

namespace bufscope::rules {
namespace {

/// Ranges of bytes. A rectangle counts with the gaps between its rows.
class Written {
 public:
  void add(const Region& region) {
    std::uint64_t begin = region.offset;
    std::uint64_t end = region.end();
    auto next = startsByEnd_.lower_bound(begin);
    if (next != startsByEnd_.end() && next->second <= begin && next->first >= end) return;
    for (; next != startsByEnd_.end() && next->second <= end; next = startsByEnd_.erase(next)) {
      begin = std::min(begin, next->second);
      end = std::max(end, next->first);
    }
    startsByEnd_[end] = begin;
  }

  bool meets(const Region& region) const {
    const auto next = startsByEnd_.upper_bound(region.offset);
    return next != startsByEnd_.end() && next->second < region.end();
  }
  bool isEmpty() const { return startsByEnd_.empty(); }

 private:
  std::map<std::uint64_t, std::uint64_t> startsByEnd_;
};

class ReadBeforeWrite : public Rule {
 public:
  using Rule::Rule;

  void onCallBegin(const Process& process, const Call&) override { process_ = &process; }
  void onProcessEnd(const Process&) override { process_ = nullptr; }

  void onCreate(Object& object) override {
    if (object.type != ObjectType::Memory) return;
    const auto& memory = static_cast<const Memory&>(object);
    if (!memory.hasParent && !memory.hasFlag(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) &&
        memory.info.kind != BufferKind::Pipe &&
        (memory.needsMaps() || memory.info.grain == Grain::Device))
      written_[memory.info.id];
  }

  void onChange(Memory& memory) override {
    if (memory.info.destroyed == kOpenEnd) return;
    written_.erase(memory.info.id);
    spoilt_.erase(memory.info.id);
  }

  /// A write outside a map is another rule's finding.
  void onObservation(const Observation& seen) override {
    if (seen.fact.kind == wire::FactKind::HostAccess && seen.memory->root().isAllocation())
      written_.erase(seen.memory->root().info.id);
  }

  void onUndeclaredUse(const UndeclaredUse& use) override { written_.erase(use.memory->info.id); }

  /// A write counts from its enqueue, even a failed one: those are other rules' findings.
  void onEnqueue(const CommandPtr& command) override {
    anyReachesAll_ |= command->reachesAll.any();
    // It may be the host's side of a transfer, which names no object.
    if (command->action() == wire::Action::Transfer && process_ != nullptr)
      if (const Memory* side = process_->objects.liveAllocationAt(command->hostAddress))
        written_.erase(side->info.id);
    for (const Use& use : command->uses) {
      // A map for reading is a common way to get pinned memory to read into.
      if ((use.writes() && !updatesInPlace(*command, use)) ||
          command->action() == wire::Action::Map)
        noteWritten(use);
    }
  }

  void onAdmit(const CommandPtr& command) override {
    if (!spoilt_.empty()) passOn(*command);
    for (const Use& use : command->uses) {
      judge(*command, use);
      if (use.writes()) noteWritten(use);
    }
  }

  void onUnwrittenRead(const UnwrittenRead& read) override {
    if (isBlamed(read.launch->call)) return;
    const bool matters = read.fate != UnwrittenRead::Fate::Unknown;
    report({matters ? Severity::Warning : Severity::Note,
            read.launch->call,
            {read.memory.get()},
            Evidence::Measured},
           [&] { return explain(read); });
  }

 private:
  /// Set once something that a read has spoilt reaches the host.
  using Sequel = std::shared_ptr<bool>;

  void spoilResults(const Command& command, const Sequel& sequel) {
    constexpr std::size_t kMostSequels = 64;
    for (const Use& use : command.uses) {
      if (!use.writes()) continue;
      const Memory& root = use.memory->root();
      std::set<Sequel>& sequels = spoilt_[root.info.id];
      const bool showsAtOnce =
          root.hostAddress != 0 || root.isAllocation() || root.hasUnseenUsers();
      *sequel |= showsAtOnce || sequels.size() == kMostSequels;
      if (!*sequel) sequels.insert(sequel);
    }
  }

  void passOn(const Command& command) {
    const bool maps = command.action() == wire::Action::Map;
    for (const Use& use : command.uses) {
      const auto found = spoilt_.find(use.memory->root().info.id);
      if (found == spoilt_.end() || (!use.mayRead() && !maps)) continue;
      for (const Sequel& sequel : std::set(found->second)) {
        *sequel |= maps || command.hostAddress != 0;
        spoilResults(command, sequel);
      }
      std::erase_if(spoilt_[use.memory->root().info.id], [](const Sequel& each) { return *each; });
    }
  }

  /// Benchmarks and warm-up launches leave their inputs empty on purpose, and drop their results.
  void awaitSequel(const Command& command, const Use& use, bool untouched) {
    const auto sequel = std::make_shared<bool>(std::ranges::none_of(command.uses, &Use::writes));
    spoilResults(command, sequel);
    postpone(command.call, [this, launch = command.shared_from_this(), &use, untouched,
                            sequel](const EvidenceWait& waited) {
      if (launch->awaitsTrace || use.isProvenUnread) return use.isProvenUnread;
      if (!*sequel && sequel.use_count() > 1 && !waited.over) return false;
      report({*sequel ? Severity::Warning : Severity::Note, launch->call, {use.memory.get()}}, [&] {
        Explanation text = explain(*launch, use, untouched);
        if (!*sequel) text.message += " Nothing that it computes reaches the host.";
        return text;
      });
      return true;
    });
  }

  /// Its own write counts only once its read has been judged.
  static bool updatesInPlace(const Command& command, const Use& use) {
    return use.reads() && !command.refused;
  }

  void noteWritten(const Use& use) {
    const Memory& root = use.memory->root();
    const auto found = written_.find(root.info.id);
    if (found == written_.end()) return;
    if (use.region.bytes() >= root.info.bytes)
      written_.erase(found);
    else
      found->second.add(use.region);
  }

  void judge(const Command& command, const Use& use) {
    const Memory& root = use.memory->root();
    const auto found = use.mayRead() ? written_.find(root.info.id) : written_.end();
    if (found == written_.end() || root.hasUnseenUsers() ||
        (anyReachesAll_ && root.isAllocation()) || use.region.bytes() == 0 ||
        found->second.meets(use.region) || isBlamed(command.call))
      return;
    // That the host promises a kernel will not write it is no sign of a read.
    const bool isDeclaredInput =
        command.kernel && use.parameter < command.kernel->parameters.size() &&
        command.kernel->parameters[use.parameter].use == wire::ArgumentUse::Reads;
    if (!use.reads() && !use.code && !isDeclaredInput) return;
    if (use.reads() && use.code && !isDeclaredInput)
      awaitSequel(command, use, found->second.isEmpty());
    else
      postpone(command.call, [this, reader = command.shared_from_this(), &use,
                              untouched = found->second.isEmpty()](const EvidenceWait&) {
        if (reader->awaitsTrace || use.isProvenUnread) return use.isProvenUnread;
        report({use.reads() ? Severity::Warning : Severity::Note, reader->call, {use.memory.get()}},
               [&] { return explain(*reader, use, untouched); });
        return true;
      });
    if (use.reads()) found->second.add(use.region);
  }

  static Explanation explain(const Command& command, const Use& use, bool untouched) {
    const Memory& memory = *use.memory;
    Explanation text{
        .title =
            fmt::format("A command {} uninitialized memory", use.reads() ? "reads" : "may read"),
        .message = fmt::format(
            "{} {} {}{}, which nothing has written. The contents of a new buffer are undefined.",
            capitalised(named(command)), use.reads() ? "reads" : "may read",
            untouched ? "" : rangeText(memory, use.region) + " of ", named(memory)),
        .fix = memory.isAllocation()
                   ? "Write or fill it first."
                   : "Write or fill it first, or create it with CL_MEM_COPY_HOST_PTR.",
        .related = {
            {fmt::format("{} is created here, with no contents", named(memory)), memory.created}}};
    if (!use.reads() && !use.code) text.message += unknownCodeText(command, use);
    if (!use.reads())
      text.fix += fmt::format(" If the kernel does not use {}, pass a null buffer.",
                              parameterText(command, use));
    return text;
  }

  static Explanation explain(const UnwrittenRead& read) {
    using enum UnwrittenRead::Fate;
    const Memory& memory = *read.memory;
    Explanation text{
        .title = "A kernel reads uninitialized bytes",
        .message = fmt::format(
            "{} reads bytes of {} that nothing has written: {}. An example is {}, at {}. {}",
            capitalised(named(*read.launch)), named(memory), read.bytes,
            itemText(read.access, read.dimensions), kernelLineText(read.access),
            read.fate == ReachesHost     ? "Values computed from them reach the host."
            : read.fate == DecidesBranch ? "A condition in a kernel depends on them."
                                         : "Whether that reaches a result is not known."),
        .fix = "Write or fill those bytes first, or keep the kernel away from them.",
        .related = {
            {fmt::format("{} is created here, with no contents", named(memory)), memory.created}}};
    if (read.sequel.call != read.launch->call.call)
      text.related.push_back({read.fate == ReachesHost ? "the host gets the result here"
                                                       : "this command may pass the values on",
                              read.sequel});
    return text;
  }

  /// For each storage that is not yet written all over.
  std::unordered_map<BufferId, Written> written_;
  std::unordered_map<BufferId, std::set<Sequel>> spoilt_;
  const Process* process_ = nullptr;
  bool anyReachesAll_ = false;
};

}  // namespace

RuleKind read_before_write() {
  return {
      .id = "read-before-write",
      .severity = Severity::Warning,
      .summary = "A command reads a buffer, or a part of it, that nothing has written.",
      .explanation =
          "A buffer created without a host pointer has no defined contents. It is reported when a "
          "kernel or a transfer reads memory that is completely uninitialized. It is a note where "
          "the read depends on data, where the kernel's code is unknown and the argument is const, "
          "or where it is not const and nothing of the result reaches the host. Under --check "
          "kernels it is exact to the byte: it is also reported when a kernel reads an unwritten "
          "part, and that decides a branch or reaches the host. That is a note if it goes into a "
          "launch that was not simulated.",
      .lookAlikes =
          "A write through a map, a parent or a sub-buffer. A read that the launch's scalar "
          "arguments switch off. A kernel that writes its scratch buffer and then reads it. "
          "Padding that is only copied, or whose results the host never reads. Imported memory.",
      .fix = "Fill or write the buffer before its first use.",
      .drivers =
          "Memory fresh from the system is zero, so it works at first. Drivers that reuse freed "
          "buffers' memory hand out old data.",
      .spec = "Creating Buffer Objects",
      .needsKernelCode = true,
      .make = makeRule<ReadBeforeWrite>};
}

}  // namespace bufscope::rules
