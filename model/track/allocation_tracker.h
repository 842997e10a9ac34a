#pragma once

#include "model/track/command_tracker.h"
#include "model/track/object_tracker.h"

namespace bufscope {

/// Follows one process's memory that has an address and no handle: SVM and USM by their calls, and
/// managed memory as OpenMpTracker tells it.
class AllocationTracker {
 public:
  AllocationTracker(Process& process, ObjectTracker& objects, CommandTracker& commands,
                    Observers& observers)
      : process_(process), objects_(objects), commands_(commands), observers_(observers) {}

  /// After the other trackers have seen the call.
  void begin(Call& call);
  void end(Call& call, const wire::Record& outputs);

  /// Null if no memory can be there. The caller describes it, and then announces it.
  Memory* add(std::uint64_t address, std::uint64_t bytes, const Call& call, LocalPtr<Object> owner);
  /// A free takes effect at once, since the address may be reused before the call has returned.
  void beginFree(Memory& memory, Call& call);
  /// Undoes that if the call has failed.
  void endFree(Call& call);

 private:
  void allocate(const Call& call, const wire::Record& outputs);
  /// Null unless `pointer` is the start of a live one.
  Memory* allocationToFree(std::uint64_t pointer, const Call& call);
  void checkContext(const Memory& memory, const Object* context, const Call& call, bool frees);
  void checkCommand(const Call& call);
  void setExecInfo(const Call& call);

  Process& process_;
  ObjectTracker& objects_;
  CommandTracker& commands_;
  Observers& observers_;
};

}  // namespace bufscope
