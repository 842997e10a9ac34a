#include "model/simulator/watcher.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include <bit>

#include "model/compiler/builtins.h"

namespace bufscope::simulator {
namespace {

using oclgrind::AddrSpaceLocal;
using oclgrind::AddrSpacePrivate;

/// Work-items that look at what an atomic gives may have locks or tickets of their own.
bool maySynchronise(const llvm::Function& kernel) {
  return llvm::any_of(llvm::instructions(kernel), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call != nullptr && builtinNameOf(*call).starts_with("atom") && !call->use_empty();
  });
}

/// Clang puts a kernel's name in front of those of its variables, and LLVM numbers its copies.
std::string sourceNameOf(const llvm::Value& value) {
  const auto [first, rest] = value.getName().split('.');
  const bool isQualified = llvm::isa<llvm::GlobalVariable>(value) && !rest.empty();
  return (isQualified ? rest.split('.').first : first).str();
}

}  // namespace

Watcher::Watcher(const LoadedKernel& kernel, const ReplayJob& job,
                 const std::vector<std::size_t>& addresses,
                 const std::vector<UndefinedBytes>& undefined)
    : kernel_(kernel),
      job_(job),
      undefined_(undefined),
      joins_(const_cast<llvm::Function&>(*kernel.kernel->getFunction())),
      isWritable_(job.allocations.size()),
      judgesRaces_(!maySynchronise(*kernel.kernel->getFunction())) {
  for (const ReplayJob::Allocation& allocation : job.allocations)
    allocations_.emplace_back(allocation.size, room_);
  for (std::uint32_t memory = 0; memory < addresses.size(); ++memory) {
    memoryAt_[addresses[memory]] = memory;
    if (!job.launch.memories[memory].isDeclaredInput)
      isWritable_[job.places[memory].allocation] = true;
  }
  for (std::size_t set = 0; set < undefined.size(); ++set) {
    const ReplayJob::Place& place = job.places[undefined[set].memory];
    allocations_[place.allocation].addUndefined(undefined[set], place.offset, Label{1} << set);
  }
}

void Watcher::beginGroup(const oclgrind::WorkGroup& group) {
  group_ = &group;
  const oclgrind::Size3 size = group.getGroupSize();
  items_.clear();
  items_.resize(size.x * size.y * size.z);
  for (auto& [address, shadow] : locals_) shadow.forgetLabels();
  order_.beginGroup();
}

void Watcher::beginTurn(oclgrind::WorkItem& item) {
  const oclgrind::Size3 size = group_->getGroupSize();
  const oclgrind::Size3 local = item.getLocalID();
  const oclgrind::Size3 global = item.getGlobalID();
  item_ = &item;
  labels_ = &items_[local.x + (local.y + local.z * size.y) * size.x];
  order_.beginTurn({static_cast<std::uint32_t>(global.x), static_cast<std::uint32_t>(global.y),
                    static_cast<std::uint32_t>(global.z)});
  room_ += sizeof(RaceFinder::Item);
}

void Watcher::step() {
  instruction_ = item_->getCurrentInstruction();
  loaded_.clear();
  hasMissed_ = false;
  item_->step();
  if (!labels_->isClean() || unionOf(loaded_) != 0)
    decidingSets_ |= labels_->follow(*item_, *instruction_, loaded_, joins_);
}

void Watcher::passBarrier(oclgrind::WorkGroup& group) {
  instruction_ = group.getCurrentBarrier();
  isGroupsOwn_ = true;
  loaded_.clear();
  group.clearBarrier();
  isGroupsOwn_ = false;
  order_.passBarrier();
}

Watcher::Spot Watcher::locate(const Access& access) {
  // An object's number is in the high bits, and an access before its start borrows from those.
  const std::size_t span = access.space.extractOffset(SIZE_MAX) + 1;
  Spot spot{.base = (access.address + span / 2) / span * span};
  spot.offset = static_cast<std::int64_t>(access.address - spot.base);
  spot.isInside = access.space.isAddressValid(access.address, access.size);
  const unsigned space = access.space.getAddressSpace();
  if (space == AddrSpacePrivate) return spot;
  if (space == AddrSpaceLocal) {
    if (!spot.isInside) return spot;
    spot.shadow = &locals_.try_emplace(spot.base, access.space.getBuffer(spot.base)->size, room_)
                       .first->second;
    spot.inShadow = spot.offset;
    spot.mayRace = true;
  } else if (const auto found = memoryAt_.find(spot.base); found != memoryAt_.end()) {
    spot.memory = found->second;
    if (!spot.isInside) return spot;
    const ReplayJob::Place& place = job_.places[found->second];
    spot.shadow = &allocations_[place.allocation];
    spot.inShadow = place.offset + spot.offset;
    spot.mayRace = isWritable_[place.allocation];
  }
  spot.mayRace &= !access.isAtomic && !isGroupsOwn_;
  return spot;
}

AccessTarget Watcher::targetOf(const Access& access, const Spot& spot) const {
  using enum AccessTarget::Kind;
  if (!access.space.isAddressValid(spot.base, 0)) return {spot.base == 0 ? Null : Nowhere};
  const std::uint64_t size = access.space.getBuffer(spot.base)->size;
  if (spot.memory) return {Memory, *spot.memory, "", size};
  const unsigned space = access.space.getAddressSpace();
  if (space == AddrSpacePrivate) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(instruction_);
    const llvm::Value* object = pointer != nullptr ? llvm::getUnderlyingObject(pointer) : nullptr;
    const bool isNamed = object != nullptr && llvm::isa<llvm::AllocaInst, llvm::Argument>(object);
    return {Private, 0, isNamed ? sourceNameOf(*object) : "", size};
  }
  const bool isLocal = space == AddrSpaceLocal;
  for (const auto& [value, given] :
       llvm::make_range(kernel_.kernel->values_begin(), kernel_.kernel->values_end())) {
    const llvm::Type* type = value->getType();
    if (!type->isPointerTy() || type->getPointerAddressSpace() == AddrSpacePrivate ||
        (type->getPointerAddressSpace() == AddrSpaceLocal) != isLocal)
      continue;
    if ((isLocal ? group_->getLocalMemoryAddress(value) : given.getPointer()) == spot.base)
      return {isLocal ? Local : Constant, 0, sourceNameOf(*value), size};
  }
  return {Nowhere};
}

ItemAccess Watcher::here(bool writes) const {
  ItemAccess access = kernel_.placeOf(*instruction_);
  const oclgrind::Size3 item = item_->getGlobalID();
  access.item = {item.x, item.y, item.z};
  access.writes = writes;
  return access;
}

void Watcher::addOverrun(const Access& access, const Spot& spot, bool writes) {
  constexpr std::size_t kMostOverruns = 32;
  if ((labels_->contextOf(*instruction_) & kOutside) != 0) return;
  hasWrapped_ |= kernel_.has32BitAddresses &&
                 spot.offset != static_cast<std::int32_t>(spot.offset) &&
                 access.space.isAddressValid(spot.base + static_cast<std::uint32_t>(spot.offset));
  const std::pair key(instruction_, spot.base);
  auto known = llvm::find_if(overruns_, [&](const auto& each) { return each.first == key; });
  if (known == overruns_.end()) {
    if (overruns_.size() == kMostOverruns) return;
    known = overruns_.insert(
        known, {key, Overrun{here(writes), targetOf(access, spot), spot.offset, access.size}});
  }
  Overrun& overrun = known->second;
  ++overrun.count;
  const Overrun other{
      .target = {.size = overrun.target.size}, .offset = spot.offset, .size = access.size};
  if (access.size == 0 || other.distance() <= overrun.distance()) return;
  const oclgrind::Size3 item = item_->getGlobalID();
  overrun.access.item = {item.x, item.y, item.z};
  overrun.offset = spot.offset;
  overrun.size = access.size;
}

/// A pixel beyond the end of its row would land in the next.
bool Watcher::isPixelOutside(const Access& access) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(instruction_);
  if (call == nullptr || !builtinNameOf(*call).starts_with("write_image")) return false;
  const std::size_t base =
      reinterpret_cast<const oclgrind::Image*>(item_->getOperand(call->getOperand(0)).getPointer())
          ->address;
  const std::uint32_t memory = memoryAt_.lookup(base);
  const oclgrind::TypedValue place = item_->getOperand(call->getOperand(1));
  std::array<std::int64_t, 3> pixel{};
  bool isOutside = false;
  for (unsigned axis = 0; axis < std::min(place.num, 3U); ++axis) {
    pixel[axis] = place.getSInt(axis);
    isOutside |=
        static_cast<std::uint64_t>(pixel[axis]) >= job_.launch.memories[memory].extent[axis];
  }
  if (!isOutside) return false;
  const std::size_t known = overruns_.size();
  addOverrun({access.space}, {.base = base, .memory = memory}, true);
  if (overruns_.size() > known) overruns_.back().second.pixel = pixel;
  return true;
}

void Watcher::addRace(const Access& access, const Spot& spot, const RaceFinder::Rival& rival,
                      std::size_t byte) {
  hasLocalRace_ |= !spot.memory;
  // Code that counts on a warp's lockstep says so with volatile.
  if (!races_.empty() || rival.instruction == nullptr || rival.instruction->isVolatile() ||
      instruction_->isVolatile())
    return;
  ItemAccess first = kernel_.placeOf(*rival.instruction);
  std::ranges::copy(rival.item, first.item.begin());
  first.writes = rival.writes;
  races_.push_back({first, here(access.data != nullptr), targetOf(access, spot), spot.offset + byte,
                    rival.isInGroup});
}

void Watcher::load(const Access& access) {
  if (access.size == 0) return;
  if (isGroupsOwn_) loaded_.clear();
  const Spot spot = locate(access);
  if (!spot.isInside) {
    constexpr std::size_t kLongestMiss = 1 << 16;
    hasMissed_ = true;
    loaded_.append(std::min(access.size, kLongestMiss), kOutside);
    if (!access.isAtomic) addOverrun(access, spot, false);
    return;
  }
  if (spot.shadow == nullptr) {
    const bool isLabelled =
        access.space.getAddressSpace() == AddrSpacePrivate && !labels_->privateBytes.empty();
    for (std::size_t byte = 0; byte < access.size; ++byte)
      loaded_.push_back(isLabelled ? labels_->privateBytes.lookup(access.address + byte) : 0);
    return;
  }
  const Label sets = spot.shadow->load(spot.inShadow, access.size, loaded_);
  for (Label fresh = sets & ~loadedSets_; fresh != 0; fresh &= fresh - 1)
    firstLoads_[std::countr_zero(fresh)] = here(false);
  loadedSets_ |= sets;
  if (!spot.mayRace) return;
  // Only its first byte: a wide load often takes in a neighbour's bytes, and drops them.
  if (const auto rival = order_.load(spot.shadow->cellAt(spot.inShadow),
                                     order_.placeOf(*instruction_), !spot.memory))
    addRace(access, spot, *rival, 0);
}

void Watcher::store(const Access& access) {
  if (access.size == 0 || isPixelOutside(access)) return;
  const Spot spot = locate(access);
  if (!spot.isInside) return addOverrun(access, spot, true);
  const bool isDefined = labels_->isClean() && unionOf(loaded_) == 0;
  const Labels labels = isGroupsOwn_ ? loaded_
                        : isDefined  ? Labels()
                                     : labels_->stored(*instruction_, access.size, loaded_);
  if (spot.shadow == nullptr) {
    auto& bytes = labels_->privateBytes;
    for (std::size_t byte = 0; byte < access.size && !(labels.empty() && bytes.empty()); ++byte) {
      if (labels.empty() || labels[byte] == 0)
        bytes.erase(access.address + byte);
      else
        bytes[access.address + byte] = labels[byte];
    }
    return;
  }
  spot.shadow->store(spot.inShadow, access.size, labels);
  if (!spot.mayRace) return;
  const auto* old = static_cast<const std::uint8_t*>(access.space.getPointer(access.address));
  const std::uint16_t place = order_.placeOf(*instruction_);
  // A load is known by its first byte, which must count as changed if any of the value does.
  const bool changesAny = !std::equal(old, old + access.size, access.data);
  for (std::size_t byte = 0; byte < access.size; ++byte) {
    RaceCell& cell = spot.shadow->cellAt(spot.inShadow + byte);
    const bool changes = old[byte] != access.data[byte] ||
                         (byte == 0 && changesAny && llvm::isa<llvm::StoreInst>(instruction_));
    if (const auto rival = order_.store(cell, place, !spot.memory, changes))
      addRace(access, spot, *rival, byte);
  }
}

void Watcher::describeUse(std::uint32_t set, LaunchTrace& trace) const {
  const UndefinedBytes& given = undefined_[set];
  const Label label = Label{1} << set;
  UndefinedUse use{given.kind,
                   set,
                   given.memory,
                   firstLoads_.at(set),
                   given.bytes.within(trace.memories[given.memory].read),
                   (decidingSets_ & label) != 0};
  for (std::size_t memory = 0; memory < job_.places.size(); ++memory) {
    const auto [allocation, offset] = job_.places[memory];
    const std::uint64_t size = job_.launch.memories[memory].size;
    const Shadow& shadow = allocations_[allocation];
    use.derived.push_back(shadow.labelledIn(offset, size, label | kDerived, label | kDerived));
    use.copiedPadding.push_back(shadow.labelledIn(offset, size, label | kDerived, label));
  }
  trace.undefinedUses.push_back(std::move(use));
}

void Watcher::describe(LaunchTrace& trace) const {
  if (hasWrapped_)
    throw std::runtime_error(
        "it counts on 32-bit addresses to wrap around, and Oclgrind's have 64");
  for (std::size_t memory = 0; memory < job_.places.size(); ++memory) {
    const auto [allocation, offset] = job_.places[memory];
    const std::uint64_t size = job_.launch.memories[memory].size;
    trace.memories.push_back({allocations_[allocation].readIn(offset, size),
                              allocations_[allocation].writtenIn(offset, size)});
  }
  for (const bool writes : {true, false})
    for (const auto& [key, overrun] : overruns_)
      if (overrun.access.writes == writes) trace.overruns.push_back(overrun);
  trace.hasLocalRace = hasLocalRace_;
  if (judgesRaces_) trace.races = races_;
  for (const auto& [set, access] : firstLoads_) describeUse(set, trace);
}

}  // namespace bufscope::simulator
