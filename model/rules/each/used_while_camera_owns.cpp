#include <algorithm>
#include <map>

#include "model/rules/rule.h"
#include "model/track/device_events.h"

namespace bufscope::rules {
namespace {

class UsedWhileCameraOwns : public Rule {
 public:
  using Rule::Rule;

  void onAdmit(const CommandPtr& command) override {
    // One that was admitted late may have ended before the camera got the memory.
    if (command->isComplete()) return;
    bool mayBeShared = false;
    for (const Use& use : command->uses) {
      const Memory& root = use.memory->root();
      mayBeShared |= use.access != Access::None &&
                     (root.hostAddress != 0 || root.exposed || use.memory->info.maps > 0);
      for (auto [each, last] = holds_.equal_range(root.info.id); each != last; ++each)
        if (collides(*command, use, each->second)) return blame(*command, use, each->second, false);
    }
    if (!mayBeShared) return;
    inFlight_[command->call.call] = command;
    if (inFlight_.size() <= kMostInFlight) return;
    forgotAny_ = true;
    inFlight_.erase(inFlight_.begin());
  }

  void onComplete(const Command& command) override { inFlight_.erase(command.call.call); }

  void onCameraHold(const CameraHold& hold) override {
    if (hold.isOver()) {
      std::erase_if(holds_,
                    [&](const auto& each) { return each.second.queued.call == hold.queued.call; });
      return;
    }
    if (std::exchange(forgotAny_, false)) omit(Omission::ManyFrames);
    holds_.emplace(hold.memory->info.id, hold);
    std::erase_if(inFlight_, [&](const auto& entry) {
      const CommandPtr command = entry.second.lock();
      if (!command || command->isComplete()) return true;
      const auto use = std::ranges::find_if(
          command->uses, [&](const Use& each) { return collides(*command, each, hold); });
      if (use == command->uses.end()) return false;
      blame(*command, *use, hold, true);
      return true;
    });
  }

  void onProcessEnd(const Process& process) override {
    std::erase_if(holds_, [&](const auto& each) {
      return each.second.memory->info.process == process.info.id;
    });
  }

 private:
  static constexpr std::size_t kMostInFlight = 4096;

  static bool collides(const Command& command, const Use& use, const CameraHold& hold) {
    if (use.access == Access::None || &use.memory->root() != hold.memory.get() ||
        !overlap(use.region, hold.region))
      return false;
    if (!command.isKernels(use)) return true;
    // A kernel that is given a ring of frames may keep to the one that it is told of.
    const std::uint64_t shared = std::min(use.region.end(), hold.region.end()) -
                                 std::max(use.region.offset, hold.region.offset);
    return shared > use.region.bytes() / 2;
  }

  void blame(const Command& command, const Use& use, const CameraHold& hold, bool queuedLater) {
    if (findings().isBlamedOn(command.call.call, *use.memory)) return;
    report({Severity::Warning, command.call, {use.memory.get()}},
           [&] { return explain(command, use, hold, queuedLater); });
  }

  static Explanation explain(const Command& command, const Use& use, const CameraHold& hold,
                             bool queuedLater) {
    Explanation text{
        .title = "A command uses memory that the camera owns",
        .message = fmt::format(
            "{} {} {}{} V4L2 buffer {}{}. The camera may write the next frame there at any time.",
            capitalised(named(command)), verbOf(command, use), named(*use.memory),
            queuedLater ? ", and is not known to be complete when that memory is queued as"
                        : " while that memory is queued as",
            hold.index, queuedLater ? "" : ", before VIDIOC_DQBUF has given it back"),
        .fix = queuedLater
                   ? fmt::format("Wait for {} before VIDIOC_QBUF.", named(command))
                   : "Use only the buffer that VIDIOC_DQBUF gave, and queue it again once the "
                     "commands on it are complete.",
        .related = {
            {fmt::format("{} is created here", named(*hold.memory)), hold.memory->created}}};
    if (hold.queued.stack != StackId{})
      text.related.push_back({"queued to the camera here", hold.queued});
    return text;
  }

  std::multimap<BufferId, CameraHold> holds_;
  std::map<CallId, std::weak_ptr<Command>> inFlight_;
  bool forgotAny_ = false;
};

}  // namespace

RuleKind used_while_camera_owns() {
  return {
      .id = "used-while-camera-owns",
      .severity = Severity::Warning,
      .summary = "A command uses memory that is queued to a V4L2 capture device.",
      .explanation =
          "From VIDIOC_QBUF until VIDIOC_DQBUF or VIDIOC_STREAMOFF the memory is the device's. A "
          "command uses it from its enqueue until the program knows that it is complete, so "
          "queueing a frame right after the launch is the same mistake.",
      .lookAlikes =
          "Importing a queued frame, or setting it as an argument. A command that a user event "
          "holds back until the frame is dequeued. A kernel on a buffer that holds several frames, "
          "of which others are queued. Memory that is queued for output, as to an encoder.",
      .fix = "Dequeue the frame, enqueue the commands, wait for them, and then queue it again.",
      .drivers =
          "It works while the camera has other buffers to fill first. Under load, a command sees "
          "parts of two frames.",
      .spec = "None: this is V4L2's rule, under VIDIOC_QBUF and VIDIOC_DQBUF",
      .precedence = Precedence::Last,
      .make = makeRule<UsedWhileCameraOwns>};
}

}  // namespace bufscope::rules
