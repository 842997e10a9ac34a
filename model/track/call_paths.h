// The ways through the user's code that lead to each OpenCL call, as a tree whose root is the line
// of that call and whose branches are its callers.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "capture/wire/api.h"
#include "model/data/ids.h"
#include "model/data/stack.h"

namespace bufscope {

struct PathNode;

/// One call in the user's source, and what it has been seen to lead to.
struct SourceCall {
  /// Whether this line says as much about those OpenCL calls as their own lines do. One that runs a
  /// whole pipeline does not.
  bool callsHelper() const { return !repeatsFunction && commands <= 2; }

  std::uint32_t id = 0;
  std::uint32_t line = 0;        ///< The same for all calls on one line.
  bool isRead = false;           ///< Its source has been looked at.
  bool isSoleStatement = false;  ///< Of its function.
  std::map<wire::Api, const PathNode*> functions;
  bool repeatsFunction = false;  ///< It reaches one OpenCL function in two ways.
  std::size_t commands = 0;      ///< The functions that enqueue, wait or create.
  std::set<const PathNode*> creations;
};

struct PathNode {
  const PathNode& at(std::size_t level) const { return depth > level ? inner->at(level) : *this; }

  std::uint32_t id = 0;
  const Frame* frame = nullptr;  ///< Null for the empty stack.
  SourceCall* call = nullptr;
  const PathNode* inner = nullptr;
  std::size_t depth = 0;
  std::map<std::uint32_t, PathNode*> callers;  ///< By the id of their call.
  std::vector<StackId> stacks;                 ///< Those that end here.
};

class CallPaths {
 public:
  CallPaths();
  CallPaths(const CallPaths&) = delete;

  /// `frames` are innermost first, and outlive this. Gives the outermost node.
  const PathNode& add(StackId stack, std::span<const Frame* const> frames);
  void noteCall(const PathNode& path, wire::Api api);

  /// The depth of the line that says most about a call that nothing is wrong with: the caller's,
  /// for a helper that is shared or only passes the call along.
  static std::size_t depthBehindHelpers(const PathNode& path);

 private:
  SourceCall& callAt(const Frame& frame);

  std::deque<PathNode> nodes_;
  PathNode roots_;
  std::map<FrameKey, SourceCall> calls_;
  std::map<FrameKey, std::uint32_t> lines_;
  SourceCall nowhere_;
};

}  // namespace bufscope
