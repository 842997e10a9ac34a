#include <algorithm>

#include "model/data/program_name.h"
#include "model/data/wording.h"
#include "model/query/blind_spots.h"
#include "model/query/checks_text.h"
#include "views/details/details_builder.h"
#include "views/shared/text.h"

// The run as a whole, and its threads and queues.
namespace bufscope {
namespace {

QString answerFor(const Overview& overview) {
  const Summary& run = overview.summary;
  if (!overview.findings.empty())
    return "Click a finding, a call or a buffer to see its details, its stack and its source.";
  if (run.calls == 0)
    return run.finished ? "No OpenCL calls were seen, so nothing was checked. See whether the "
                          "program uses OpenCL with these arguments."
                        : "Waiting for the program's first OpenCL call.";
  if (!overview.suppressed.empty()) return "Nothing was found but what is suppressed.";
  if (!run.finished) return "Nothing has been found so far.";
  return run.complete && run.lostRecords == 0
             ? "Nothing was found in this run. That says nothing of code that did not run."
             : "Nothing was found, but the capture is incomplete, so mistakes may have been "
               "missed.";
}

QString deeperChecks(const Summary& run) {
  if (run.calls == 0) return {};
  QStringList lines;
  if (run.check == "calls")
    lines
        << "--check contents also finds host writes without a map, and host memory that was freed.";
  if (run.check != "access")
    lines << "--check access also finds invalid host reads, and gives the line of each load or "
             "store.";
  if (run.check != "kernels")
    lines << "--check kernels finds kernels that go out of bounds, race, or read unwritten bytes.";
  if (!run.emulated)
    lines << "--emulate noncoherent makes a program that only works by luck give the same wrong "
             "results as on a board.";
  if (run.snapshots == 0)
    lines << "--snapshots 2 keeps buffers' contents, to look at them and to compare two runs.";
  return lines.join('\n');
}

QString endingOf(const Summary& run) {
  if (run.timeRanOut) return "Stopped by --duration";
  if (run.signal) return "Ended by " + toQt(signalText(*run.signal));
  if (run.exitCode) return QString("Exited with %1").arg(*run.exitCode);
  return run.finished ? "Did not end within the capture" : "Running";
}

void addRunFacts(DetailsBuilder& page) {
  constexpr qsizetype kLongestCommand = 400;
  const Summary& run = page.overview.summary;
  QStringList words;
  for (const std::string& word : run.argv) words << toQt(word);
  const QString command = words.join(' ');
  const Totals totals = page.session.totals();
  const auto size = [](std::uint64_t bytes) {
    return bytes > 0 ? toQt(bytesText(bytes)) : QString();
  };
  page.add({.caption = "The program",
            .facts = {{"Command", command.left(kLongestCommand) +
                                      (command.size() > kLongestCommand ? "…" : "")},
                      {"Folder", toQt(run.directory)},
                      {"Machine", toQt(run.host)},
                      {"Outcome", dotted({endingOf(run), toQt(durationText(run.duration))})},
                      {"Recorded",
                       toQt(counted(run.calls, "call") + ", " +
                            counted(page.overview.buffers.size() + run.droppedBuffers, "buffer"))},
                      {"Lost", run.lostRecords > 0 ? toQt(counted(run.lostRecords, "record")) : ""},
                      {"Peak memory", size(totals.peakBytes)},
                      {"Transferred", size(totals.transferredBytes)}}});
}

void addDevice(DetailsBuilder& page, const DeviceInfo& device) {
  page.add({.caption = page.overview.devices.size() > 1
                           ? QString("Device %1").arg(number(device.id))
                           : "Device",
            .facts = {{"Name", toQt(device.name)},
                      {"Driver", dotted({toQt(device.platform), toQt(device.driverVersion)})},
                      {"Memory", device.reportsUnifiedMemory ? "Reported as unified"
                                                             : "Not reported as unified"},
                      {"Untimed", device.estimatedCommands > 0
                                      ? toQt(counted(device.estimatedCommands, "command"))
                                      : ""}}});
}

/// `thread` may be none, for all.
void addCallsInProgress(DetailsBuilder& page, ThreadId thread) {
  // While a program runs they come and go, and would make the page jump.
  if (!page.overview.summary.finished) return;
  std::vector<const UnfinishedCall*> calls;
  for (const UnfinishedCall& call : page.overview.unfinishedCalls)
    if (thread == ThreadId{} || call.thread == thread) calls.push_back(&call);
  page.addPaged({"In progress when the capture ended"}, calls.size(), [&](std::size_t i) {
    Stop stop = page.placeStop(toQt(calls[i]->function), calls[i]->stack);
    stop.link =
        Selection{.thread = calls[i]->thread, .call = calls[i]->call, .time = calls[i]->start};
    return stop;
  });
}

}  // namespace

void describeRun(DetailsBuilder& page) {
  constexpr std::size_t kMostDevices = 8;
  const Overview& overview = page.overview;
  const Summary& run = overview.summary;
  page.details.heading = run.argv.empty() ? "The run" : toQt(programName(run.argv));
  page.details.facts = "Nothing selected · the run as a whole";
  page.add({.text = answerFor(overview)});
  page.addFindings("Findings", [](const Finding&) { return true; });
  addCallsInProgress(page, {});
  QStringList remarks;
  if (run.emulated) remarks << toQt(kEmulationRemark);
  for (const std::string& remark : otherRemarks(run)) remarks << toQt(remark);
  page.add({"Remarks", remarks.join('\n')});
  QStringList unjudged;
  for (const Unjudged& each : run.unjudged) unjudged << toQt(unjudgedText(each));
  page.add({"Not checked", unjudged.join('\n')});
  std::set<BufferKind> kinds;
  for (const BufferInfo& buffer : overview.buffers) kinds.insert(buffer.kind);
  if (run.calls > 0)
    page.add({"What was checked", toQt(checksText(run) + " " + blindSpotsText(run, kinds))});
  page.add({"What a deeper check would add", deeperChecks(run)});
  addRunFacts(page);
  for (std::size_t i = 0; i < std::min(overview.devices.size(), kMostDevices); ++i)
    addDevice(page, overview.devices[i]);
}

void describeThread(DetailsBuilder& page, const ThreadInfo& thread) {
  page.details.heading = toQt(thread.name);
  page.details.facts = dotted({"thread", page.overview.processText(thread.process)});
  const std::uint64_t calls = countSpans(page.session, {TrackKind::ThreadCalls, number(thread.id)});
  page.add({.facts = {{"Thread id", QString::number(thread.tid)},
                      {"Calls and callbacks", toQt(countText(calls))}}});
  addCallsInProgress(page, thread.id);
  page.addFindings("Findings on this thread",
                   [&thread](const Finding& finding) { return finding.thread == thread.id; });
  page.add({.text = "Click a call on its lane to see its result, its wait and its source."});
}

void describeQueue(DetailsBuilder& page, const QueueInfo& queue) {
  page.details.heading = page.overview.queueTitle(queue.id);
  page.details.facts = dotted({"command queue", page.overview.processText(queue.process)});
  const std::uint64_t commands =
      countSpans(page.session, {TrackKind::QueueCommands, number(queue.id)});
  page.add({.facts = {{"Order", queue.outOfOrder
                                    ? "Out of order: only events and barriers order its commands"
                                    : "In order: each command follows the one before"},
                      {"Commands", toQt(countText(commands))}}});
  if (const DeviceInfo* device = page.overview.device(queue.device)) addDevice(page, *device);
  page.addStack("Created at", queue.createdAt);
}

}  // namespace bufscope
