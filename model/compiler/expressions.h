#pragma once

#include <map>
#include <vector>

#include "model/kernels/facts.h"

namespace bufscope {

/// Makes one kernel's nodes, each only once.
class Expressions {
 public:
  Expressions();

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  bool isUnknown(NodeId node) const { return nodes_[node].op == Op::Unknown; }

  NodeId unknown(unsigned bits) { return make(Op::Unknown, bits); }
  NodeId constant(unsigned bits, std::uint64_t value) { return make(Op::Constant, bits, value); }
  NodeId make(Op op, unsigned bits, std::uint64_t a = 0, std::uint64_t b = 0, std::uint64_t c = 0);

  NodeId both(NodeId a, NodeId b);
  NodeId either(NodeId a, NodeId b);
  NodeId negation(NodeId a);
  NodeId select(NodeId condition, NodeId then, NodeId otherwise);

  /// Copies what the parameters need into `facts`. Past kMaxNodes, conditions become kPerhaps.
  void moveInto(KernelFacts& facts) const;

 private:
  std::vector<Node> nodes_;
  std::map<Node, NodeId> ids_;
};

}  // namespace bufscope
