#pragma once

#include "model/replay/job.h"
#include "model/simulator/oclgrind.h"
#include "model/simulator/programs.h"
#include "model/simulator/shadow.h"

namespace bufscope::simulator {

/// Takes in each load and store of one launch, and makes its trace.
class Watcher {
 public:
  struct Access {
    const oclgrind::Memory& space;
    std::size_t address = 0;
    std::size_t size = 0;
    bool isAtomic = false;
    const std::uint8_t* data = nullptr;  ///< What a plain store is about to write.
  };

  /// `addresses` has each memory's place in Oclgrind.
  Watcher(const LoadedKernel& kernel, const ReplayJob& job,
          const std::vector<std::size_t>& addresses, const std::vector<UndefinedBytes>& undefined);

  void beginGroup(const oclgrind::WorkGroup& group);
  void beginTurn(oclgrind::WorkItem& item);
  /// Runs one instruction of that work-item.
  void step();
  /// Lets the group go on, which also makes its asynchronous copies.
  void passBarrier(oclgrind::WorkGroup& group);

  // Oclgrind calls these from within the two above.
  void load(const Access& access);
  void store(const Access& access);
  /// Whether a load has just missed, and left its result as it was.
  bool hasMissed() const { return hasMissed_; }
  /// Barriers do not order what they should.
  void noteDivergence() { judgesRaces_ = false; }

  std::uint64_t room() const { return room_; }
  bool hasOverruns() const { return !overruns_.empty(); }
  /// Throws std::runtime_error if the simulation has not been true to the device.
  void describe(LaunchTrace& trace) const;

 private:
  /// Where an access leads.
  struct Spot {
    std::size_t base = 0;
    std::int64_t offset = 0;
    bool isInside = false;
    std::optional<std::uint32_t> memory;
    Shadow* shadow = nullptr;  ///< Null unless it is inside a memory, or local memory.
    std::uint64_t inShadow = 0;
    bool mayRace = false;
  };

  Spot locate(const Access& access);
  AccessTarget targetOf(const Access& access, const Spot& spot) const;
  ItemAccess here(bool writes) const;
  void addOverrun(const Access& access, const Spot& spot, bool writes);
  bool isPixelOutside(const Access& access);
  void addRace(const Access& access, const Spot& spot, const RaceFinder::Rival& rival,
               std::size_t byte);
  void describeUse(std::uint32_t set, LaunchTrace& trace) const;

  const LoadedKernel& kernel_;
  const ReplayJob& job_;
  const std::vector<UndefinedBytes>& undefined_;
  llvm::PostDominatorTree joins_;
  llvm::DenseMap<std::size_t, std::uint32_t> memoryAt_;
  std::uint64_t room_ = 0;
  std::vector<Shadow> allocations_;
  std::vector<bool> isWritable_;
  std::map<std::size_t, Shadow> locals_;

  const oclgrind::WorkGroup* group_ = nullptr;
  std::vector<ItemLabels> items_;
  oclgrind::WorkItem* item_ = nullptr;
  ItemLabels* labels_ = nullptr;
  const llvm::Instruction* instruction_ = nullptr;
  bool isGroupsOwn_ = false;
  Labels loaded_;
  bool hasMissed_ = false;

  RaceFinder order_;
  bool judgesRaces_ = true;
  bool hasLocalRace_ = false;
  bool hasWrapped_ = false;
  std::vector<std::pair<std::pair<const llvm::Instruction*, std::size_t>, Overrun>> overruns_;
  std::vector<ItemRace> races_;
  std::map<std::uint32_t, ItemAccess> firstLoads_;  ///< By set.
  Label loadedSets_ = 0;
  Label decidingSets_ = 0;
};

}  // namespace bufscope::simulator
