#include "model/track/openmp_tracker.h"

#include "capture/wire/openmp.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

bool isHsaCall(const Call& call) {
  return call.api == wire::Api::hsa_amd_svm_attributes_set ||
         call.api == wire::Api::hsa_amd_svm_prefetch_async;
}

bool isTargetConstruct(const Call& call) {
  return call.api >= wire::Api::GOMP_target_ext &&
         call.api <= wire::Api::GOMP_target_enter_exit_data;
}

bool allocatesManaged(const Call& call) {
  return call.action() == wire::Action::Offload && call.api <= wire::Api::GOMP_alloc &&
         call.api != wire::Api::omp_free;
}

}  // namespace

using wire::Field;

OpenMpTracker::Reach OpenMpTracker::review(Memory& memory) {
  if (memory.info.grain == Grain::Fallback) return {};
  const std::uint64_t end = memory.address + memory.info.bytes;
  bool isKnown = false;
  std::set<std::uint64_t> agents;
  for (const Setting& setting : settings_) {
    if (setting.end <= memory.address || setting.begin >= end) continue;
    const bool covers = setting.begin <= memory.address && setting.end >= end;
    isKnown = true;
    if (setting.attribute == wire::kHsaGrain && covers && setting.value <= 1)
      memory.info.grain = setting.value == 0 ? Grain::Fine : Grain::Coarse;
    if (setting.attribute == wire::kHsaAccessible ||
        setting.attribute == wire::kHsaAccessibleInPlace)
      agents.insert(setting.value);
    if (setting.attribute == wire::kHsaNoAccess && covers) agents.erase(setting.value);
  }
  if (!isKnown || forgotSettings_) return {};
  Reach reach{.isLimited = !openByDefault_};
  for (const std::uint64_t agent : agents) {
    const auto device = deviceOfAgent_.find(agent);
    if (device != deviceOfAgent_.end()) reach.devices.insert(device->second);
    reach.isLimited &= device != deviceOfAgent_.end();
  }
  std::vector<std::string> names;
  names.reserve(reach.devices.size() + 1);
  for (const std::uint64_t device : reach.devices)
    names.push_back(fmt::format("device {}", device));
  if (!reach.isLimited) names.emplace_back("an agent that the program chose");
  memory.info.reachedBy = openByDefault_  ? "all devices"
                          : names.empty() ? "no device"
                                          : listText(names);
  return reach;
}

Offload OpenMpTracker::offloadOf(const Call& call) const {
  const wire::Record inputs = call.inputs();
  Offload offload{call, inputs.find(Field::Index)};
  if (isHsaCall(call)) {
    constexpr std::size_t kMostPieces = 4096;
    const std::uint64_t begin = inputs.get(Field::Pointer);
    const Memory* first = process_.objects.liveAllocationAt(begin);
    for (auto each = live_.lower_bound(first != nullptr ? first->address : begin);
         each != live_.end() && each->first < begin + inputs.get(Field::Size) &&
         offload.pieces.size() < kMostPieces;
         ++each)
      offload.pieces.push_back({each->second});
    return offload;
  }
  for (std::size_t i = 0; i + 1 < call.fields.size(); ++i) {
    const Memory* memory = call.fields[i] == Field::Pointer
                               ? process_.objects.liveAllocationAt(call.values[i])
                               : nullptr;
    if (const auto found = memory != nullptr ? live_.find(memory->address) : live_.end();
        found != live_.end())
      offload.pieces.push_back({found->second, call.values[i + 1]});
  }
  return offload;
}

Memory* OpenMpTracker::freedAt(std::uint64_t address) const {
  Memory* memory = process_.objects.allocationAt(address);
  const bool isFreed =
      memory != nullptr && memory->info.kind == BufferKind::Managed && !memory->isHeld();
  return isFreed ? memory : nullptr;
}

void OpenMpTracker::beginFree(Call& call) {
  const auto freed = live_.extract(call.inputs().get(Field::SourcePointer));
  if (Memory* gone = freedAt(call.inputs().get(Field::SourcePointer)))
    return observers_.notify<&Observer::onExcessRelease>(*gone, call);
  if (!freed || !freed.mapped()->isHeld()) return;
  Memory& memory = *freed.mapped();
  const auto device = call.inputs().find(Field::Index);
  if (memory.info.grain != Grain::Fallback && device != memory.defaultDevice)
    observers_.notify<&Observer::onWrongOwnerUse>(
        WrongOwnerUse{memory, call, true, nullptr, device});
  allocations_.beginFree(memory, call);
}

void OpenMpTracker::begin(Call& call) {
  if (call.inputs().has(Field::SourcePointer)) return beginFree(call);
  if (!isTargetConstruct(call)) return;
  call.inputs().forEach(Field::Pointer, [&](std::uint64_t pointer) {
    if (Memory* gone = freedAt(pointer)) objects_.noteUse(*gone, call);
  });
  Offload offload = offloadOf(call);
  for (auto& [memory, mappedBytes, isOutOfReach] : offload.pieces) {
    objects_.noteUse(*memory, call);
    const Reach reach = review(*memory);
    isOutOfReach = offload.device && reach.isLimited && !reach.devices.contains(*offload.device);
    if (mappedBytes == 0 && isOutOfReach)
      observers_.notify<&Observer::onWrongOwnerUse>(
          WrongOwnerUse{*memory, call, false, nullptr, offload.device});
  }
  observers_.notify<&Observer::onOffload>(offload);
}

void OpenMpTracker::allocate(const Call& call, const wire::Record& outputs) {
  const std::uint64_t flags = outputs.get(Field::Flags);
  Memory* memory =
      allocations_.add(outputs.get(Field::Pointer), call.inputs().get(Field::Size), call, nullptr);
  if (memory == nullptr) return;
  memory->info.kind = BufferKind::Managed;
  memory->exposed = true;
  memory->defaultDevice = call.inputs().find(Field::Index);
  if ((flags & wire::kFellBack) != 0) memory->info.grain = Grain::Fallback;
  review(*memory);
  missedHsa_ |= (flags & wire::kHsaLoaded) != 0 && settings_.empty();
  live_[memory->address] = memory->shared();
  objects_.announce(*memory);
}

void OpenMpTracker::addSettings(const Call& call, const Call* outer) {
  const wire::Record inputs = call.inputs();
  const std::uint64_t begin = inputs.get(Field::Pointer);
  openByDefault_ = (inputs.get(Field::Flags) & wire::kOpenByDefault) != 0;
  for (std::size_t i = 0; i + 1 < call.fields.size(); ++i) {
    if (call.fields[i] != Field::Property) continue;
    const Setting setting{begin, begin + inputs.get(Field::Size), call.values[i],
                          call.values[i + 1]};
    ++i;
    settings_.push_back(setting);
    // libgomp opens new memory to the default device, which is how an agent gets its number.
    const auto device = outer != nullptr && allocatesManaged(*outer)
                            ? outer->inputs().find(Field::Index)
                            : std::nullopt;
    if (device && setting.attribute == wire::kHsaAccessible)
      deviceOfAgent_[setting.value] = *device;
  }
  for (; settings_.size() > kMaxSettings; settings_.pop_front())
    if (!std::exchange(forgotSettings_, true)) process_.unjudged->add(Omission::ManagedAccess);
}

void OpenMpTracker::end(Call& call, const wire::Record& outputs, const Call* outer) {
  if (const auto kept = std::static_pointer_cast<Memory>(call.subject); kept && call.status != 0)
    live_[kept->address] = kept;
  allocations_.endFree(call);
  if (call.status != 0) return;
  if ((outputs.get(Field::Flags) & wire::kAskedManaged) != 0) return allocate(call, outputs);
  if (!isHsaCall(call) && !isTargetConstruct(call)) return;
  const Offload offload = offloadOf(call);
  if (call.api == wire::Api::hsa_amd_svm_attributes_set) {
    addSettings(call, outer);
    for (const Offload::Piece& piece : offload.pieces) {
      review(*piece.memory);
      observers_.notify<&Observer::onChange>(*piece.memory);
    }
  }
  observers_.notify<&Observer::onOffload>(offload);
}

}  // namespace bufscope
