#include "capture/agent/checks/emulation/emulated_command.h"

#include <algorithm>

#include "capture/agent/checks/emulation/late_writes.h"
#include "capture/agent/driver/queries.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/transfers.h"
#include "capture/agent/record/channel.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Field;

/// A larger mapped region is given back to the system at its unmap, and reads as zero.
constexpr std::size_t kLargestPoisoned = 16 << 20;

/// On a mapped region: what the driver has mapped.
struct DriversRows : Rows {};

/// Its margins let the host stray as far as it could in the driver's own copy of the buffer.
PagesPtr pagesFor(const MappedRegion& mappedRegion, const Storage& storage) {
  constexpr std::size_t kMostMargin = sizeof(void*) == 8 ? 16 << 20 : 64 << 10;
  constexpr std::uintptr_t kPage = 4096;
  // CL_DEVICE_MEM_BASE_ADDR_ALIGN promises no more, but a program may count on a page.
  constexpr std::uintptr_t kAlignment = 128;
  const Range drivers = mappedRegion.extent();
  // As near to the end of a page as that allows, where a guard can begin.
  const std::uintptr_t slack = (0 - drivers.end) % kAlignment;
  return Pages::makeBetween(
      std::clamp<std::size_t>(storage.whole.size() - mappedRegion.offsets.size(), kPage,
                              kMostMargin),
      drivers.size(), drivers.begin % kPage == 0 ? drivers.begin : 0 - drivers.size() - slack);
}

/// Whether a kernel may work on that host memory itself, as on an import.
bool isReachedByDevice(Range range) {
  return std::ranges::any_of(storagesAt(range),
                             [](const StoragePtr& each) { return !each->shadowed; });
}

}  // namespace

DeliveryPtr deliveryOf(const Command& command) {
  const auto* delivery = command.attached.find<DeliveryPtr>();
  return delivery != nullptr ? *delivery : nullptr;
}

void EmulatedCommand::stage(Delivery delivery) {
  delivery_ = command_.attached.get<DeliveryPtr>(std::make_shared<Delivery>(std::move(delivery)));
  command_.staged = enqueue_.needsEvent = true;
  addDelivery(delivery_);
}

void EmulatedCommand::plan() {
  enqueue_.needsEvent |= command_.action() == Action::Map || command_.blocking;
  if (command_.action() == Action::Unmap) return planUnmap();
  needed_ = deliveriesTo(command_.hostSource);
  if (!command_.hostDestination.isEmpty()) planRead();
  if (command_.api != wire::Api::clEnqueueNativeKernel || command_.order.outOfOrder) return;
  // Its function runs on the host, and may use what earlier commands have brought there.
  needed_ = allDeliveries();
  std::erase_if(needed_,
                [this](const DeliveryPtr& each) { return each->queue != command_.order.queue; });
}

void EmulatedCommand::planRead() {
  const Rows& to = command_.hostDestination;
  const std::size_t size = to.bounds().size();
  // An earlier read must not land on top of a blocking one.
  const bool stages = (!command_.blocking || hasDeliveryTo(to.bounds())) && queue_.takesGates() &&
                      !command_.hostSideIsLoose && hasRoomToStage(size) &&
                      !isReachedByDevice(to.bounds());
  const PagesPtr pages = stages ? Pages::make(size, to.begin) : nullptr;
  if (!command_.blocking && (!pages || deliversPromptly()))
    noteUnjudged(wire::Limit::ReadNotHeldBack);
  if (!pages) {
    std::ranges::copy(deliveriesTo(to), std::back_inserter(needed_));
    return;
  }
  stage({.command = command_.id,
         .queue = command_.order.queue,
         .from = to.movedTo(pages->start()),
         .to = to,
         .pages = pages});
  enqueue_.hostPointer =
      pages->start() - (to.begin - call_.argument(call_.indexOf(Field::Pointer)));
}

void EmulatedCommand::planUnmap() {
  const MappedRegionPtr mappedRegion = command_.mappedRegion;
  const Rows* drivers = mappedRegion ? mappedRegion->attached.find<DriversRows>() : nullptr;
  if (drivers == nullptr) return;
  const Storage& storage = *command_.uses.front().storage;
  enqueue_.hostPointer = drivers->begin;
  needed_ = deliveriesTo(mappedRegion->host);
  const bool stillFilling = !needed_.empty() || isIncoming(mappedRegion->bounds());
  mayClearMappedRegion_ =
      mappedRegion->pages && !stillFilling && transfersAt(mappedRegion->bounds()).empty();
  if (!mappedRegion->forWriting() || storage.freed) return;

  // The copy belongs to the unmap's place in the queue, but takes what the host has left by now.
  uploadsInOrder_ = stillFilling || storage.uses > 0;
  Rows from = mappedRegion->host;
  const PagesPtr taken =
      uploadsInOrder_ && !stillFilling ? Pages::make(from.bounds().size()) : nullptr;
  if (taken) {
    copyRows(from, from.movedTo(taken->start()), Target::Own);
    from.begin = taken->start();
  }
  mayClearMappedRegion_ = mayClearMappedRegion_ && (taken || !uploadsInOrder_);
  refused_ = std::make_shared<bool>();
  upload_ = [mappedRegion, taken, from, to = *drivers, refused = refused_,
             owner = command_.uses.front().storage, id = command_.id] {
    if (*refused || (!taken && owner->freed)) return;
    const std::uint64_t start = wire::now();
    copyRows(from, to, Target::Own);
    tell({.kind = wire::FactKind::Copy,
          .flags = wire::kStores,
          .memory = toWord(owner->handle),
          .command = id,
          .offset = mappedRegion->offsets.begin,
          .size = mappedRegion->offsets.size(),
          .bytes = from.bytes(),
          .since = start,
          .until = wire::now()});
  };
  if (!uploadsInOrder_) std::exchange(upload_, nullptr)();
}

/// Null where one would wait for more than the command itself does.
cl_event EmulatedCommand::enqueueMarker(const std::vector<cl_event>& waits) const {
  cl_event marker = nullptr;
  cl_command_queue queue = command_.order.queue;
  if (queue_.outOfOrder && waits.empty()) return nullptr;
  if (queue_.version >= 120) BUFSCOPE_REAL(call_.route(), clEnqueueMarkerWithWaitList)
  (queue, waits.size(), waits.empty() ? nullptr : waits.data(), &marker);
  else if (waits.empty()) BUFSCOPE_REAL(call_.route(), clEnqueueMarker)(queue, &marker);
  return marker;
}

void EmulatedCommand::deliverNow(const std::vector<cl_event>& waits) {
  if (needed_.empty() && !upload_) return;
  // Such a driver would spin for ever on a user event.
  const bool mayWait = !hasUnsetUserEvents();
  if (mayWait) {
    if (!waits.empty()) BUFSCOPE_REAL(call_.route(), clWaitForEvents)(waits.size(), waits.data());
    BUFSCOPE_REAL(call_.route(), clFinish)(command_.order.queue);
  }
  const MemoryLock lock;
  for (const DeliveryPtr& delivery : needed_) mayWait ? deliver(delivery) : cancel(delivery);
  if (const auto upload = std::exchange(upload_, nullptr); upload && (mayWait || needed_.empty()))
    upload();
}

void EmulatedCommand::prepare(std::vector<cl_event>& waits) {
  if (!queue_.takesGates()) return deliverNow(waits);
  const Route& route = call_.route();
  cl_event marker = uploadsInOrder_ ? enqueueMarker(waits) : nullptr;
  gates_.push_back(deliverWhenDone(route, queue_.context, needed_, marker, std::move(upload_)));
  if (marker != nullptr) BUFSCOPE_REAL(route, clReleaseEvent)(marker);
  // A driver may run callbacks only at the end of a batch, which the gate would then hold up.
  if (marker != nullptr || !needed_.empty()) BUFSCOPE_REAL(route, clFlush)(command_.order.queue);
  if (command_.action() == Action::Transfer && !command_.hostSource.isEmpty() && !command_.blocking)
    gates_.push_back(holdBackWrite(route, queue_.context));
  for (const GatePtr& gate : gates_)
    if (gate) waits.push_back(gate->event());
}

void EmulatedCommand::replaceMappedRegion(MappedRegion& mappedRegion) {
  const Rows drivers = mappedRegion.host;
  const Use& use = command_.uses.front();
  const Storage& storage = *use.storage;
  Rows host = use.rows;
  if (storage.array) {
    if (storage.freed) return;
    host.begin = storage.array->addressesOf(mappedRegion.offsets).begin;
  } else {
    mappedRegion.pages = pagesFor(mappedRegion, storage);
    if (!mappedRegion.pages) return;
    host = drivers.movedTo(mappedRegion.pages->start());
  }
  mappedRegion.attached.get<DriversRows>(DriversRows{drivers});
  mappedRegion.host = host;
  stage({.command = command_.id,
         .queue = command_.order.queue,
         .storage = storage.handle,
         .offsets = mappedRegion.offsets,
         .from = drivers,
         .to = host,
         .pages = mappedRegion.pages,
         .discards = mappedRegion.invalidates()});
}

void EmulatedCommand::answered() {
  if (refused_) *refused_ = !call_.succeeded();
  if (!call_.succeeded() || !mayClearMappedRegion_) return;
  MappedRegion& mappedRegion = *command_.mappedRegion;
  if (mappedRegion.bounds().size() <= kLargestPoisoned)
    poisonRows(mappedRegion.host);
  else
    mappedRegion.pages->discard();
  checkers().tell<&Checker::onMappedRegionCleared>(mappedRegion);
}

void EmulatedCommand::awaitDriver() const {
  if (!delivery_) return;
  if (!call_.succeeded() || command_.blocking)
    noteDriverDone(delivery_, call_.succeeded());
  else if (enqueue_.event != nullptr)
    whenDone(call_.route(), enqueue_.event,
             [delivery = delivery_](bool succeeded) { noteDriverDone(delivery, succeeded); });
}

}  // namespace bufscope::agent
