#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

class HostAccessInFlight : public Rule {
 public:
  using Rule::Rule;

  void onObservation(const Observation& seen) override {
    if (seen.fact.kind != wire::FactKind::InFlight) return;
    const Moment at = seen.caught.value_or(seen.command->call);
    if (last_.isContinuedBy(number(seen.command->call.call), siteOf(at))) return;
    if (!seen.fact.has(wire::kIfAliased)) suspect(seen.command->call);
    postpone(at, [this, seen, at](const EvidenceWait& waited) {
      const std::optional<bool> holds = isConfirmed(seen, waited);
      // A driver that copies fills a mapped region itself.
      if (holds == false && seen.memory &&
          mapMemoryOf(*seen.memory, waited) == wire::MapMemory::Unknown)
        omit(Omission::UnprovenChange);
      if (holds != true || (seen.memory && sharesHostMemory(*seen.memory)))
        return holds.has_value();
      Occurrence occurrence{
          .severity = Severity::Error, .at = at, .evidence = Evidence::Measured, .access = &seen};
      if (seen.memory) occurrence.buffers = {seen.memory.get()};
      report(occurrence, [&] { return explain(seen); });
      return true;
    });
  }

 private:
  Explanation explain(const Observation& seen) const {
    const Command& command = *seen.command;
    const bool maps = command.action() == wire::Action::Map;
    const bool uploads = !maps && seen.use != nullptr && seen.use->writes();
    const char* noun = maps ? "map" : uploads ? "write" : "read";
    const std::string object = fmt::format(
        "the {} of the non-blocking {}{}",
        maps      ? "mapped region"
        : uploads ? "source"
                  : "destination",
        noun, seen.memory ? fmt::format(" {} {}", uploads ? "to" : "of", named(*seen.memory)) : "");
    Explanation text{
        .title = fmt::format("The host uses the memory of a non-blocking {} before it is complete",
                             noun),
        .message = fmt::format("{} before anything has waited for it. {}", accessText(seen, object),
                               uploads ? "The device may get the old data, the new data, or a mix."
                               : seen.stores() ? "The driver may write over them afterwards."
                                               : "The data may not have arrived."),
        .fix = fmt::format(
            "Wait for the {}'s event first, or pass CL_TRUE; clFlush does not wait.{}", noun,
            uploads
                ? " To continue without waiting, alternate between two arrays (double buffering)."
                : ""),
        .related = {
            {fmt::format("{} is enqueued here, with CL_FALSE", named(command)), command.call}}};
    if (!seen.caught && seen.during)
      text.related.push_back({"the memory has changed before this call", *seen.during});
    return text;
  }

  LastAccess last_;
};

}  // namespace

RuleKind host_access_in_flight() {
  return {
      .id = "host-access-in-flight",
      .severity = Severity::Error,
      .summary =
          "The host touches the memory of a non-blocking transfer or map before it is complete.",
      .explanation =
          "That memory belongs to the driver until the program knows that the command is complete: "
          "by a wait, a later blocking call on the same in-order queue, a callback or a polled "
          "status. Checksums find a changed source. A changed destination shows under emulation, "
          "and a read of one under --check access.",
      .lookAlikes =
          "Reading a write's source, or feeding several writes from it. A later command that uses "
          "a "
          "read's destination in order. Fill patterns and kernel arguments, which the call copies.",
      .fix = "Wait for the command's event before touching the memory.",
      .pyOpenClFix = "Call event.wait(), or pass is_blocking=True.",
      .drivers =
          "It works while the queue is idle and the copy is quick, or where the driver copies "
          "small "
          "transfers during the call. It fails under load, on any driver.",
      .spec = "Reading, Writing and Copying Buffer Objects",
      .make = makeRule<HostAccessInFlight>};
}

}  // namespace bufscope::rules
