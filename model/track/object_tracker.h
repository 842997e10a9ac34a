#pragma once

#include "model/track/observer.h"
#include "model/track/process.h"

namespace bufscope {

/// Follows one process's objects: creation, reference counts, names and kernel arguments.
class ObjectTracker {
 public:
  /// Ids run on from one process to the next.
  struct Counters {
    std::uint32_t buffers = 0;
    std::uint32_t queues = 0;
  };

  ObjectTracker(Process& process, Observers& observers, StackCatalog& stacks, Counters& counters)
      : process_(process), observers_(observers), stacks_(stacks), counters_(counters) {}

  /// A release takes effect here, since its address may be reused before the call has returned.
  void begin(const Call& call);
  void end(const Call& call, const wire::Record& outputs);

  Event& createEvent(std::uint64_t handle, const Call& call, LocalPtr<Object> owner);
  void name(const wire::Record& record);
  void destroyed(const wire::Record& record, Time time);
  void markDestroyed(Memory& memory, Time time);
  /// Gives an adopted object its id, now that a call has shown it to be real.
  void announce(Object& object);

  /// A command or another object begins, or ceases, to keep `object` alive.
  static void addDependent(Object& object);
  static void dropDependent(Object& object);

  void noteUse(Object& object, const Call& call, const Kernel::Argument* argument = nullptr);
  void retain(Object& object, const Call& call);
  void release(Object& object, const Call& call);
  Object& create(ObjectType type, std::uint64_t handle, const Call& call, LocalPtr<Object> owner);

 private:
  void nameBySource(Memory& memory);
  /// A second member or object of a class changes what the first is best called.
  void renameObjects();
  void useKernelArguments(const Call& call);
  void beginOpaque(const Call& call);

  Object* argumentObject(const Kernel& kernel, const Call& call);
  void setArgument(const Call& call, const wire::Record& outputs);
  void createFrom(const Call& call, const wire::Record& outputs);
  LocalPtr<Object> ownerFor(const Call& call, const wire::Record& outputs);
  void describeQueue(Queue& queue, const Call& call);

  Process& process_;
  Observers& observers_;
  StackCatalog& stacks_;
  Counters& counters_;
  std::uint64_t namesVersion_ = 0;
};

}  // namespace bufscope
