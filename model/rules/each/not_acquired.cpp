#include <algorithm>
#include <unordered_map>

#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

using wire::Action;

class NotAcquired : public Rule {
 public:
  using Rule::Rule;

  void onEnqueue(const CommandPtr& command) override {
    if (command->refused) judge(command);  // Some drivers notice.
  }
  void onAdmit(const CommandPtr& command) override { judge(command); }

  void onChange(Memory& memory) override {
    if (memory.info.destroyed != kOpenEnd) states_.erase(memory.info.id);
  }

 private:
  struct State {
    CommandPtr acquire;
    Moment handedBack;
  };

  void judge(const CommandPtr& command) {
    const Action action = command->action();
    for (const Use& use : command->uses) {
      const Memory& root = use.memory->root();
      if (!root.needsAcquire || root.opaquelyTaken || (use.code && use.access == Access::None))
        continue;
      State& state = states_[root.info.id];
      if (action == Action::Acquire) {
        // After a second acquire the first still stands. One that failed is told as failed-call.
        if (!state.acquire || state.acquire->refused) state.acquire = command;
      } else if (action == Action::HandBack) {
        if (!command->refused) state = {nullptr, command->call};
      } else if (command->isComplete()) {
        continue;  // It was admitted late, and the state is no longer that of its time.
      } else if (!state.acquire || !(command->refused || state.acquire->refused ||
                                     precedes(*state.acquire, *command))) {
        report({Severity::Error, command->call, {use.memory.get()}},
               [&] { return explain(*command, root, state); });
      }
    }
  }

  Explanation explain(const Command& command, const Memory& memory, const State& state) const {
    Explanation text{
        .title = "Shared memory is used without being acquired",
        .message = fmt::format("{} uses {}, which belongs to another API",
                               capitalised(named(command)), named(memory)),
        .fix = "Enqueue the acquire before this command, and the release after it.",
        .related = {{fmt::format("{} is created here", named(memory)), memory.created}}};
    if (state.acquire) {
      text.message += ", and nothing makes it wait for the acquire.";
      text.fix = "Pass the acquire's event in this command's wait list.";
      text.related.push_back({"acquired here, but nothing orders the two", state.acquire->call});
    } else if (state.handedBack.call != CallId{}) {
      text.message += fmt::format(" again since the release at {}.", place(state.handedBack));
      text.related.push_back({"released to the other API here", state.handedBack});
    } else {
      text.message += " and has never been acquired.";
    }
    text.message += " The result is undefined.";
    return text;
  }

  std::unordered_map<BufferId, State> states_;
};

}  // namespace

RuleKind not_acquired() {
  return {
      .id = "not-acquired",
      .severity = Severity::Error,
      .summary = "A command uses GL, EGL or external memory outside its acquire and release.",
      .explanation =
          "OpenCL may use such memory only from an acquire command to the matching release "
          "command. Those are where the driver waits for the other API and maintains caches.",
      .lookAlikes =
          "Setting it as an argument. An acquire on another queue that is ordered before the "
          "command. Memory from clImportMemoryARM, which has no acquire.",
      .fix = "Put the acquire and the release around the commands that use it.",
      .drivers =
          "It can pass where both APIs share coherent memory. Elsewhere the command sees an old or "
          "half-drawn frame, and EGL drivers may fail it.",
      .spec = "Acquiring and Releasing External Memory Objects",
      .make = makeRule<NotAcquired>};
}

}  // namespace bufscope::rules
