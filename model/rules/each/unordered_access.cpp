#include "model/rules/recent_uses.h"
#include "model/rules/rule.h"

namespace bufscope::rules {
namespace {

struct Side {
  const Command& command;
  const Use& use;
};

class UnorderedAccess : public Rule {
 public:
  using Rule::Rule;

  void onAdmit(const CommandPtr& command) override {
    for (const Use& use : command->uses) {
      // Kernels at the two ends of a pipe are meant to run together.
      if (use.access == Access::None || use.memory->info.kind == BufferKind::Pipe) continue;
      // Fine-grained SVM is made for that too, and an indirect use may be none.
      const Memory& root = use.memory->root();
      if (command->isKernels(use) && root.isAllocation() &&
          (root.info.grain == Grain::Fine || (&root == use.memory.get() && !use.pointsAt)))
        continue;
      check({*command, use});
      uses_.add(command, use);
    }
  }
  void onComplete(const Command& command) override { uses_.forget(command); }

 private:
  /// A kernel is taken to touch all of an argument, which proves nothing about a part of it.
  static bool isProven(const Side& a, const Side& b) {
    const auto covers = [](const Side& whole, const Side& kernel) {
      const Region& range = whole.use.region;
      return !kernel.command.isKernels(kernel.use) ||
             (range.offset <= kernel.use.region.offset && range.end() >= kernel.use.region.end() &&
              range.bytes() >= kernel.use.region.bytes());
    };
    // Two kernels may share a buffer between them, by offsets in their arguments.
    const auto writesOver = [](const Side& writer, const Side& other) {
      return writer.use.access == Access::Write &&
             (!writer.use.code || writer.use.memory->image || !other.command.isKernels(other.use));
    };
    return ((writesOver(a, b) || writesOver(b, a)) && covers(a, b) && covers(b, a)) ||
           meetAtOneByte(a, b) || meetAtOneByte(b, a);
  }

  /// A byte that the code shows a kernel to touch, as an offset in the storage.
  static std::optional<std::uint64_t> byteOf(const Use& use, bool stored) {
    const auto offset = !use.code ? std::nullopt : stored ? use.code->storesAt : use.code->loadsAt;
    if (!offset || use.memory->image || *offset >= use.region.bytes()) return std::nullopt;
    return use.region.offset + use.pointsAt.value_or(0) + *offset;
  }

  static bool meetAtOneByte(const Side& kernel, const Side& other) {
    return std::ranges::any_of(std::array{true, false}, [&](bool stored) {
      const auto byte = byteOf(kernel.use, stored);
      if (!byte) return false;
      if (!other.command.isKernels(other.use))
        return (stored || other.use.writes()) && overlap({*byte, 1}, other.use.region);
      return stored && (byte == byteOf(other.use, true) || byte == byteOf(other.use, false));
    });
  }

  /// How far a kernel goes from a pointer is not known, and programs carve up their allocations.
  static Region surelyTouched(const Use& use) {
    return use.pointsAt ? Region{*use.pointsAt, 1} : use.region;
  }

  void check(const Side& side) {
    std::optional<RecentUses::Entry> worst;
    bool proven = false;
    std::size_t conflicts = 0;
    const Region touched = surelyTouched(side.use);
    const RecentUses::Wanted wanted{!side.use.writes(), touched.offset, touched.end()};
    uses_.findUnordered(side.command, *side.use.memory, wanted,
                        [&](const RecentUses::Entry& other) {
                          if (!overlap(touched, surelyTouched(*other.use))) return false;
                          proven = isProven(side, {*other.command, *other.use});
                          if (proven || !worst) worst = other;
                          // There is a finding by then, and only its severity is at stake.
                          constexpr std::size_t kEnough = 256;
                          return proven || ++conflicts == kEnough;
                        });
    if (!worst) return;
    const Side other{*worst->command, *worst->use};
    const bool isLater = side.command.call.call > other.command.call.call;
    const Side& later = isLater ? side : other;
    if (isBlamed(later.command.call)) return;
    const Side& earlier = isLater ? other : side;
    suspect(later.command.call);
    postpone(later.command.call,
             [this, earlier, later, proven, first = earlier.command.shared_from_this(),
              second = later.command.shared_from_this()](const EvidenceWait& waited) {
               if (proven) {
                 judge(earlier, later, Evidence::Observed);
                 return true;
               }
               const auto firstAccess = accessOf(*first, earlier.use, waited);
               const auto secondAccess = accessOf(*second, later.use, waited);
               if (!firstAccess || !secondAccess) return false;
               Use firstUse = earlier.use;
               Use secondUse = later.use;
               firstUse.access = *firstAccess;
               secondUse.access = *secondAccess;
               const bool measured = isProven({*first, firstUse}, {*second, secondUse});
               if (firstUse.writes() || secondUse.writes())
                 judge({*first, firstUse}, {*second, secondUse},
                       measured ? Evidence::Measured : Evidence::Observed);
               return true;
             });
  }

  static bool isKnownWriter(const Side& side) {
    return side.use.access == Access::Write || (side.use.writes() && side.use.code);
  }

  void judge(const Side& earlier, const Side& later, Evidence evidence) {
    const bool proven = isProven(earlier, later);
    report({.severity = proven                                           ? Severity::Error
                        : isKnownWriter(earlier) || isKnownWriter(later) ? Severity::Warning
                                                                         : Severity::Note,
            .at = later.command.call,
            .buffers = {later.use.memory.get(), earlier.use.memory.get()},
            .evidence = evidence,
            .cause = earlier.command.call.stack},
           [&] { return explain(earlier, later, proven); });
  }

  static std::string describe(const Side& side) {
    const std::string range = rangeText(*side.use.memory, side.use.region);
    return fmt::format("{} on {} {} {}{}", named(side.command), named(*side.command.queue),
                       verbOf(side.command, side.use), range == "all" ? "" : range + " of ",
                       named(*side.use.memory));
  }

  static Explanation explain(const Side& earlier, const Side& later, bool proven) {
    const bool oneQueue = earlier.command.queue == later.command.queue;
    Explanation text{
        .title = "Two commands use the same memory without synchronization",
        .message =
            fmt::format("{}, and {}. {}", capitalised(describe(earlier)), describe(later),
                        oneQueue ? "The queue is out-of-order, and no event or barrier orders them."
                                 : "No event or wait orders them, so either may run first."),
        .fix = oneQueue
                   ? "Pass the first command's event in this one's wait list, or enqueue a barrier "
                     "between them."
                   : "Pass the first command's event in this one's wait list, and flush its queue.",
        .related = {
            {fmt::format("{} is enqueued here", named(earlier.command)), earlier.command.call}}};
    if (proven) return text;
    const Side& doubtful = earlier.use.access == Access::MayWrite ? earlier : later;
    if (!isKnownWriter(earlier) && !isKnownWriter(later))
      text.message += unknownCodeText(doubtful.command, doubtful.use);
    else
      text.fix += " If the kernel uses only other bytes, give it a sub-buffer of those.";
    return text;
  }

  RecentUses uses_{findings().unjudged()};
};

}  // namespace

RuleKind unordered_access() {
  return {
      .id = "unordered-access",
      .severity = Severity::Error,
      .summary = "Two commands touch the same bytes, one writes, and nothing orders them.",
      .explanation =
          "Commands on different queues, or on an out-of-order queue, are ordered only by events, "
          "barriers and waits on the host. Time and clFlush order nothing. Transfers count by "
          "their exact bytes, row by row, and a kernel may touch the whole of each argument. It is "
          "a warning where the write depends on data, or the two may use different bytes. It is a "
          "note where only a kernel whose code is unknown may write.",
      .lookAlikes =
          "Commands that only read. Ranges, rectangles or sub-buffers that do not overlap. Order "
          "through a marker, a barrier, a callback, a polled event, or a user event that is set "
          "later. Kernels on fine-grained SVM, or with different pointers into one allocation.",
      .fix = "Make the later command wait for the earlier one's event.",
      .pyOpenClFix = "Pass wait_for=[event].",
      .drivers =
          "Drivers that run all queues on one engine in order of submission hide it. Those with "
          "separate copy engines (NVIDIA, AMD) or a thread pool (PoCL) run the two together.",
      .spec = "Execution Model: Host-Side and Device-Side Commands",
      .precedence = Precedence::Last,
      .make = makeRule<UnorderedAccess>};
}

}  // namespace bufscope::rules
