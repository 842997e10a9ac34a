#include "model/query/kernel_reader.h"

#include <algorithm>
#include <map>

#include "model/database/launch_chunk.h"
#include "model/query/collect.h"

namespace bufscope {

std::vector<KernelInfo> KernelReader::all() {
  auto kernels = collect<KernelInfo>(
      database_.query(
          "SELECT kernels.id, text, ifnull(unknown_because, ''), launches, "
          "timed_launches, duration, median FROM kernels JOIN labels ON labels.id = label "
          "ORDER BY duration DESC, launches DESC, kernels.id"),
      [](Rows& row, KernelInfo& kernel) {
        row.into(kernel.id, kernel.name, kernel.unknownBecause, kernel.launches,
                 kernel.timedLaunches, kernel.duration, kernel.median);
      });
  for (KernelInfo& kernel : kernels) {
    kernel.parameters = parametersOf(kernel.id);
    kernel.sites = sitesOf(kernel.id);
  }
  return kernels;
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

}  // namespace bufscope
