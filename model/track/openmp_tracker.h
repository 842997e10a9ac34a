#pragma once

#include <deque>
#include <map>
#include <set>

#include "model/track/allocation_events.h"
#include "model/track/allocation_tracker.h"

namespace bufscope {

/// Follows one process's OpenMP managed memory, and which devices HSA lets at it.
class OpenMpTracker {
 public:
  OpenMpTracker(Process& process, ObjectTracker& objects, AllocationTracker& allocations,
                Observers& observers)
      : process_(process), objects_(objects), allocations_(allocations), observers_(observers) {}

  // For calls with wire::Action::Offload.
  void begin(Call& call);
  /// `outer` is the call that it was made in, or null.
  void end(Call& call, const wire::Record& outputs, const Call* outer);

  /// Managed memory on HSA was made, and its tool interface told nothing of that. Says so once.
  bool missedHsa() { return std::exchange(missedHsa_, false); }

 private:
  /// What HSA has been told of a range.
  struct Setting {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t attribute;
    std::uint64_t value;
  };
  struct Reach {
    /// False unless `devices` are sure to be the only ones.
    bool isLimited = false;
    std::set<std::uint64_t> devices;
  };
  /// Past this many the oldest are forgotten, and no device is blamed any more.
  static constexpr std::size_t kMaxSettings = 1024;

  void allocate(const Call& call, const wire::Record& outputs);
  Memory* freedAt(std::uint64_t address) const;
  void beginFree(Call& call);
  void addSettings(const Call& call, const Call* outer);
  /// Also brings its grain and its `reachedBy` up to date.
  Reach review(Memory& memory);
  Offload offloadOf(const Call& call) const;

  Process& process_;
  ObjectTracker& objects_;
  AllocationTracker& allocations_;
  Observers& observers_;
  std::map<std::uint64_t, MemoryPtr> live_;  ///< By address.
  std::deque<Setting> settings_;
  std::map<std::uint64_t, std::uint64_t> deviceOfAgent_;
  bool openByDefault_ = false;
  bool forgotSettings_ = false;
  bool missedHsa_ = false;
};

}  // namespace bufscope
