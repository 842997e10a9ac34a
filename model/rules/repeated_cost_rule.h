#pragma once

#include <map>

#include "model/rules/rule.h"

namespace bufscope {

/// The stretch of a run over which something repeats.
class Recurrence {
 public:
  void add(Time time) {
    if (count_++ != 0 && time > last_) pauses_.add(time - last_);
    last_ = std::max(last_, time);
  }
  std::uint64_t count() const { return count_; }

  /// Whether a fix is worth the reader's attention, by the time or by the bytes that it saves.
  bool isWorth(Time saved) const { return saved >= kLeastTime && saved >= pauses_.usual() / 100; }
  bool isWorthBytes(std::uint64_t saved) const {
    return saved >= kLeastBytes &&
           saved / kLeastBytes >= static_cast<std::uint64_t>(pauses_.usual() / kSecond);
  }

  /// A sum of durations that one stall, or a compiler's first run, does not sway.
  struct Sum {
    void add(Time duration) {
      all += duration;
      longest = std::max(longest, duration);
    }
    Time usual() const { return all - longest; }

    Time all = 0;
    Time longest = 0;
  };

 private:
  static constexpr Time kSecond = 1'000'000'000;
  static constexpr Time kLeastTime = 1'000'000;
  static constexpr std::uint64_t kLeastBytes = 1 << 20;  ///< In all, and for each second.

  std::uint64_t count_ = 0;
  Time last_ = 0;
  Sum pauses_;
};

/// A note on something slow that a call site does repeatedly. One time proves nothing, so the
/// occurrences are held back until there are many, or the process ends, and `Tally` is convincing.
/// An emulated run is not judged, since its times and copies are not the driver's.
template <typename Tally>
class RepeatedCostRule : public Rule {
 public:
  using Rule::Rule;

  void onProcess(const Process& process) override { emulated_ = process.checks.emulated; }
  void onProcessEnd(const Process& process) override {
    for (auto& [key, site] : sites_)
      if (site.process == process.info.id) judge(site);
  }

 protected:
  virtual bool isConvincing(const Tally& tally) const = 0;
  virtual Explanation explain(const Tally& tally) const = 0;
  virtual Evidence evidenceOf(const Tally& /*tally*/) const { return Evidence::Measured; }

  Tally& tallyAt(const Moment& at) { return sites_[siteOf(at)].tally; }

  /// After the tally has been brought up to date.
  void occur(ProcessId process, const Moment& at, MemoryPtr memory) {
    if (emulated_) return;
    Site& site = sites_[siteOf(at)];
    site.process = process;
    site.held.emplace_back(at, std::move(memory));
    if (site.reported || site.held.size() == kMostHeld) judge(site);
    if (site.held.size() == kMostHeld) site.held.resize(kMostHeld / 2);
  }

 private:
  static constexpr std::size_t kMostHeld = 256;

  struct Site {
    Tally tally;
    ProcessId process{};
    std::vector<std::pair<Moment, MemoryPtr>> held;
    bool reported = false;
  };

  void judge(Site& site) {
    if (site.held.empty() || (!site.reported && !isConvincing(site.tally))) return;
    if (!std::exchange(site.reported, true))
      rewordAtEnd(site.held.front().first, [this, &site] { return explain(site.tally).message; });
    for (const auto& [at, memory] : site.held) {
      Occurrence occurrence{Severity::Note, at, {}, evidenceOf(site.tally)};
      if (memory) occurrence.buffers.push_back(memory.get());
      report(occurrence, [&] { return explain(site.tally); });
    }
    site.held.clear();
  }

  std::map<std::uint32_t, Site> sites_;
  bool emulated_ = false;
};

}  // namespace bufscope
