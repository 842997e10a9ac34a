#pragma once

#include <unordered_map>

#include "model/track/observer.h"
#include "model/track/trace_events.h"

namespace bufscope {

/// Knows which bytes nothing has written, and follows what kernels make of them until that reaches
/// the host. Bytes that anything unseen may have written count as written.
class UnwrittenBytes {
 public:
  explicit UnwrittenBytes(Observers& observers) : observers_(observers) {}

  /// For the launch whose step comes next.
  std::vector<UndefinedBytes> inputsOf(const TracedLaunch& launch) const;
  void take(const TraceStep& step);

 private:
  using ReadPtr = std::shared_ptr<UnwrittenRead>;
  struct Set {
    UndefinedBytes::Kind kind{};
    ByteRuns bytes;
    ReadPtr origin;  ///< Of derived ones.
  };
  struct Storage {
    bool isAllocation = false;
    std::vector<Set> sets;
  };
  struct Input {
    UndefinedBytes bytes;
    ReadPtr origin;
  };

  std::vector<Input> gather(const TracedLaunch& launch) const;
  std::vector<Set> setsIn(const Memory& memory, const Region& region) const;
  void define(const Memory& memory, const ByteRuns& bytes);
  void add(const Memory& memory, Set set, const Moment& by);
  void settle(const ReadPtr& read, UnwrittenRead::Fate fate, const Moment& by);
  void handOn(const Memory& memory, const Region& region, UnwrittenRead::Fate fate,
              const Moment& by);
  void transfer(const Command& command);
  void run(const Command& command, const TracedLaunch* launch);
  void addResults(const TracedLaunch& launch, const UndefinedUse& use, ReadPtr origin);

  Observers& observers_;
  std::unordered_map<BufferId, Storage> storages_;  ///< Roots with undefined bytes.
};

}  // namespace bufscope
