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
    for (const auto& [key, frame] : frames_)
      if (isHostSideIn(*command, frame)) return blameHostSide(*command, frame, false);
    bool mayBeShared = command->hostEnd != 0 && !command->blocking;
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

  void onCameraFrame(const CameraFrame& frame) override {
    const std::pair key(frame.process, frame.id);
    if (frame.addresses.bytes() == 0) {
      frames_.erase(key);
      return;
    }
    if (std::exchange(forgotAny_, false)) omit(Omission::ManyFrames);
    frames_[key] = frame;
    std::erase_if(inFlight_, [&](const auto& entry) {
      const CommandPtr command = entry.second.lock();
      if (!command || command->isComplete()) return true;
      if (!isHostSideIn(*command, frame)) return false;
      blameHostSide(*command, frame, true);
      return true;
    });
  }

  void onCreate(Object& object) override {
    if (frames_.empty() || object.type != ObjectType::Memory) return;
    const auto& memory = static_cast<const Memory&>(object);
    for (const auto& [key, frame] : frames_) {
      if (frame.process != memory.info.process || memory.copiedFrom == 0 ||
          !overlap({memory.copiedFrom, memory.image ? 1 : memory.info.bytes}, frame.addresses))
        continue;
      return report({Severity::Warning, memory.created, {&memory}}, [&, &found = frame] {
        return explainUse("A buffer is filled from memory that the camera owns",
                          fmt::format("{} copies", memory.created.function()), found.index,
                          found.queued);
      });
    }
  }

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::QueuedFrameTouched || !seen.caught || !seen.camera)
      return;
    report({Severity::Warning, *seen.caught}, [&, &frame = *seen.camera] {
      return explainUse(
          "The host uses memory that the camera owns",
          fmt::format("{} {}", seen.fact.has(wire::kBySystemCall) ? "A system call" : "The host",
                      seen.stores() ? "writes" : "reads"),
          frame.index, frame.queued);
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

  static bool isHostSideIn(const Command& command, const CameraFrame& frame) {
    return command.call.process == frame.process && command.hostFirst < frame.addresses.end() &&
           frame.addresses.offset < command.hostEnd;
  }

  /// `use` is such as "The host reads".
  static Explanation explainUse(std::string title, const std::string& use, std::uint64_t index,
                                const Moment& queued) {
    Explanation text{
        .title = std::move(title),
        .message = fmt::format("{} the memory of V4L2 buffer {} while that is queued, before "
                               "VIDIOC_DQBUF has given it back. The camera may write the next "
                               "frame there at any time.",
                               use, index),
        .fix =
            "Use only the buffer that VIDIOC_DQBUF gave, and queue it again once you are done "
            "with it."};
    if (queued.stack != StackId{}) text.related.push_back({"queued to the camera here", queued});
    return text;
  }

  void blameHostSide(const Command& command, const CameraFrame& frame, bool queuedLater) {
    if (command.uses.empty()) return;
    const Use& use = command.uses.front();
    if (findings().isBlamedOn(command.call.call, *use.memory)) return;
    report({Severity::Warning, command.call, {use.memory.get()}}, [&] {
      const std::string what =
          fmt::format("{} {}", named(command), use.writes() ? "reads" : "writes");
      Explanation text = explainUse("A transfer uses memory that the camera owns", what,
                                    frame.index, frame.queued);
      if (!queuedLater) return text;
      text.message = fmt::format(
          "{} the memory of V4L2 buffer {}, and is not known to be complete when that is queued. "
          "The camera may write the next frame there at any time.",
          what, frame.index);
      text.fix =
          fmt::format("Wait for {} before VIDIOC_QBUF, or make it blocking.", named(command));
      return text;
    });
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
  std::map<std::pair<ProcessId, std::uint64_t>, CameraFrame> frames_;
  std::map<CallId, WeakLocalPtr<Command>> inFlight_;
  bool forgotAny_ = false;
};

}  // namespace

RuleKind used_while_camera_owns() {
  return {
      .id = "used-while-camera-owns",
      .severity = Severity::Warning,
      .summary = "A command or the host uses memory that is queued to a V4L2 capture device.",
      .explanation =
          "From VIDIOC_QBUF until VIDIOC_DQBUF or VIDIOC_STREAMOFF the memory belongs to the "
          "device. A command uses it from its enqueue until the program knows that it is complete, "
          "so queueing a frame right after the launch is the same mistake. The host's side of a "
          "transfer counts too. The CPU's own loads and stores are found by --check access.",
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
