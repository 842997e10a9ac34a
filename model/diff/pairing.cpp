#include "model/diff/pairing.h"

#include <algorithm>
#include <deque>

#include "model/data/error.h"
#include "model/data/wording.h"
#include "model/diff/cause.h"
#include "model/symbols/user_frame.h"

namespace bufscope {
namespace {

/// Launches that have the same meaning in a run: those of one site, or of one kernel.
struct Series {
  std::vector<std::pair<std::uint64_t, CallId>> kept;  ///< With the number of each.
  std::uint64_t launches = 0;
  bool hasSeveralThreads = false;
  /// A thread other than the main one, which may be handed jobs in any order.
  bool isOfWorker = false;
};

struct SiteSeries : Series {
  // Of its path through the user's code.
  std::string functions;
  std::string texts;  ///< Without white space. Empty if the session lacks a line.
  std::string places;
};

struct KernelSeries : Series {
  std::vector<SiteSeries> sites;  ///< In the order of their first launches.
};

void describePath(Session& session, StackId id, SiteSeries& site) {
  const Stack& stack = session.stack(id);
  bool hasTexts = true;
  for (const std::size_t index : findUserPath(stack.frames)) {
    const Frame& frame = stack.frames[index];
    const Excerpt excerpt = session.excerpt(frame, 0);
    hasTexts = hasTexts && !excerpt.lines.empty();
    site.functions += frame.function + '\n';
    site.places += placeText(frame) + ':' + std::to_string(frame.column) + '\n';
    site.texts += hasTexts ? excerpt.lines.front() + '\n' : "";
  }
  std::erase_if(site.texts, [](char letter) { return letter == ' ' || letter == '\t'; });
  if (!hasTexts) site.texts.clear();
}

std::map<std::string, KernelSeries> seriesOf(Session& session) {
  std::map<std::string, KernelSeries> kernels;
  std::map<std::uint32_t, std::size_t> places;
  for (const auto& [id, site] : session.snapshots().sites()) {
    KernelSeries& kernel = kernels[site.kernel];
    places[id] = kernel.sites.size();
    describePath(
        session, site.stack,
        kernel.sites.emplace_back(SiteSeries{{{}, site.launches, site.hasSeveralThreads}}));
    kernel.launches += site.launches;
    kernel.hasSeveralThreads |= site.hasSeveralThreads;
  }
  std::set<ThreadId> workers;
  const std::vector<ProcessInfo> processes = session.processes();
  for (const ThreadInfo& thread : session.threads())
    if (std::ranges::count(processes, thread.tid, &ProcessInfo::pid) == 0)
      workers.insert(thread.id);
  std::map<std::string, ThreadId> threads;
  for (const SnapshotEntry& entry : session.snapshots().all()) {
    KernelSeries& kernel = kernels[entry.kernel];
    const auto place = places.find(entry.site);
    if (place == places.end() || place->second >= kernel.sites.size()) continue;
    kernel.isOfWorker = kernel.sites[place->second].isOfWorker = workers.contains(entry.thread);
    kernel.kept.emplace_back(entry.kernelLaunch, entry.call);
    kernel.sites[place->second].kept.emplace_back(entry.launch, entry.call);
    kernel.hasSeveralThreads |=
        threads.try_emplace(entry.kernel, entry.thread).first->second != entry.thread;
  }
  return kernels;
}

using SitePairs = std::vector<std::pair<const SiteSeries*, const SiteSeries*>>;

/// Each likeness pairs the sites of which both runs have equally many alike, in their order.
SitePairs pairSites(const KernelSeries& before, const KernelSeries& after, bool& restsOnOrder) {
  using Key = std::string (*)(const SiteSeries&);
  constexpr std::array<Key, 5> kSiteKeys{
      [](const SiteSeries& site) { return site.places + site.texts; },
      [](const SiteSeries& site) { return site.texts; },
      [](const SiteSeries& site) { return site.places; },
      [](const SiteSeries& site) { return site.functions; },
      [](const SiteSeries& /*site*/) { return std::string("any"); }};
  SitePairs pairs;
  std::set<const SiteSeries*> taken;
  for (const Key keyOf : kSiteKeys) {
    std::map<std::string, std::array<std::vector<const SiteSeries*>, 2>> groups;
    for (const KernelSeries* kernel : {&before, &after})
      for (const SiteSeries& site : kernel->sites)
        if (!taken.contains(&site)) groups[keyOf(site)][kernel == &after ? 1 : 0].push_back(&site);
    for (const auto& [key, sides] : groups) {
      for (std::size_t i = 0;
           !key.empty() && sides[0].size() == sides[1].size() && i < sides[0].size(); ++i) {
        restsOnOrder |= i > 0;
        pairs.emplace_back(sides[0][i], sides[1][i]);
        taken.insert({sides[0][i], sides[1][i]});
      }
    }
  }
  return pairs;
}

class Pairing {
 public:
  Pairing(Session& before, Session& after, ContentsDiff& diff, std::stop_token stop)
      : before_(before), after_(after), diff_(diff), stop_(std::move(stop)) {}

  std::vector<CallPair> run() {
    std::map<std::string, KernelSeries> earlier = seriesOf(before_);
    for (const auto& [name, later] : seriesOf(after_)) pairKernel(earlier[name], later);
    std::vector<CallPair> pairs;
    const std::vector<SnapshotEntry> entries = after_.snapshots().all();
    for (const SnapshotEntry& entry : entries)
      if (const auto partner = partners_.find(entry.call); partner != partners_.end())
        pairs.emplace_back(partner->second, entry.call);
    const std::size_t most = std::max(entries.size(), before_.snapshots().all().size());
    diff_.passOver(
        "several threads launch there, and no kept launch of the other run has its inputs",
        unmatched_);
    diff_.passOver("the other run has no such launch, or did not keep it",
                   most - std::min(most, pairs.size() + unmatched_));
    return pairs;
  }

 private:
  using Calls = std::vector<CallId>;
  /// Launches whose contents are compared with those of one other.
  static constexpr std::size_t kMostTried = 64;

  void pairKernel(const KernelSeries& before, const KernelSeries& after) {
    bool restsOnOrder = false;
    const SitePairs sites = pairSites(before, after, restsOnOrder);
    if (restsOnOrder && (before.hasSeveralThreads || after.hasSeveralThreads))
      return pairSeries(before, after);
    const bool areAllPaired = sites.size() == std::min(before.sites.size(), after.sites.size());
    const bool areAsLong = std::ranges::all_of(
        sites, [](const auto& pair) { return pair.first->launches == pair.second->launches; });
    // Without debug information, each copy that a compiler makes of a call is a site.
    if (before.launches == after.launches && !(areAllPaired && areAsLong))
      return pairSeries(before, after);
    for (const auto& [earlier, later] : sites) pairSeries(*earlier, *later);
  }

  void pairSeries(const Series& before, const Series& after) {
    const bool isThreaded = before.hasSeveralThreads || after.hasSeveralThreads;
    Calls earlier;
    Calls later;
    const std::map<std::uint64_t, CallId> numbered(before.kept.begin(), before.kept.end());
    for (const auto& [number, call] : after.kept) {
      const auto partner = numbered.find(number);
      if (partner != numbered.end() && !isThreaded) earlier.push_back(partner->second);
      if (partner != numbered.end() || isThreaded) later.push_back(call);
    }
    for (const auto& [number, call] : before.kept)
      if (isThreaded) earlier.push_back(call);

    // That one thread has taken its jobs in another order shows in that all of them match.
    const Calls given = later;
    const Calls partners = earlier;
    std::map<CallId, CallId> matched;
    if (isThreaded || after.isOfWorker) matched = matchByInputs(earlier, later, isThreaded);
    if (!isThreaded && !later.empty()) {
      for (std::size_t i = 0; i < given.size(); ++i) partners_[given[i]] = partners[i];
      return;
    }
    for (std::size_t i = 0; !isThreaded && i < given.size(); ++i)
      if (matched[given[i]] != partners[i])
        diff_.remark(
            "A thread has launched on the same inputs in another order. They are paired by their "
            "inputs.");
    partners_.merge(matched);
    // With none left out, the rest differ whatever the threads' timing was.
    if (before.kept.size() == before.launches && after.kept.size() == after.launches &&
        earlier.size() == later.size() && later.size() <= kMostTried)
      return pairRest(earlier, later);
    unmatched_ += std::max(earlier.size(), later.size());
  }

  RunLaunch launchOf(Session& session, CallId call) const {
    if (stop_.stop_requested()) throw Cancelled();
    return {session, session.snapshots().at(call)};
  }

  /// The same for launches with the very same inputs.
  static std::size_t digestOf(const SnapshotInfo& snapshot) {
    std::string all;
    for (const wire::KeptArgument& argument : snapshot.kept.arguments) all += argument.bytes;
    for (const SnapshotMemory& memory : snapshot.memories)
      if (memory.history.reading != Likelihood::Never && !memory.history.steps.empty())
        all += memory.before;
    return std::hash<std::string>()(all);
  }

  /// Takes those with one digest out of the lists.
  std::map<CallId, CallId> matchByDigest(Calls& earlier, Calls& later) {
    std::map<CallId, CallId> matched;
    std::map<std::size_t, std::deque<CallId>> byDigest;
    std::set<CallId> taken;
    for (const CallId call : earlier)
      byDigest[digestOf(launchOf(before_, call).snapshot)].push_back(call);
    std::erase_if(later, [&](CallId call) {
      std::deque<CallId>& alike = byDigest[digestOf(launchOf(after_, call).snapshot)];
      if (alike.empty()) return false;
      taken.insert(matched[call] = alike.front());
      alike.pop_front();
      return true;
    });
    std::erase_if(earlier, [&taken](CallId call) { return taken.contains(call); });
    return matched;
  }

  /// Takes those that match out of the lists. Without `goesOn` it gives up at one that does not.
  std::map<CallId, CallId> matchByInputs(Calls& earlier, Calls& later, bool goesOn) {
    if (!goesOn && later.size() < 2) return {};
    std::map<CallId, CallId> matched = matchByDigest(earlier, later);
    bool hasFailed = false;
    std::erase_if(later, [&](CallId call) {
      if (hasFailed && !goesOn) return false;
      const RunLaunch launch = launchOf(after_, call);
      const auto end =
          earlier.begin() + static_cast<std::ptrdiff_t>(std::min(earlier.size(), kMostTried));
      const auto partner = std::find_if(earlier.begin(), end, [&](CallId other) {
        return haveEqualInputs(launchOf(before_, other), launch, diff_.tolerance);
      });
      hasFailed = partner == end;
      if (hasFailed) return false;
      matched[call] = *partner;
      earlier.erase(partner);
      return true;
    });
    return matched;
  }

  void pairRest(Calls earlier, const Calls& later) {
    for (const CallId call : later) {
      const RunLaunch launch = launchOf(after_, call);
      std::vector<std::pair<bool, std::uint64_t>> distances;
      distances.reserve(earlier.size());
      for (const CallId other : earlier)
        distances.push_back(distanceOfInputs(launchOf(before_, other), launch, diff_.tolerance));
      const auto nearest =
          earlier.begin() + (std::ranges::min_element(distances) - distances.begin());
      partners_[call] = *nearest;
      earlier.erase(nearest);
    }
  }

  Session& before_;
  Session& after_;
  ContentsDiff& diff_;
  std::stop_token stop_;
  std::map<CallId, CallId> partners_;  ///< By the later call.
  std::size_t unmatched_ = 0;
};

}  // namespace

std::vector<CallPair> pairLaunches(Session& before, Session& after, ContentsDiff& diff,
                                   const std::stop_token& stop) {
  return Pairing(before, after, diff, stop).run();
}

}  // namespace bufscope
