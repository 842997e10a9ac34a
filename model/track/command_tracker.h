#pragma once

#include <map>

#include "model/track/object_tracker.h"

namespace bufscope {

/// Follows one process's commands: their order, what the host has waited for, maps and device
/// times.
class CommandTracker {
 public:
  CommandTracker(Process& process, ObjectTracker& objects, Observers& observers);

  /// Before each record. An enqueue that another thread overtakes gets its place in the queue here;
  /// any other gets it on its return, and so none at all if it fails.
  void advance(Time time, bool endsLastCall);

  void begin(Call& call);
  void end(Call& call, const wire::Record& outputs);
  /// The call was in progress when the process ended. It may be the one that killed it.
  void abandon(Call& call);
  void beginCallback(Call& callback);
  static void endCallback(Call& callback);
  void addTimes(const wire::Record& record);
  /// The driver has waited for every command on it.
  void completeUsesOf(const Object& memory);
  /// Draws what is still undrawn. Observers hear nothing of the process after this.
  void close();

 private:
  void beginEnqueue(Call& call);
  void endEnqueue(Call& call, const wire::Record& outputs);
  void place(const CommandPtr& command);
  /// Gives the mapping that the command closes, if any, for the caller to keep while observers
  /// look.
  MappingPtr accept(const CommandPtr& command);
  void openMapping(const CommandPtr& command, std::uint64_t pointer);
  MappingPtr closeMapping(const CommandPtr& command);
  void setUserEvent(const Call& call);
  void endWait(const Call& call, bool returned);
  void endOpaque(const Call& call);
  void finishEverything(const Call& call);
  void flush(Queue& queue, const Moment& moment);
  void draw(Command& command, std::optional<Interval> measured);
  void completed(Command& command);
  CommandPtr commandOf(std::uint64_t event) const;

  Process& process_;
  ObjectTracker& objects_;
  Observers& observers_;
  Order order_;
  std::uint64_t sequence_ = 0;
  Time now_ = 0;
  bool closing_ = false;
  CommandPtr unplaced_;
  /// Those with commands that are not known complete.
  std::map<QueueId, LocalPtr<Queue>> busyQueues_;
  /// An open map holds its own object, which close() must undo even if the handle has been reused.
  absl::flat_hash_map<const Memory*, WeakLocalPtr<Memory>> mapped_;
  absl::flat_hash_map<std::uint64_t, CommandPtr> awaitingTimes_;
  /// Those on events and on the destruction of memory objects, which both tell of completion.
  absl::flat_hash_map<std::uint64_t, LocalPtr<Object>> callbacks_;
  absl::flat_hash_map<std::uint64_t, CommandPtr> freeCallbacks_;
};

}  // namespace bufscope
