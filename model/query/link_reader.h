#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "model/data/links.h"

namespace bufscope {

class Database;

/// Reads how calls, commands, events and buffers hang together. See Session::links().
class LinkReader {
 public:
  /// No list is longer.
  static constexpr std::size_t kLimit = 1000;

  explicit LinkReader(Database& database) : database_(database) {}

  /// What `call` enqueued. Empty if it enqueued nothing, or the command has no times yet.
  std::optional<CommandInfo> command(CallId call);
  /// The commands that `call` waits for: through its wait list, or as the last of a finished queue.
  /// An in-order queue's own order is not listed.
  std::vector<CommandInfo> awaitedBy(CallId call);
  /// The life of the event that `call` made, in order. Empty if the program asked for none. Of a
  /// longer life, it has the beginning and the last step.
  std::vector<EventStep> eventOf(CallId call);
  /// Each buffer with each kernel that was launched on it, however many.
  std::vector<std::pair<BufferId, LabelId>> kernelsOfBuffers();

 private:
  Database& database_;
};

}  // namespace bufscope
