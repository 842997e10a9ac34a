#include "model/query/kernel_reader.h"

#include <algorithm>
#include <map>

#include "model/database/launch_chunk.h"
#include "model/query/collect.h"

namespace bufscope {
namespace {

void readTrace(Rows& row, TraceInfo& trace) {
  row.into(trace.call, trace.kernel, trace.stack, trace.time, trace.groups, trace.groupsDone,
           trace.gap);
}

std::string selectTracedUses(const std::string& which) {
  return "SELECT call, name, stack, time, groups, groups_done, ifnull(gap, ''), buffer, read, "
         "written FROM traces JOIN trace_buffers USING(call) " +
         which;
}

void readTracedUse(Rows& row, TracedUse& use) {
  readTrace(row, use.launch);
  row.into(use.buffer, use.read, use.written);
}

}  // namespace

std::vector<KernelInfo> KernelReader::all() {
  auto kernels = collect<KernelInfo>(
      database_.query(
          "SELECT kernels.id, text, ifnull(unknown_because, ''), launches, "
          "timed_launches, duration, median FROM kernels JOIN labels ON labels.id = label "
          "ORDER BY 1.0 * duration / max(timed_launches, 1) * launches DESC, launches DESC, "
          "kernels.id"),
      [](Rows& row, KernelInfo& kernel) {
        row.into(kernel.id, kernel.name, kernel.unknownBecause, kernel.launches,
                 kernel.timedLaunches, kernel.duration, kernel.median);
      });
  for (KernelInfo& kernel : kernels) {
    kernel.parameters = parametersOf(kernel.id);
    kernel.sites = sitesOf(kernel.id);
  }
  for (Rows rows = database_.query("SELECT kernel, sum(gap IS NULL), sum(gap IS NOT NULL) FROM "
                                   "traces WHERE groups_done > 0 GROUP BY kernel");
       rows.next();)
    if (const auto kernel = std::ranges::find(kernels, rows.take<KernelId>(), &KernelInfo::id);
        kernel != kernels.end())
      rows.into(kernel->simulatedWhole, kernel->simulatedInPart);
  return kernels;
}

std::vector<LabelId> KernelReader::labels() {
  return column<LabelId>(
      database_.query("SELECT label FROM kernels GROUP BY label ORDER BY min(id)"));
}

std::vector<KernelInfo::Site> KernelReader::sitesOf(KernelId kernel) {
  const auto paths = collect<KernelInfo::Site>(
      database_.query(
          "SELECT stack, launches, call, thread, time FROM kernel_sites WHERE kernel = ? "
          "ORDER BY call",
          kernel),
      [](Rows& row, KernelInfo::Site& site) {
        row.into(site.stack, site.launches, site.call, site.thread, site.time);
      });
  std::vector<KernelInfo::Site> sites;
  std::map<std::pair<std::string, std::uint64_t>, std::size_t> byLine;
  for (const KernelInfo::Site& path : paths) {
    const Frame* found = stackOf_(path.stack).location();
    const Frame frame = found != nullptr ? *found : Frame();
    const auto [entry, isNew] = byLine.try_emplace(
        frame.file.empty() ? std::pair(frame.module, frame.offset)
                           : std::pair(frame.file, static_cast<std::uint64_t>(frame.line)),
        sites.size());
    if (isNew)
      sites.push_back(path);
    else
      sites[entry->second].launches += path.launches;
  }
  std::ranges::stable_sort(sites, std::greater(), &KernelInfo::Site::launches);
  return sites;
}

std::vector<ParameterInfo> KernelReader::parametersOf(KernelId kernel) {
  return collect<ParameterInfo>(
      database_.query("SELECT name, type, kind, access, layout FROM kernel_arguments "
                      "WHERE kernel = ? ORDER BY position",
                      kernel),
      [](Rows& row, ParameterInfo& parameter) {
        row.into(parameter.name, parameter.type);
        parameter.kind = fromName(row.take<std::string>(), ParameterKind::Opaque);
        parameter.access = fromName(row.take<std::string>(), ParameterAccess::ReadWrite);
        parameter.layout = decodeLayout(row.take<std::string>());
      });
}

std::string KernelReader::unknownBecause(KernelId kernel) {
  return database_
      .value<std::string>("SELECT ifnull(unknown_because, '') FROM kernels WHERE id = ?", kernel)
      .value_or("");
}

std::optional<LaunchInfo> KernelReader::launch(CallId call) {
  for (Rows rows = database_.query(
           "SELECT launches FROM launch_chunks WHERE last_call >= ?1 AND first_call <= ?1", call);
       rows.next();)
    if (auto launch = readLaunch(rows.take<std::string>(), call)) return launch;
  return std::nullopt;
}

std::optional<TraceInfo> KernelReader::trace(CallId call) {
  const auto found =
      collect<TraceInfo>(database_.query("SELECT call, name, stack, time, groups, groups_done, "
                                         "ifnull(gap, '') FROM traces WHERE call = ?",
                                         call),
                         readTrace);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<TracedUse> KernelReader::tracedUses(CallId call) {
  static const std::string kOfCall = selectTracedUses("WHERE call = ? ORDER BY buffer");
  return collect<TracedUse>(database_.query(kOfCall.c_str(), call), readTracedUse);
}

std::vector<TracedUse> KernelReader::tracedUses(BufferId buffer) {
  static const std::string kOfBuffer = selectTracedUses("WHERE buffer = ? ORDER BY call");
  return collect<TracedUse>(database_.query(kOfBuffer.c_str(), buffer), readTracedUse);
}

}  // namespace bufscope
