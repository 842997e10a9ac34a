#include "model/rules/blame.h"

#include <algorithm>

namespace bufscope {

Blame::Blame(std::set<const PathNode*> wrong, std::function<bool(const PathNode&)> ranCorrectly)
    : wrong_(std::move(wrong)), ranCorrectly_(std::move(ranCorrectly)) {
  for (const PathNode* path : wrong_)
    if (!tallies_.contains(&path->at(0))) count(path->at(0));
}

const Blame::Tally& Blame::count(const PathNode& node) {
  Tally tally;
  tally.wrong = tally.findings = wrong_.contains(&node) ? 1 : 0;
  tally.right = tally.wrong == 0 && ranCorrectly_(node) ? 1 : 0;
  for (const auto& [id, caller] : node.callers) {
    const Tally& outer = count(*caller);
    tally.wrong += outer.wrong;
    tally.right += outer.right;
    tally.findings += outer.findings;
  }
  tally.isToBlame = tally.wrong > 0 && (tally.right == 0 ||
                                        (tally.findings >= kTooMany && tally.wrong >= tally.right));
  if (tally.isToBlame) tally.findings = 1;
  return tallies_[&node] = tally;
}

const PathNode& Blame::nodeFor(const PathNode& path) const {
  const PathNode* blamed = &path;
  for (const PathNode* node = &path; node != nullptr; node = node->inner)
    if (tallies_.at(node).isToBlame) blamed = node;
  return *blamed;
}

const PathNode* lastShared(const PathNode& one, const PathNode& other) {
  const PathNode* left = &one.at(other.depth);
  for (const PathNode* right = &other.at(one.depth); left != right; right = right->inner)
    left = left->inner;
  return left;
}

std::size_t sharedCallers(const PathNode& one, const PathNode& other) {
  std::size_t count = 0;
  for (const PathNode *left = &one, *right = &other;
       left->inner != nullptr && right->inner != nullptr && left->call == right->call;
       left = left->inner, right = right->inner)
    ++count;
  return count;
}

bool liesWithin(const PathNode& path, const PathNode& node) {
  for (const PathNode* each = &path; each != nullptr; each = each->inner)
    if (each->frame != nullptr && each->frame->function == node.frame->function &&
        &path.at(0) != &node.at(0))
      return true;
  return false;
}

}  // namespace bufscope
