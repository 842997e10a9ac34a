#include "model/diff/cause.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/data/wording.h"

namespace bufscope {
namespace {

using StepKind = WriteStep::Kind;

/// The last that can have made that byte differ. Kept launches have agreed so far, and so cannot.
const WriteStep* lastStepAt(const MemoryHistory& history, std::uint64_t offset) {
  const std::uint64_t place = history.rootOffsetOf(offset);
  for (auto step = history.steps.rbegin(); step != history.steps.rend(); ++step)
    if (!step->isKept && contains(step->region, place)) return &*step;
  return nullptr;
}

/// One of the memories that both launches may read.
class Input {
 public:
  Input(const RunLaunch& before, const RunLaunch& after, MemoryPair pair, const KnownErrors& errors)
      : before_(before), after_(after), pair_(std::move(pair)) {
    const auto known = errors.find(after.snapshot.kept.memories[pair_.after].storage);
    if (known != errors.end()) knownError_ = known->second;
  }

  const MemoryPair& pair() const { return pair_; }
  const MemoryHistory& history(bool ofEarlier) const {
    return ofEarlier ? before_.snapshot.memories[pair_.before].history
                     : after_.snapshot.memories[pair_.after].history;
  }
  Likelihood reading() const { return std::max(history(true).reading, history(false).reading); }
  bool isKept() const {
    return pair_.isComparable && !before_.snapshot.memories[pair_.before].before.empty() &&
           !after_.snapshot.memories[pair_.after].before.empty();
  }
  /// An earlier launch has left floats there that agree, but not in their bits.
  bool takesFloatsForIntegers() const {
    return knownError_ != 0 && std::ranges::none_of(pair_.type.components, &Component::isFloat);
  }
  const WriteStep* stepAt(const Difference& number, bool ofEarlier) const {
    return lastStepAt(history(ofEarlier), pair_.type.offsetOf(number.index) +
                                              pair_.type.components[number.component].offset);
  }

  /// Of the numbers that something has written, or of the others.
  Comparison compareWhere(bool isWritten, ComparisonOptions options) const {
    options.counts = [&](const Difference& number) {
      return isWritten == (stepAt(number, false) != nullptr || stepAt(number, true) != nullptr) &&
             isNoPointer(before_.snapshot, after_.snapshot, pair_.type, number);
    };
    return compareInputs(options);
  }
  /// What a kept launch has written counts too, since it may be what tells two jobs apart.
  Comparison compareJobs(const ComparisonOptions& options) const {
    if (!isKept()) return {};
    return std::ranges::any_of(history(false).steps, &WriteStep::isKept)
               ? compareInputs(options)
               : compareWhere(true, options);
  }
  Comparison compareInputs(ComparisonOptions options) const {
    options.inheritedError = knownError_;
    return compare(pair_.type, before_.inputOf(pair_.before), after_.inputOf(pair_.after), options);
  }
  DifferingNumber describe(const Difference& number) const {
    return {after_.snapshot, pair_.after, pair_.type, number};
  }

 private:
  const RunLaunch& before_;
  const RunLaunch& after_;
  MemoryPair pair_;
  double knownError_ = 0;
};

/// Those that it is sure to read come first.
std::vector<Input> inputsOf(const RunLaunch& before, const RunLaunch& after,
                            const KnownErrors& errors = {}) {
  const std::vector<MemoryPair> pairs = pairMemories(before.snapshot, after.snapshot);
  std::vector<Input> inputs;
  for (const Likelihood reading : {Likelihood::Certain, Likelihood::Possible})
    for (const MemoryPair& pair : pairs)
      if (const Input input(before, after, pair, errors); input.reading() == reading)
        inputs.push_back(input);
  return inputs;
}

std::string valuesText(const DifferingNumber& number) {
  return fmt::format("{} was {}, and is {} now", number.place(),
                     number.component.textOf(number.before), number.component.textOf(number.after));
}

/// Padding does not count, and floats have the tolerance.
bool areEqualValues(const ValueLayout& layout, const std::string& before, const std::string& after,
                    const Tolerance& tolerance) {
  if (before == after) return true;
  if (before.size() != after.size() || layout.size != after.size()) return false;
  return !compare(typeFrom("", layout), {Contents(before)}, {Contents(after)}, {tolerance}).first;
}

std::optional<Cause> findOtherSetting(const SnapshotInfo& before, const SnapshotInfo& after,
                                      const Tolerance& tolerance) {
  const auto cause = [&after](const char* kind, std::string text) {
    return Cause{.kind = kind, .text = std::move(text), .stack = after.stack};
  };
  const WorkSizes& earlier = before.kept.sizes;
  const WorkSizes& later = after.kept.sizes;
  if (before.kept.arguments.size() != after.kept.arguments.size())
    return cause("argument", "The kernel has other arguments.");
  for (std::size_t index = 0; index < after.kept.arguments.size(); ++index) {
    const wire::KeptArgument& was = before.kept.arguments[index];
    const wire::KeptArgument& now = after.kept.arguments[index];
    const ValueLayout layout =
        index < after.parameters.size() ? after.parameters[index].layout : ValueLayout();
    if (was.kind != now.kind || was.sampler != now.sampler || was.offset != now.offset)
      return cause("argument", fmt::format("The host passes something else as {}.",
                                           after.parameterName(index)));
    if (!areEqualValues(layout, was.bytes, now.bytes, tolerance))
      return cause("argument",
                   fmt::format("The argument {} was {}, and is {} now.", after.parameterName(index),
                               valueText(layout, {was.size, was.bytes}),
                               valueText(layout, {now.size, now.bytes})));
  }
  // Programs round the global size up to a work-group size that they ask the device for.
  if (earlier.offset != later.offset ||
      (earlier.global != later.global && earlier.group == later.group))
    return cause("work-size", fmt::format("The work size was {} from {}, and is {} from {} now.",
                                          extentText(earlier.global, earlier.dimensions),
                                          extentText(earlier.offset, earlier.dimensions),
                                          extentText(later.global, later.dimensions),
                                          extentText(later.offset, later.dimensions)));
  return std::nullopt;
}

struct StepWords {
  const char* kind;
  const char* text;
  const char* role;
};

/// By WriteStep::Kind.
constexpr std::array<StepWords, 9> kStepWords{{
    {"creation", "It was created from other host data.", "{} is created here"},
    {"host-array", "It comes from the buffer's host memory (CL_MEM_USE_HOST_PTR).",
     "{} is created with CL_MEM_USE_HOST_PTR here"},
    {"outside", "The host or another device writes it with no OpenCL call.", "{} is created here"},
    {"upload", "The host uploaded other data.", "{} is written here"},
    {"fill", "It was filled with another value.", "{} is filled here"},
    {"copy", "It was copied from a buffer that differs.", "{} is copied to here"},
    {"map", "The host left other data in a mapped region, or did not replace what differed.",
     "{} is mapped for writing here"},
    {"launch",
     "An earlier launch that was not compared may have written it. A higher --snapshots keeps "
     "more.",
     "{} may be written here"},
    {"unknown", "Too many commands have written the buffer since to tell which one it was.", ""},
}};

Cause causeOf(const Input& input, const Difference& number) {
  const WriteStep* earlier = input.stepAt(number, true);
  const WriteStep* later = input.stepAt(number, false);
  // A step that one run lacks is the likelier cause than what both began with.
  const bool isOfEarlier =
      later == nullptr || (earlier != nullptr && later->kind <= StepKind::HostArray &&
                           earlier->kind > StepKind::HostArray);
  const WriteStep& step = *(isOfEarlier ? earlier : later);
  const StepWords& words = kStepWords[bufscope::number(step.kind)];
  const DifferingNumber described = input.describe(number);
  const bool isInBoth = earlier != nullptr && later != nullptr;
  const std::string why = isInBoth ? words.text
                                   : fmt::format("Nothing has written it in the {} run.",
                                                 isOfEarlier ? "later" : "earlier");
  return {isInBoth ? words.kind : "unwritten",
          fmt::format("{}. {}", valuesText(described), why),
          described,
          step.stack,
          fmt::format(fmt::runtime(words.role), described.name),
          isOfEarlier};
}

/// Mistakes that give a buffer other values, the most telling first.
constexpr std::array kRulesOnBuffer{
    "host-write-outside-map",  "write-through-read-map",    "stale-map-pointer",
    "host-access-in-flight",   "map-not-awaited",           "invalidate-discards-data",
    "access-outside-map",      "dma-buf-unsynced",          "used-while-camera-owns",
    "host-memory-freed",       "host-memory-too-small",     "unordered-access",
    "kernel-on-mapped-buffer", "transfer-on-mapped-buffer", "overlapping-host-memory",
    "overlapping-write-maps",  "read-before-write"};
/// Those that give the host stale values, which it may then put into any buffer.
constexpr std::array kRulesOnHost{"host-read-outside-map", "map-not-awaited",
                                  "host-access-in-flight", "stale-map-pointer"};

BufferId rootOf(const Report& report, BufferId buffer) {
  constexpr int kDeepest = 4;
  for (int depth = 0; depth < kDeepest; ++depth) {
    const auto found = report.buffers.find(buffer);
    if (found == report.buffers.end() || found->second.parent == BufferId{}) break;
    buffer = found->second.parent;
  }
  return buffer;
}

const Finding* findingOn(const Report& report, std::string_view rule,
                         std::optional<BufferId> buffer, Time before) {
  for (const Finding& finding : report.findings) {
    const auto isIt = [&](BufferId each) {
      return rootOf(report, each) == rootOf(report, *buffer);
    };
    if (finding.rule == rule &&
        (buffer ? std::ranges::any_of(finding.buffers, isIt) : finding.time < before))
      return &finding;
  }
  return nullptr;
}

struct Run {
  const Report& report;
  const SnapshotInfo& snapshot;
  std::size_t memory;
};

void addFinding(Cause& cause, const Run& earlier, const Run& later) {
  const auto search = [&](const auto& rules, bool isOnBuffer) {
    for (const char* rule : rules) {
      if (cause.finding ||
          (cause.kind == "unwritten") != (std::string_view(rule) == "read-before-write"))
        continue;
      for (const Run* run : {&earlier, &later}) {
        const BufferId buffer = run->snapshot.memories[run->memory].buffer;
        if (const Finding* found =
                findingOn(run->report, rule, isOnBuffer ? std::optional(buffer) : std::nullopt,
                          run->snapshot.time)) {
          cause.finding = *found;
          cause.isFindingOfEarlierRun = run == &earlier;
        }
      }
    }
  };
  search(kRulesOnBuffer, true);
  if (cause.kind == "upload" || cause.kind == "map" || cause.kind == "creation")
    search(kRulesOnHost, false);
  if (!cause.finding || cause.finding->rule != "host-write-outside-map") return;
  cause.kind = "host-array";
  cause.text = valuesText(*cause.number) +
               ". The host changed the buffer's memory without mapping it, so a driver that keeps "
               "a copy computes on stale data.";
}

/// Whether that is sure to be why the results differ.
bool explains(const Input& input, const Divergence& divergence, const ComparisonOptions& options) {
  if (input.reading() != Likelihood::Certain) return false;
  if (input.history(true).steps.empty() && input.history(false).steps.empty()) return true;
  if (input.pair().after != divergence.memory) return false;
  ComparisonOptions atResult = options;
  atResult.counts = [&](const Difference& number) {
    return number.index == divergence.number.index;
  };
  return input.compareInputs(atResult).first.has_value();
}

}  // namespace

bool haveEqualInputs(const RunLaunch& before, const RunLaunch& after, const Tolerance& tolerance) {
  return !findOtherSetting(before.snapshot, after.snapshot, tolerance) &&
         std::ranges::none_of(inputsOf(before, after), [&](const Input& input) {
           return input.compareJobs({.tolerance = tolerance, .stopsAtFirst = true})
               .first.has_value();
         });
}

std::pair<bool, std::uint64_t> distanceOfInputs(const RunLaunch& before, const RunLaunch& after,
                                                const Tolerance& tolerance) {
  std::uint64_t differing = 0;
  for (const Input& input : inputsOf(before, after))
    differing += input.compareJobs({tolerance}).differing;
  return {findOtherSetting(before.snapshot, after.snapshot, tolerance).has_value(), differing};
}

void findCause(Divergence& divergence, const RunLaunch& before, const RunLaunch& after,
               const Report& earlier, const Report& later, const KnownErrors& errors,
               const ComparisonOptions& options) {
  const auto blame = [&](Cause cause, const Input& input) {
    addFinding(cause, {earlier, before.snapshot, input.pair().before},
               {later, after.snapshot, input.pair().after});
    divergence.cause = std::move(cause);
  };
  divergence.cause = findOtherSetting(before.snapshot, after.snapshot, options.tolerance);
  const std::vector<Input> inputs = inputsOf(before, after, errors);
  for (const Input& input : inputs) {
    if (divergence.cause) return;
    const std::string& name = after.snapshot.memories[input.pair().after].name;
    if (!input.isKept()) {
      divergence.notes.push_back(
          fmt::format("Its input {} could not be compared, and may differ.", name));
      continue;
    }
    if (input.takesFloatsForIntegers()) continue;
    if (const auto first = input.compareWhere(true, options).first)
      blame(causeOf(input, *first), input);
  }
  for (const Input& input : inputs) {
    if (divergence.cause) return;
    if (!input.isKept()) continue;
    if (input.takesFloatsForIntegers()) {
      divergence.inputError = std::max(divergence.inputError, 1.0);
      continue;
    }
    const Comparison unwritten = input.compareWhere(false, options);
    if (!unwritten.first) {
      divergence.inputError =
          std::max(divergence.inputError, input.compareInputs(options).largestError);
      continue;
    }
    const DifferingNumber number = input.describe(*unwritten.first);
    if (!explains(input, divergence, options)) {
      divergence.notes.push_back(
          fmt::format("Bytes of {} that nothing has written differ, from {} on. They matter if the "
                      "kernel reads them.",
                      number.name, number.place()));
      continue;
    }
    const auto buffer = later.buffers.find(number.buffer);
    blame({"unwritten", valuesText(number) + ". Nothing has written it, and the kernel reads it.",
           number, buffer != later.buffers.end() ? buffer->second.createdAt : StackId{},
           number.name + " is created here, with no contents"},
          input);
  }
  if (before.snapshot.kept.sizes != after.snapshot.kept.sizes && !divergence.cause)
    divergence.notes.emplace_back("The two launches have different work-group sizes.");
}

}  // namespace bufscope
