// What an extension function that is not in the API table may do, going by its name. The agent and
// the tracker allow for that and no more, so that one such call does not hide every mistake.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace bufscope::wire {

class OpaqueName {
 public:
  explicit OpaqueName(std::string_view name) : name_(name) {}

  /// It makes no object, enqueues nothing and waits for nothing.
  bool isSetter() const { return name_.starts_with("clSet"); }
  /// It may wait for commands on queues that it is not given.
  bool waitsForAll() const { return !isSetter() && hasAny({"Finish", "Wait"}); }
  bool allocates() const { return hasAny({"Alloc"}); }
  bool unmaps() const { return hasAny({"Unmap"}); }
  /// Something other than the calls that follow may use its memory from then on.
  bool takesOver() const {
    return unmaps() || hasAny({"Map", "Acquire", "Release", "Export", "Import", "Share", "Create",
                               "Free", "SetKernel", "clCommand", "MutableCommand", "Record"});
  }

 private:
  bool hasAny(std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(
        words, [this](std::string_view word) { return name_.find(word) != name_.npos; });
  }

  std::string_view name_;
};

}  // namespace bufscope::wire
