#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "model/track/local_ptr.h"

// The order that a program guarantees between its commands, whatever order they happened to run in.
//
// The host is one sequence: what any thread has waited for is complete for every later call. Order
// through queues and events is kept as vector clocks that leave out whatever is known complete.
namespace bufscope {

struct OrderNode;
using NodePtr = LocalPtr<OrderNode>;

/// Commands numbered from 1, such that following one means following all before it: the first n of
/// a queue, or a chain of commands on an out-of-order queue.
struct Strand {
  std::uint64_t id = 0;
  std::uint64_t issued = 0;
  std::uint64_t completed = 0;
  LocalPtr<Strand> queue;  ///< For a chain.
  std::deque<NodePtr> unfinished;
  std::size_t sweepAt = 64;
};

struct Position {
  LocalPtr<Strand> strand;
  std::uint64_t index = 0;
  std::uint64_t indexInQueue = 0;
  std::uint64_t serial = 0;  ///< Counts the commands of all queues as they are placed.
};

/// Sorted by strand, and shared between the commands that follow the same ones.
struct Clock {
  std::vector<Position> positions;
  /// To keep it short, all commands up to this serial are assumed to be among them.
  std::uint64_t horizon = 0;
  const std::function<void()>* onAssumption = nullptr;
};

/// A command, or a user event.
struct OrderNode {
  static constexpr std::uint64_t kNever = UINT64_MAX;

  bool isComplete() const { return completeAt != kNever; }

  Position inQueue;
  Position inChain;  ///< Has a strand only on an out-of-order queue.
  LocalPtr<Clock> clock;
  std::vector<Position> awaited;  ///< What it follows directly on other strands.
  bool followsWholeQueue = false;

  // Places in the host's sequence.
  std::uint64_t readyAt = 0;  ///< It cannot start earlier: its enqueue, or a user event's setting.
  std::uint64_t completeAt = kNever;

  /// What it still waits for before it can be judged: its own call's return, and unadmitted nodes.
  std::uint32_t gates = 1;
  bool admitted = false;
  bool cancelled = false;  ///< It follows a user event that was set to an error, and may never run.
  std::vector<NodePtr> gated;
};

/// Whether `first` is sure to have ended before `second` starts. `second` is the one being
/// admitted, or one that is not complete yet.
bool surelyPrecedes(const OrderNode& first, const OrderNode& second);
/// The same, or it lies beyond the horizon of `second`, which is then counted as unjudged.
bool precedes(const OrderNode& first, const OrderNode& second);

/// For the node being admitted and one admitted before it. A node that waited behind another
/// thread's unreturned call can be complete, and so come first, by the time that it is admitted.
inline bool areOrdered(const OrderNode& earlier, const OrderNode& admitted) {
  return admitted.completeAt < earlier.readyAt || precedes(earlier, admitted);
}

/// What Order keeps for each queue.
struct QueueOrder {
  bool outOfOrder = false;
  LocalPtr<Strand> strand;
  NodePtr fence;                  ///< What every new command follows.
  std::vector<NodePtr> frontier;  ///< Out of order: following these is following all.
  std::size_t sweepAt = 64;
};

class Order {
 public:
  using Notify = std::function<void(const NodePtr&)>;

  /// Nodes are admitted in an order that agrees with precedes(), once all that they follow is
  /// known.
  Order(Notify onAdmit, Notify onComplete, std::function<void()> onAssumption);

  struct Placement {
    bool followsWholeQueue = false;  ///< A marker or barrier with no wait list.
    bool holdsBackQueue = false;     ///< A barrier.
  };
  void place(const NodePtr& node, QueueOrder& queue, std::vector<NodePtr> waits,
             Placement placement);

  /// The enqueue has returned, or the user event is set.
  void open(const NodePtr& node, std::uint64_t readyAt);
  /// The host has learnt that it is complete, and so is all that it follows.
  void complete(const OrderNode& node, std::uint64_t now);
  void completeQueue(QueueOrder& queue, std::uint64_t upTo, std::uint64_t now);

  /// The latest commands of a queue: following these is following all.
  static std::vector<NodePtr> latest(const QueueOrder& queue);

 private:
  LocalPtr<Strand> newStrand(LocalPtr<Strand> queue);
  void joinChain(const NodePtr& node, const std::vector<NodePtr>& predecessors);
  void advance(Position position, std::uint64_t now);

  Notify onAdmit_;
  Notify onComplete_;
  std::function<void()> onAssumption_;
  std::uint64_t strandCount_ = 0;
  std::uint64_t nodeCount_ = 0;
};

}  // namespace bufscope
