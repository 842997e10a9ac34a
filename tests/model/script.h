#pragma once

#include <set>

#include "model/rules/rule.h"
#include "model/track/tracker.h"

namespace bufscope::test {

using Fields = std::vector<std::pair<wire::Field, std::uint64_t>>;

/// Feeds the real tracker and rules the records that an agent would write. For programs that no
/// driver at hand can run, and interleavings that none can be made to produce.
class Script : SymbolSink {
 public:
  explicit Script(Observer* observer = nullptr, Observer* another = nullptr);

  void record(wire::Kind kind, const Fields& fields = {}, std::uint16_t code = 0);
  /// Each call has a site of its own, unless `site` is set. Gives its id.
  CallId begin(wire::Api api, const Fields& inputs);
  void end(const Fields& outputs = {}) { record(wire::Kind::CallEnd, outputs); }
  CallId call(wire::Api api, const Fields& inputs, const Fields& outputs = {});

  /// Each record also takes a microsecond.
  void pass(Time duration) { time_ += duration; }
  std::uint64_t clock() const { return time_; }

  std::uint64_t newHandle() { return lastHandle_ += 16; }
  std::uint64_t queue(bool outOfOrder = false);
  /// With contents.
  std::uint64_t buffer(std::uint64_t bytes = 64);

  /// Ends the process in an orderly way, and gives the errors and warnings.
  std::vector<Finding> finish();
  /// Their rules.
  std::vector<std::string> faults();

  const Tracker& tracker() const { return tracker_; }
  const StackCatalog& stacks() const { return stacks_; }

  std::uint32_t thread = 1;
  std::uint32_t site = 0;
  std::string text;            ///< Of the next call or other record.
  std::vector<Finding> notes;  ///< After finish().
  std::set<CallId> blamed;     ///< Also those that are listed under another call's finding.

 private:
  void addAddress(const SymbolArchive::Address&, std::span<const Frame>) override {}
  void addStack(StackId, std::span<const SymbolArchive::Address* const>, std::size_t) override {}
  void addTailCalls(const SymbolArchive::Address&, const std::string&,
                    std::span<const std::uint64_t>) override {}
  void moveUserFrame(StackId, std::size_t) override {}
  void addBufferName(StackId, const std::string&) override {}
  void addSourceLine(const std::string&, bool, int, const std::string&) override {}
  void markSourceChanged(const std::string&) override {}

  StackCatalog stacks_{*this, SymbolArchive()};
  Findings findings_{stacks_, [this](const Finding&, const Occurrence& occurrence) {
                       if (occurrence.severity != Severity::Note) blamed.insert(occurrence.at.call);
                     }};
  std::vector<std::unique_ptr<Rule>> rules_;
  Tracker tracker_{stacks_};
  std::uint64_t time_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t lastHandle_ = 0x10000;
  std::uint32_t stack_ = 0;
};

}  // namespace bufscope::test
