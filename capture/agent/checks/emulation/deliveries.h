#pragma once

#include "capture/agent/driver/own_calls.h"
#include "capture/agent/memory/pages.h"

// What a map or a read brings to the host. The driver puts it in memory of its own or the agent's,
// and the program gets it only once it knows that the command is complete, or when a later command
// needs it. All need the memory lock, unless they say otherwise.
namespace bufscope::agent {

struct Countdown;

struct Delivery {
  std::uint64_t command = 0;
  cl_command_queue queue = nullptr;
  cl_mem storage = nullptr;  ///< For a map, whose copy is drawn.
  Range offsets;
  Rows from;
  Rows to;
  PagesPtr pages;  ///< Those that `from` or `to` lies in.
  bool discards = false;
  bool finished = false;  ///< By the driver.
  bool over = false;      ///< Made, or never to be.
  std::vector<std::shared_ptr<Countdown>> countdowns;
};
using DeliveryPtr = std::shared_ptr<Delivery>;
using Deliveries = std::vector<DeliveryPtr>;

void addDelivery(const DeliveryPtr& delivery);
void deliver(const DeliveryPtr& delivery);
void cancel(const DeliveryPtr& delivery);
void cancelDeliveriesTo(Range range);
bool hasDeliveryTo(Range range);
/// With the earlier ones that they overwrite, oldest first.
Deliveries deliveriesTo(const Rows& rows);
Deliveries allDeliveries();
/// Whether one more of this size may wait in the agent's memory.
bool hasRoomToStage(std::size_t bytes);

/// The program can wait in ways that are not seen, so each is made as soon as the driver is done.
void deliverPromptly();
bool deliversPromptly();

/// Needs no lock.
void noteDriverDone(const DeliveryPtr& delivery, bool succeeded);

/// Needs no lock. Once the driver is done with `deliveries` and with `marker`, if that is not null,
/// makes them and runs `then` under the lock. Gives a gate that opens after that, or null if it has
/// happened already.
GatePtr deliverWhenDone(const Route& route, cl_context context, const Deliveries& deliveries,
                        cl_event marker, std::function<void()> then);

}  // namespace bufscope::agent
