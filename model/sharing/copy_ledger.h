#pragma once

#include <deque>
#include <functional>
#include <map>

#include "model/data/span.h"
#include "model/sharing/copies.h"
#include "model/track/observer.h"

namespace bufscope {

/// Gives each memory object its verdict, and adds up and draws the copies and the cache maintenance
/// that follow from it. A device's first probe comes after the program, so all that may have to
/// wait.
class CopyLedger : public Observer {
 public:
  using Draw = std::function<void(TrackId, Span, std::string_view label)>;
  using Changed = std::function<void(Memory&)>;
  CopyLedger(const std::deque<Device>& devices, Draw draw, Changed changed)
      : devices_(devices), draw_(std::move(draw)), changed_(std::move(changed)) {}

  void onProcess(const Process& process) override;
  void onProcessEnd(const Process& process) override;
  void onCreate(Object& object) override;
  void onChange(Memory& memory) override;
  void onEnqueue(const CommandPtr& command) override;
  void onTimed(const Command& command, Interval interval, bool estimated) override;
  void onObservation(const Observation& seen) override;
  void onCacheRequest(const CacheRequest& request) override;

  /// After each frame of the stream, and at its end.
  void reconsider(bool streamIsOver);

 private:
  /// Past this many, those that wait are added up but not drawn.
  static constexpr std::size_t kMostWaiting = 1 << 19;

  struct Entry {
    HandOver handOver;
    StackId stack{};
    CallId call{};
    bool isFirstUpload = false;
  };
  struct Account {
    MemoryPtr memory;
    const Device* device = nullptr;  ///< That its verdict is for.
    bool onSeveralDevices = false;
    bool isFinal = false;
    bool used = false;
    bool paysForCaches = false;
    std::vector<Entry> waiting;
    std::uint64_t undrawnBytes = 0;
  };

  const Device* deviceOf(const Memory& memory) const;
  void judge(Account& account);
  void enter(Entry entry);
  void recordCopy(const Account& account, const Entry& entry);
  /// Adds to its verdict that fine-grained SVM would save its cache maintenance, if that is so.
  void adviseOnCaches(const Account& account);
  bool impliesCacheWork(const Account& account) const;

  const std::deque<Device>& devices_;
  Draw draw_;
  Changed changed_;
  std::map<BufferId, Account> accounts_;
  std::map<ProcessId, const Process*> running_;
  std::map<ProcessId, bool> cacheWorkSeen_;                ///< For those that have ended.
  mutable std::map<const Device*, bool> maintainsCaches_;  ///< By the driver table.
  std::size_t waitingCount_ = 0;
  std::size_t probedDevices_ = 0;
  bool emulated_ = false;
  bool over_ = false;
};

}  // namespace bufscope
