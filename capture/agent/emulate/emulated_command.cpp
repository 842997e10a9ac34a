#include "capture/agent/emulate/emulated_command.h"

#include <algorithm>

#include "capture/agent/driver.h"
#include "capture/agent/emulate/late_writes.h"
#include "capture/agent/follow/follow.h"
#include "capture/agent/follow/memory_lock.h"
#include "capture/agent/watch/transfer_watch.h"

namespace bufscope::agent {
namespace {

using wire::Action;
using wire::Field;

/// A larger window is given back to the system at its unmap, and reads as zero.
constexpr std::size_t kLargestPoisoned = 16 << 20;

/// Whether a kernel may work on that host memory itself, as on an import.
bool isReachedByDevice(Range range) {
  return std::ranges::any_of(storagesAt(range),
                             [](const StoragePtr& each) { return !each->emulated; });
}

}  // namespace

void EmulatedCommand::plan() {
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
  command_.delivery = std::make_shared<Delivery>(Delivery{.command = command_.id,
                                                          .queue = command_.order.queue,
                                                          .from = to.movedTo(pages->start()),
                                                          .to = to,
                                                          .pages = pages});
  addDelivery(command_.delivery);
  const std::size_t pointer = call_.indexOf(Field::Pointer);
  call_.replace(pointer, pages->start() - (to.begin - call_.argument(pointer)));
}

void EmulatedCommand::planUnmap() {
  const WindowPtr window = command_.window;
  if (!window || window->drivers.isEmpty()) return;
  const Storage& storage = *command_.uses.front().storage;
  call_.replace(call_.indexOf(Field::Pointer), window->drivers.begin);
  needed_ = deliveriesTo(window->host());
  const bool stillFilling = !needed_.empty() || isIncoming(window->bounds());
  mayClearWindow_ = window->pages && !stillFilling && transfersAt(window->bounds()).empty();
  if (!window->forWriting() || storage.freed) return;

  // The copy belongs to the unmap's place in the queue, but takes what the host has left by now.
  uploadsInOrder_ = stillFilling || storage.uses > 0;
  Rows from = window->host();
  const PagesPtr taken =
      uploadsInOrder_ && !stillFilling ? Pages::make(from.bounds().size()) : nullptr;
  if (taken) {
    copyRows(from, from.movedTo(taken->start()), Target::Own);
    from.begin = taken->start();
  }
  mayClearWindow_ = mayClearWindow_ && (taken || !uploadsInOrder_);
  refused_ = std::make_shared<bool>();
  upload_ = [window, taken, from, refused = refused_, owner = command_.uses.front().storage,
             id = command_.id] {
    if (*refused || (!taken && owner->freed)) return;
    const std::uint64_t start = wire::now();
    copyRows(from, window->drivers, Target::Own);
    tell({.kind = wire::FactKind::Copy,
          .flags = wire::kStores,
          .memory = toWord(owner->handle),
          .command = id,
          .offset = window->offsets.begin,
          .size = window->offsets.size(),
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

void EmulatedCommand::runErrandNow(const std::vector<cl_event>& waits) {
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
  if (!queue_.takesGates()) return runErrandNow(waits);
  const Route& route = call_.route();
  cl_event marker = uploadsInOrder_ ? enqueueMarker(waits) : nullptr;
  gates_.push_back(runErrand(route, queue_.context, needed_, marker, std::move(upload_)));
  if (marker != nullptr) BUFSCOPE_REAL(route, clReleaseEvent)(marker);
  // A driver may run callbacks only at the end of a batch, which the gate would then hold up.
  if (marker != nullptr || !needed_.empty()) BUFSCOPE_REAL(route, clFlush)(command_.order.queue);
  if (command_.action() == Action::Transfer && !command_.hostSource.isEmpty() && !command_.blocking)
    gates_.push_back(holdBackWrite(route, queue_.context));
  for (const GatePtr& gate : gates_)
    if (gate) waits.push_back(gate->event());
}

void EmulatedCommand::replaceWindow(Window& window, const Rows& drivers) {
  const Use& use = command_.uses.front();
  const Storage& storage = *use.storage;
  Rows host = use.rows;
  if (storage.array) {
    if (storage.freed) return;
    host.begin = storage.array->addressesOf(window.offsets).begin;
  } else {
    window.pages = Pages::make(drivers.bounds().size(), drivers.begin);
    if (!window.pages) return;
    host = drivers.movedTo(window.pages->start());
  }
  window.drivers = drivers;
  window.print = Fingerprint(host);
  command_.delivery = std::make_shared<Delivery>(Delivery{.command = command_.id,
                                                          .queue = command_.order.queue,
                                                          .storage = storage.handle,
                                                          .offsets = window.offsets,
                                                          .from = drivers,
                                                          .to = host,
                                                          .pages = window.pages,
                                                          .discards = window.invalidates()});
  addDelivery(command_.delivery);
  call_.setResult(reinterpret_cast<void*>(host.begin));
}

void EmulatedCommand::answered() {
  if (refused_) *refused_ = !call_.succeeded();
  if (!call_.succeeded() || !mayClearWindow_) return;
  Window& window = *command_.window;
  if (window.bounds().size() <= kLargestPoisoned)
    poisonRows(window.host());
  else
    window.pages->discard();
  window.print.forget(window.bounds());
}

}  // namespace bufscope::agent
