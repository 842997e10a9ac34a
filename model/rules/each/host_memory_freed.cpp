#include <algorithm>
#include <unordered_map>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

using wire::Action;
using wire::HowFreed;

class HostMemoryFreed : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused || !command->contentsChecked) return;
    for (const Use& use : command->uses) {
      const Memory& root = use.memory->root();
      if (root.hostAddress == 0 && root.info.kind != BufferKind::Import) continue;
      if (const auto freed = freed_.find(root.info.id); freed != freed_.end())
        blame(freed->second, *command, false);
      if (!command->isComplete()) users_[root.info.id][command->call.call] = command;
    }
  }

  void onComplete(const Command& command) override {
    for (const Use& use : command.uses) {
      const auto users = users_.find(use.memory->root().info.id);
      if (users == users_.end()) continue;
      users->second.erase(command.call.call);
      if (users->second.empty()) users_.erase(users);
    }
  }

  void onCreate(Object& object) override {
    if (object.type != ObjectType::Memory) return;
    auto& buffer = static_cast<Memory&>(object);
    if (!buffer.hasParent || !buffer.root().isAllocation()) return;
    auto& buffers = overSvm_[buffer.root().info.id];
    std::erase_if(buffers, [](const MemoryPtr& each) { return !each->isHeld(); });
    buffers.push_back(buffer.shared());
  }

  void onRelease(Object& object, const Moment& free) override {
    const Memory* allocation = overSvm_.empty() ? nullptr : asAllocation(object);
    if (allocation == nullptr) return;
    const auto buffers = overSvm_.extract(allocation->info.id);
    if (!buffers || wire::infoOf(free.api).action != Action::Free || isBlamed(free)) return;
    const auto held = std::ranges::find_if(buffers.mapped(), &Object::isHeld);
    if (held == buffers.mapped().end()) return;
    postpone(free, [this, buffer = *held, free](const EvidenceWait& waited) {
      if (buffer->root().usedAfterRelease) return true;  // That use has a finding of its own.
      if (buffer->isHeld() && !waited.over) return false;
      report({Severity::Error, free, {&buffer->root(), buffer.get()}},
             [&] { return explainSvm(*buffer, free); });
      return true;
    });
  }

  void onChange(Memory& memory) override {
    if (memory.info.destroyed != kOpenEnd) freed_.erase(memory.info.id);
  }

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::Freed) return;
    if (seen.command) return blame(seen, *seen.command, true);
    freed_[seen.memory->info.id] = seen;
    const auto users = users_.find(seen.memory->info.id);
    if (users == users_.end() || users->second.empty()) return;
    const auto works = [](const auto& user) {
      return user.second->action() != Action::Map && user.second->action() != Action::Unmap;
    };
    const auto worker = std::find_if(users->second.rbegin(), users->second.rend(), works);
    blame(seen, *(worker != users->second.rend() ? worker : users->second.rbegin())->second, true);
  }

 private:
  void blame(const Observation& seen, const Command& command, bool inFlight) {
    // No known driver copies anything for it, though any may.
    const bool harmless =
        inFlight && command.action() == Action::Unmap && command.flags == CL_MAP_READ;
    Occurrence occurrence{.severity = harmless ? Severity::Warning : Severity::Error,
                          .at = command.call,
                          .evidence = seen.caught ? Evidence::Observed : Evidence::Measured};
    if (seen.memory) occurrence.buffers = {seen.memory.get()};
    if (!seen.command)
      occurrence.cause = seen.caught ? seen.caught->stack : seen.memory->created.stack;
    report(occurrence, [&] { return explain(seen, command, inFlight); });
  }

  std::string fate(const Observation& seen) const {
    const std::string where = seen.caught ? " at " + place(*seen.caught) : "";
    switch (static_cast<HowFreed>(seen.fact.other)) {
      case HowFreed::Free:
        return "is freed" + where;
      case HowFreed::Realloc:
        return "is freed by realloc" + where;
      case HowFreed::Munmap:
        return "is unmapped" + where;
      case HowFreed::FrameLeft:
        return "is a local variable of a function that returns";
      default:
        return "becomes unreadable";
    }
  }

  Explanation explain(const Observation& seen, const Command& command, bool inFlight) const {
    const std::string what = seen.command
                                 ? fmt::format("The host memory of {}", named(command))
                                 : fmt::format("The host memory of {}", named(*seen.memory));
    Explanation text{
        .title = "Host memory is freed while the device may still use it",
        .message = seen.command ? fmt::format("{} {} before anything has waited for that transfer.",
                                              what, fate(seen))
                   : inFlight
                       ? fmt::format("{} {} before anything has waited for {}, which uses it.",
                                     what, fate(seen), named(command))
                       : fmt::format("{} {}, and {} uses the buffer afterwards. The buffer uses "
                                     "that memory directly, and not a copy.",
                                     what, fate(seen), named(command)),
        .fix = seen.command
                   ? "Wait for the transfer's event before the memory is freed, or pass CL_TRUE."
               : inFlight ? "Wait for the buffer's commands before the memory is freed, or free it "
                            "in a callback set with clSetMemObjectDestructorCallback."
                          : "Keep the memory until the buffer is released and its commands are "
                            "complete, or create the buffer with CL_MEM_COPY_HOST_PTR."};
    if (!seen.command)
      text.related.push_back(
          {fmt::format("{} is created with this host pointer here", named(*seen.memory)),
           seen.memory->created});
    if (seen.caught) text.related.push_back({"the memory is freed here", *seen.caught});
    return text;
  }

  static Explanation explainSvm(const Memory& buffer, const Moment& free) {
    return {.title = "SVM is freed while a buffer still uses it as host memory",
            .message = fmt::format("{} frees {} while the program still holds {}, which uses that "
                                   "memory. The buffer must be released first.",
                                   free.function(), named(buffer.root()), named(buffer)),
            .fix = "Release the buffer before this line.",
            .related = {{"allocated here", buffer.root().created},
                        {"the buffer is created with this pointer here", buffer.created}}};
  }

  /// By storage.
  std::unordered_map<BufferId, std::vector<MemoryPtr>> overSvm_;
  std::unordered_map<BufferId, std::map<CallId, CommandPtr>> users_;
  std::unordered_map<BufferId, Observation> freed_;
};

}  // namespace

RuleKind host_memory_freed() {
  return {.id = "host-memory-freed",
          .severity = Severity::Error,
          .summary =
              "Host memory is freed, is unmapped or goes out of scope while the device may use it.",
          .explanation =
              "A CL_MEM_USE_HOST_PTR buffer or an import uses the program's memory, and a "
              "non-blocking transfer uses it until it is complete. A queued unmap is a use too; it "
              "is a warning if that unmap, of a map for reading, is all that is left. A buffer "
              "whose host pointer is SVM must be released before the SVM is freed. Memory that "
              "returns to the program's own pool is not seen.",
          .lookAlikes =
              "Freeing once the commands are complete, if none follows. Freeing in the buffer's "
              "destructor callback or the transfer's event callback. The source of "
              "CL_MEM_COPY_HOST_PTR.",
          .fix = "Wait for the commands first, or free the memory in a destructor callback.",
          .drivers =
              "Freed memory keeps its bytes for a while, so it often works. Drivers that copy the "
              "host memory at the first kernel (Mali, NVIDIA) read whatever is there by then.",
          .spec = "Retaining and Releasing Memory Objects",
          .precedence = Precedence::First,
          .make = makeRule<HostMemoryFreed>};
}

}  // namespace bufscope::rules
