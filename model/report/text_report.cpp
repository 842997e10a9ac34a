#include "model/report/text_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include <array>

#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/query/blind_spots.h"
#include "model/query/checks_text.h"
#include "model/query/zero_copy_text.h"
#include "model/report/kernel_report.h"
#include "model/report/memory_report.h"
#include "model/report/plain_text.h"
#include "model/report/snapshot_report.h"
#include "model/report/time_report.h"
#include "model/symbols/user_frame.h"

namespace bufscope {
namespace {

class TextWriter {
 public:
  TextWriter(const Report& report, bool colour) : report_(report), colour_(colour) {}

  std::string write() {
    for (const Finding& finding : report_.findings) add(finding);
    text_ += memorySection(report_, [this](StackId stack) { return placeOf(stack); });
    text_ += kernelSection(report_, [this](StackId stack) { return placeOf(stack); });
    text_ += snapshotSection(report_);
    text_ += timeSection(report_, [this](StackId stack) { return placeOf(stack); });
    addUnfinishedCalls();
    addZeroCopy();
    if (report_.summary.emulated) text_ += wrapped("note: ", kEmulationRemark);
    for (const std::string& remark : otherRemarks(report_.summary))
      text_ += wrapped("note: ", remark);
    text_ += unjudgedLines(report_.summary);
    addClosing();
    return std::move(text_);
  }

  std::string write(const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) add(finding);
    return std::move(text_);
  }

  std::string headline(const Finding& finding) const {
    constexpr std::array kStyles{"1;36", "1;35", "1;31"};
    return fmt::format(
        "{}: {}: {} [{}]{}\n", painted(placeOf(finding.stack), "1"),
        painted(nameOf(finding.severity), kStyles.at(number(finding.severity))),
        painted(printable(finding.title), "1"), printable(finding.rule),
        finding.count > 1 ? fmt::format(" ({})", counted(finding.count, "time")) : "");
  }

 private:
  std::string painted(std::string_view text, std::string_view style) const {
    return bufscope::painted(text, style, colour_);
  }

  std::string placeOf(StackId stack) const { return reportedPlace(report_, stack); }

  void addSource(StackId stack) {
    const Frame* frame = report_.location(stack);
    const Excerpt excerpt = frame != nullptr ? report_.session.excerpt(*frame, 0) : Excerpt();
    if (excerpt.newerThanProgram)
      changedSources_[report_.shortPath(frame->file)] = isScriptFrame(*frame);
    if (excerpt.lines.empty()) return;
    text_ += fmt::format("{:>7} | {}\n", frame->line, printable(excerpt.lines.front()));
  }

  void addFrame(std::string_view lead, const Frame& frame) {
    const std::string place = frame.file.empty()
                                  ? placeText(frame)
                                  : fmt::format("{}:{}", report_.shortPath(frame.file), frame.line);
    text_ += printable(fmt::format("        {} {}, in {}", lead, place, frame.function)) + '\n';
  }

  /// From the line that is blamed down to the OpenCL call.
  void addHelpers(StackId id) {
    const Stack& stack = report_.session.stack(id);
    const std::vector<std::size_t> path = findUserPath(stack.frames);
    for (auto index = path.rbegin(); index != path.rend(); ++index)
      if (*index < stack.userFrame) addFrame("through", stack.frames[*index]);
  }

  void addEachCaller(const Finding& finding) {
    constexpr std::size_t kMaxListed = 4;
    const std::size_t count = finding.callers.size();
    for (const Finding& caller : std::span(finding.callers).first(std::min(count, kMaxListed)))
      if (const Frame* frame = report_.location(caller.stack))
        addFrame(&caller == finding.callers.data() ? "called from" : "   and from", *frame);
    if (count > kMaxListed)
      text_ += fmt::format("           and from {}\n", counted(count - kMaxListed, "other line"));
  }

  /// A line in a helper says little without the line that called the helper.
  void addCallers(StackId id) {
    constexpr int kMaxCallers = 3;
    const Stack& stack = report_.session.stack(id);
    int shown = 0;
    for (std::size_t i = stack.userFrame + 1; i < stack.frames.size() && shown < kMaxCallers; ++i) {
      const Frame& frame = stack.frames[i];
      if (stack.frames[i - 1].function == "main") break;
      const Excerpt excerpt = report_.session.excerpt(frame, 0);
      if (excerpt.lines.empty() && !excerpt.newerThanProgram) continue;
      addFrame("called from", frame);
      ++shown;
    }
  }

  void add(const Finding& finding) {
    text_ += headline(finding);
    addSource(finding.stack);
    addHelpers(finding.stack);
    finding.callers.empty() ? addCallers(finding.stack) : addEachCaller(finding);
    text_ += wrapped("  ", finding.message);
    for (const Step& step : finding.related) {
      text_ += fmt::format("  {}: {}\n", painted(placeOf(step.stack), "1"), printable(step.role));
      if (step.call != finding.call) addSource(step.stack);
    }
    text_ += wrapped("  fix: ", finding.fix);
    if (finding.severity != Severity::Note) {
      text_ += wrapped("  drivers: ", finding.drivers);
      text_ += wrapped("  spec: ", finding.spec);
    }
    text_ += '\n';
  }

  void addUnfinishedCalls() {
    if (report_.summary.detached) return;
    const std::vector<UnfinishedCall> calls = report_.session.unfinishedCalls();
    std::map<ThreadId, std::string> names;
    for (const ThreadInfo& thread : report_.session.threads()) names[thread.id] = thread.name;
    for (const UnfinishedCall& call : calls) {
      text_ += fmt::format("{}: {} had been in {} for {} when the capture ended\n",
                           painted(placeOf(call.stack), "1"), printable(names[call.thread]),
                           printable(call.function),
                           durationText(report_.summary.duration - call.start));
      addSource(call.stack);
    }
    if (!calls.empty()) text_ += '\n';
  }

  /// One line for each way that buffers were made and treated, those that copied most first.
  void addZeroCopy() {
    struct Group {
      const BufferInfo* first = nullptr;
      std::uint64_t count = 0;
      ZeroCopy sum;
    };
    ZeroCopyTally tally;
    std::map<std::pair<StackId, Verdict>, Group> bySite;
    for (const auto& [id, buffer] : report_.buffers) {
      tally.add(buffer);
      if (!isHostShared(buffer)) continue;
      Group& group = bySite[{buffer.createdAt, buffer.zeroCopy.verdict}];
      if (group.count++ == 0) group.first = &buffer;
      group.sum += buffer.zeroCopy;
    }
    if (bySite.empty()) return;
    text_ += wrapped("", tally.sentence(report_.summary));
    std::vector<Group> groups;
    groups.reserve(bySite.size());
    for (const auto& [site, group] : bySite) groups.push_back(group);
    std::ranges::stable_sort(groups, std::greater(), [](const Group& each) {
      return std::pair(each.first->zeroCopy.verdict == Verdict::No, each.sum.copiedBytes);
    });
    constexpr std::size_t kMostGroups = 6;
    for (const Group& group : std::span(groups).first(std::min(groups.size(), kMostGroups))) {
      const ZeroCopy& answer = group.first->zeroCopy;
      std::string line = fmt::format(
          "{}{}: {}", group.first->name,
          group.count > 1 ? fmt::format(" and {} more", countText(group.count - 1)) : "",
          nameOf(answer.verdict));
      if (answer.evidence) line += fmt::format(" ({})", nameOf(*answer.evidence));
      if (group.sum.copiedBytes > 0) line += ", copied " + copiesText(group.sum);
      text_ +=
          wrapped("  ", answer.evidence == Evidence::Measured ? line : line + ". " + answer.reason);
    }
    if (groups.size() > kMostGroups) text_ += "  --format json lists the others.\n";
    text_ += '\n';
  }

  void addClosing() {
    const Summary& summary = report_.summary;
    text_ += unusedSuppressionsText(report_);
    for (const auto& [file, isScript] : changedSources_)
      text_ +=
          wrapped("note: ", file + (isScript ? " has changed since the program started, so its "
                                               "lines are not quoted. Run it again to see them."
                                             : " is newer than the program, so its lines are "
                                               "not quoted. Build again to see them."));

    text_ += outcomeText(report_) + '\n';
    text_ += wrapped("", checksText(summary) + " " + blindSpotsText(summary, report_.kinds()));
    text_ += painted(totalsText(report_), "1") + '\n';
  }

  const Report& report_;
  bool colour_;
  std::map<std::string, bool> changedSources_;  ///< True for a script.
  std::string text_;
};

}  // namespace

std::string findingsText(const Report& report, const std::vector<Finding>& findings, bool colour) {
  return TextWriter(report, colour).write(findings);
}

std::string reportedPlace(const Report& report, StackId stack) {
  const Frame* frame = report.location(stack);
  if (frame == nullptr) return "unknown place";
  if (!frame->file.empty())
    return printable(fmt::format("{}:{}", report.shortPath(frame->file), frame->line));
  return printable(frame->function.empty()
                       ? placeText(*frame)
                       : fmt::format("{} ({})", placeText(*frame), frame->function));
}

std::string headlineText(const Report& report, const Finding& finding, bool colour) {
  return TextWriter(report, colour).headline(finding);
}

std::string unusedSuppressionsText(const Report& report) {
  std::string text;
  for (const Suppression& entry : report.unusedSuppressions)
    text += printable(fmt::format("{}:{}: note: unused suppression: {}", entry.origin, entry.line,
                                  entry.text)) +
            '\n';
  return text;
}

std::string unjudgedLines(const Summary& summary) {
  std::string text;
  for (const Unjudged& entry : summary.unjudged)
    text += wrapped("not checked: ", unjudgedText(entry));
  return text;
}

std::string unjudgedClosing(const Summary& summary) {
  if (summary.unjudged.empty()) return "";
  return printable(fmt::format(" {}Not fully checked: {}.",
                               summary.lacksCalls() ? "Calls are missing. " : "",
                               unjudgedSubjects(summary)));
}

std::string outcomeText(const Report& report) {
  const Summary& summary = report.summary;
  std::string ending = summary.detached ? "was left running" : "did not end within the capture";
  if (summary.signal) ending = "was ended by " + signalText(*summary.signal);
  if (summary.exitCode) ending = fmt::format("exited with {}", *summary.exitCode);
  return fmt::format("{} {} after {}: {}, {}, {}.",
                     summary.argv.empty() ? "The program" : printable(programName(summary.argv)),
                     ending, durationText(summary.duration), counted(summary.calls, "call"),
                     counted(report.buffers.size() + summary.droppedBuffers, "buffer"),
                     summary.lostRecords > 0 ? counted(summary.lostRecords, "record") + " lost"
                     : summary.lacksCalls()  ? "some calls missing"
                                             : "nothing lost");
}

std::string totalsText(const Report& report) {
  const std::size_t errors = report.countFrom(Severity::Error);
  const std::size_t warnings = report.countFrom(Severity::Warning) - errors;
  const std::size_t notes = report.findings.size() - errors - warnings;
  return fmt::format("{}, {}, {}{}.{}", counted(errors, "error"), counted(warnings, "warning"),
                     counted(notes, "note"), suppressedText(report),
                     unjudgedClosing(report.summary));
}

std::string suppressedText(const Report& report) {
  return report.suppressed.empty()
             ? ""
             : fmt::format("; {} suppressed", countText(report.suppressed.size()));
}

std::string textReport(const Report& report, bool colour) {
  return TextWriter(report, colour).write();
}

}  // namespace bufscope
