#include "model/compiler/expressions.h"

#include <set>

namespace bufscope {

Expressions::Expressions() {
  for (const Node& node : KernelFacts().nodes) make(node.op, node.bits, node.a);
}

NodeId Expressions::make(Op op, unsigned bits, std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  // Arithmetic on an unknown value is seldom worth its nodes.
  const bool isArithmetic = op >= Op::FirstIteration && op < Op::Equal && op != Op::Select &&
                            !(bits == 1 && (op == Op::And || op == Op::Or));
  const auto isOpen = [this](std::uint64_t node) { return isUnknown(static_cast<NodeId>(node)); };
  const auto isFixed = [&](std::uint64_t node) {
    return isOpen(node) || nodes_[node].op == Op::Constant;
  };
  if ((isArithmetic || (op >= Op::Equal && isFixed(a) && isFixed(b))) && (isOpen(a) || isOpen(b)))
    return unknown(bits);
  const Node node{op, static_cast<std::uint8_t>(bits), a, b, c};
  const auto [entry, isNew] = ids_.try_emplace(node, static_cast<NodeId>(nodes_.size()));
  if (isNew) nodes_.push_back(node);
  return entry->second;
}

NodeId Expressions::both(NodeId a, NodeId b) {
  if (a > b) std::swap(a, b);
  if (a == kFalse || a == b) return a;
  return a == kTrue ? b : make(Op::And, 1, a, b);
}

NodeId Expressions::either(NodeId a, NodeId b) {
  if (a > b) std::swap(a, b);
  if (a == kFalse || a == b) return b;
  return a == kTrue ? a : make(Op::Or, 1, a, b);
}

NodeId Expressions::negation(NodeId a) {
  return a == kFalse ? kTrue : a == kTrue ? kFalse : make(Op::Xor, 1, a, kTrue);
}

NodeId Expressions::select(NodeId condition, NodeId then, NodeId otherwise) {
  if (condition == kTrue || then == otherwise) return then;
  if (condition == kFalse) return otherwise;
  return make(Op::Select, nodes_[then].bits, condition, then, otherwise);
}

void Expressions::moveInto(KernelFacts& facts) const {
  std::map<std::uint64_t, NodeId> copies{{kFalse, kFalse}, {kTrue, kTrue}, {kPerhaps, kPerhaps}};
  const auto copy = [&](NodeId root) {
    std::set<std::uint64_t> needed;
    for (std::vector<std::uint64_t> open{root}; !open.empty();) {
      const std::uint64_t next = open.back();
      open.pop_back();
      if (copies.contains(next) || !needed.insert(next).second) continue;
      // No one condition may take the room of all the others.
      if (needed.size() > kMaxNodes / 4 || facts.nodes.size() + needed.size() > kMaxNodes)
        return kPerhaps;
      if (const Node& node = nodes_[next]; node.hasOperands())
        open.insert(open.end(), {node.a, node.b, node.c});
    }
    for (const std::uint64_t id : needed) {
      Node node = nodes_[id];
      if (node.hasOperands())
        for (std::uint64_t* operand : {&node.a, &node.b, &node.c}) *operand = copies.at(*operand);
      copies[id] = static_cast<NodeId>(facts.nodes.size());
      facts.nodes.push_back(node);
    }
    return copies.at(root);
  };
  // Condition by condition, so that the offsets come last.
  constexpr std::size_t kConditions =
      std::tuple_size_v<decltype(KernelFacts::conditionsOf(facts.parameters.front()))>;
  for (std::size_t each = 0; each < kConditions; ++each)
    for (ParameterFacts& parameter : facts.parameters) {
      NodeId& root = *KernelFacts::conditionsOf(parameter)[each];
      root = copy(root);
    }
}

}  // namespace bufscope
