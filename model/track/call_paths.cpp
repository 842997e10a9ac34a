#include "model/track/call_paths.h"

namespace bufscope {

CallPaths::CallPaths() { nodes_.push_back({.call = &nowhere_}); }

SourceCall& CallPaths::callAt(const Frame& frame) {
  FrameKey key = keyOf(frame);
  const auto [call, isNew] = calls_.try_emplace(key);
  if (!isNew) return call->second;
  std::get<2>(key) = 0;
  call->second.id = calls_.size();
  call->second.line = lines_.try_emplace(key, lines_.size() + 1).first->second;
  return call->second;
}

const PathNode& CallPaths::add(StackId stack, std::span<const Frame* const> frames) {
  PathNode* node = nullptr;
  for (const Frame* frame : frames) {
    SourceCall& call = callAt(*frame);
    PathNode*& next = (node != nullptr ? *node : roots_).callers[call.id];
    if (next == nullptr)
      next = &nodes_.emplace_back(PathNode{.id = static_cast<std::uint32_t>(nodes_.size()),
                                           .frame = frame,
                                           .call = &call,
                                           .inner = node,
                                           .depth = node != nullptr ? node->depth + 1 : 0});
    node = next;
  }
  if (node == nullptr) node = &nodes_.front();
  node->stacks.push_back(stack);
  return *node;
}

void CallPaths::noteCall(const PathNode& path, wire::Api api) {
  using wire::Action;
  const Action action = wire::infoOf(api).action;
  // Any helper makes several of these.
  if (action == Action::SetArgument || action == Action::Query) return;
  const bool creates = wire::creates(action);
  const bool isCommand =
      creates || wire::enqueues(action) || action == Action::Finish || action == Action::Wait;
  for (const PathNode* node = &path; node->inner != nullptr; node = node->inner) {
    SourceCall& call = *node->call;
    const auto [known, isNew] = call.functions.try_emplace(api, node->inner);
    call.repeatsFunction |= known->second != node->inner;
    call.commands += isNew && isCommand ? 1 : 0;
    if (creates && call.creations.size() < 2) call.creations.insert(node->inner);
  }
}

std::size_t CallPaths::depthBehindHelpers(const PathNode& path) {
  std::size_t depth = 0;
  for (const PathNode* node = &path; node->inner != nullptr; node = node->inner) {
    if (!node->call->callsHelper())
      depth = 0;
    else if (depth == 0 && (node->inner->callers.size() > 1 || node->inner->call->isSoleStatement))
      depth = node->depth;
  }
  return depth;
}

}  // namespace bufscope
