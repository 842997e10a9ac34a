#include "model/track/order.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace bufscope {
namespace {

constexpr std::size_t kMaxPositions = 128;

bool isDone(const Position& position) { return position.strand->completed >= position.index; }

std::uint64_t strandId(const Position& position) { return position.strand->id; }

bool reaches(const std::vector<Position>& positions, const Position& target) {
  if (!target.strand) return false;
  const auto found = std::ranges::lower_bound(positions, strandId(target), {}, strandId);
  return found != positions.end() && found->strand == target.strand && found->index >= target.index;
}

/// The position that stands for the node and all before it on one strand.
const Position& ownPosition(const OrderNode& node) {
  return node.followsWholeQueue ? node.inQueue : node.inChain;
}

bool impliedByOwnPosition(const Position& position, const OrderNode& node) {
  if (position.strand == ownPosition(node).strand) return true;
  return node.followsWholeQueue && position.strand->queue == node.inQueue.strand;
}

/// Keeps the newest positions, and gives the serial up to which the others lie.
std::uint64_t shorten(std::vector<Position>& positions, std::size_t kept) {
  const auto cut = positions.begin() + static_cast<std::ptrdiff_t>(kept);
  std::ranges::nth_element(positions, cut, std::greater(), &Position::serial);
  const std::uint64_t horizon = cut->serial;
  positions.erase(cut, positions.end());
  std::ranges::sort(positions, {}, strandId);
  return horizon;
}

void keepLatestOfEachStrand(std::vector<Position>& positions) {
  std::ranges::sort(positions, [](const Position& a, const Position& b) {
    return a.strand == b.strand ? a.index > b.index : strandId(a) < strandId(b);
  });
  const auto sameStrand = [](const Position& a, const Position& b) { return a.strand == b.strand; };
  positions.erase(std::unique(positions.begin(), positions.end(), sameStrand), positions.end());
}

LocalPtr<Clock> joinClocks(const OrderNode& node, const std::vector<NodePtr>& predecessors,
                           const std::function<void()>& onAssumption) {
  if (predecessors.size() == 1 && predecessors[0]->inQueue.strand &&
      ownPosition(*predecessors[0]).strand == ownPosition(node).strand)
    return predecessors[0]->clock;

  std::vector<Position> all;
  const auto add = [&](const Position& position) {
    if (position.strand && !isDone(position) && !impliedByOwnPosition(position, node))
      all.push_back(position);
  };
  const Clock* lastJoined = nullptr;
  std::uint64_t horizon = 0;
  for (const NodePtr& predecessor : predecessors) {
    add(ownPosition(*predecessor));
    if (!predecessor->clock || predecessor->clock.get() == lastJoined) continue;
    lastJoined = predecessor->clock.get();
    std::ranges::for_each(lastJoined->positions, add);
    horizon = std::max(horizon, lastJoined->horizon);
  }
  if (all.empty() && horizon == 0) return nullptr;
  keepLatestOfEachStrand(all);

  // A queue's strand is older than its chains, so it is in `queues` by the time they come.
  auto clock = makeLocal<Clock>(Clock{.horizon = horizon, .onAssumption = &onAssumption});
  std::map<const Strand*, std::uint64_t> queues;
  for (Position& position : all) {
    const auto queue = queues.find(position.strand->queue.get());
    if (queue != queues.end() && queue->second >= position.indexInQueue) continue;
    if (position.strand->queue == nullptr) queues.emplace(position.strand.get(), position.index);
    clock->positions.push_back(std::move(position));
  }
  // Or a long chain of queues would cost the square of its length.
  if (const std::size_t most = kMaxPositions + predecessors.size(); clock->positions.size() > most)
    clock->horizon = std::max(horizon, shorten(clock->positions, most));
  return clock;
}

/// On an out-of-order queue, commands complete behind one that never is waited for.
template <typename Nodes>
void sweep(Nodes& nodes, std::size_t& sweepAt) {
  if (nodes.size() < sweepAt) return;
  std::erase_if(nodes, [](const NodePtr& node) { return node->isComplete(); });
  sweepAt = std::max<std::size_t>(64, 2 * nodes.size());
}

}  // namespace

bool surelyPrecedes(const OrderNode& first, const OrderNode& second) {
  if (first.completeAt < second.readyAt) return true;
  const Position& own = ownPosition(second);
  for (const Position* position : {&first.inQueue, &first.inChain})
    if (position->strand && position->strand == own.strand && position->index < own.index)
      return true;
  return second.clock && (reaches(second.clock->positions, first.inQueue) ||
                          reaches(second.clock->positions, first.inChain));
}

bool precedes(const OrderNode& first, const OrderNode& second) {
  if (surelyPrecedes(first, second)) return true;
  if (!second.clock || !first.inQueue.strand || first.inQueue.serial > second.clock->horizon)
    return false;
  (*second.clock->onAssumption)();
  return true;
}

Order::Order(Notify onAdmit, Notify onComplete, std::function<void()> onAssumption)
    : onAdmit_(std::move(onAdmit)),
      onComplete_(std::move(onComplete)),
      onAssumption_(std::move(onAssumption)) {}

LocalPtr<Strand> Order::newStrand(LocalPtr<Strand> queue) {
  auto strand = makeLocal<Strand>();
  strand->id = ++strandCount_;
  strand->queue = std::move(queue);
  return strand;
}

std::vector<NodePtr> Order::latest(const QueueOrder& queue) {
  if (!queue.frontier.empty()) return queue.frontier;
  return queue.fence ? std::vector{queue.fence} : std::vector<NodePtr>();
}

void Order::joinChain(const NodePtr& node, const std::vector<NodePtr>& predecessors) {
  const LocalPtr<Strand>& queue = node->inQueue.strand;
  const auto endsChain = std::ranges::find_if(predecessors, [&queue](const NodePtr& predecessor) {
    const Position& position = predecessor->inChain;
    return position.strand && position.strand->queue == queue &&
           position.strand->issued == position.index;
  });
  auto chain = endsChain != predecessors.end() ? (*endsChain)->inChain.strand : newStrand(queue);
  chain->unfinished.push_back(node);
  node->inChain = {chain, ++chain->issued, node->inQueue.index, node->inQueue.serial};
}

void Order::place(const NodePtr& node, QueueOrder& queue, std::vector<NodePtr> waits,
                  Placement placement) {
  if (!queue.strand) queue.strand = newStrand(nullptr);
  node->followsWholeQueue = !queue.outOfOrder || placement.followsWholeQueue;
  const std::uint64_t index = ++queue.strand->issued;
  node->inQueue = {queue.strand, index, index, ++nodeCount_};
  if (queue.outOfOrder) sweep(queue.strand->unfinished, queue.strand->sweepAt);
  queue.strand->unfinished.push_back(node);

  if (queue.fence) waits.push_back(queue.fence);
  if (node->followsWholeQueue) {
    waits.insert(waits.end(), queue.frontier.begin(), queue.frontier.end());
    queue.frontier.clear();
  }
  std::erase_if(waits, [](const NodePtr& wait) { return wait->admitted && wait->isComplete(); });
  if (!node->followsWholeQueue) joinChain(node, waits);
  node->clock = joinClocks(*node, waits, onAssumption_);
  for (const NodePtr& predecessor : waits) {
    if (const Position& own = ownPosition(*predecessor);
        own.strand && !impliedByOwnPosition(own, *node))
      node->awaited.push_back(own);
    if (predecessor->admitted) continue;
    predecessor->gated.push_back(node);
    ++node->gates;
  }

  if (!queue.outOfOrder || placement.holdsBackQueue) queue.fence = node;
  if (queue.outOfOrder) {
    sweep(queue.frontier, queue.sweepAt);
    queue.frontier.push_back(node);
  }
}

void Order::open(const NodePtr& node, std::uint64_t readyAt) {
  node->readyAt = std::max(node->readyAt, readyAt);
  if (--node->gates != 0) return;
  std::vector<NodePtr> ready;
  NodePtr next = node;
  for (std::size_t taken = 0; next; next = taken < ready.size() ? ready[taken++] : nullptr) {
    next->admitted = true;
    onAdmit_(next);
    if (next->isComplete()) next->clock.reset();
    for (NodePtr& follower : std::exchange(next->gated, {})) {
      follower->readyAt = std::max(follower->readyAt, next->readyAt);
      follower->cancelled |= next->cancelled;
      if (--follower->gates == 0) ready.push_back(std::move(follower));
    }
  }
}

void Order::complete(const OrderNode& node, std::uint64_t now) {
  if (!node.isComplete() && node.inQueue.strand) advance(ownPosition(node), now);
}

void Order::completeQueue(QueueOrder& queue, std::uint64_t upTo, std::uint64_t now) {
  if (queue.strand) advance({queue.strand, upTo}, now);
}

void Order::advance(Position position, std::uint64_t now) {
  std::vector<Position> further;
  for (;;) {
    Strand& strand = *position.strand;
    strand.completed = std::max(strand.completed, position.index);
    while (!strand.unfinished.empty()) {
      const OrderNode& front = *strand.unfinished.front();
      if ((strand.queue != nullptr ? front.inChain : front.inQueue).index > position.index) break;
      const NodePtr node = std::move(strand.unfinished.front());
      strand.unfinished.pop_front();
      if (node->isComplete()) continue;
      node->completeAt = now;
      if (node->inChain.strand && !isDone(node->inChain)) further.push_back(node->inChain);
      for (Position& awaited : std::exchange(node->awaited, {}))
        further.push_back(std::move(awaited));
      onComplete_(node);
      if (node->admitted) node->clock.reset();
    }
    if (further.empty()) return;
    position = std::move(further.back());
    further.pop_back();
  }
}

}  // namespace bufscope
