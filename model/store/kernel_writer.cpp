#include "model/store/kernel_writer.h"

#include <algorithm>
#include <bit>

#include "capture/wire/encoding.h"
#include "model/kernels/value_text.h"

namespace bufscope {
namespace {

std::vector<ParameterInfo> parametersOf(const KernelSignature& kernel) {
  std::vector<ParameterInfo> parameters;
  for (const auto& [name, type, declared] : kernel.parameters) {
    if (kernel.facts) {
      const ParameterFacts& facts = kernel.facts->parameters[parameters.size()];
      parameters.push_back({name, type, facts.kind, accessOf(facts), facts.layout});
    } else if (declared != wire::ArgumentUse::NotMemory) {
      parameters.push_back({name, type});
    } else {
      parameters.push_back({name, type,
                            type.ends_with('*') ? ParameterKind::Local : ParameterKind::Value,
                            ParameterAccess::None, layoutNamed(type)});
    }
  }
  return parameters;
}

Time rounded(Time duration) {
  constexpr int kSignificantBits = 10;
  const int dropped =
      std::max<int>(std::bit_width<std::uint64_t>(duration), kSignificantBits) - kSignificantBits;
  return (duration + (Time{1} << dropped) / 2) >> dropped << dropped;
}

}  // namespace

Time KernelWriter::Sums::median() const {
  std::vector<std::pair<Time, std::uint64_t>> counts(byDuration.begin(), byDuration.end());
  std::ranges::sort(counts);
  if (timedLaunches == 1) return duration;
  std::uint64_t below = 0;
  for (const auto& [each, count] : counts)
    if (2 * (below += count) >= timedLaunches) return each;
  return 0;
}

std::size_t KernelWriter::findOrAdd(const KernelSignature& kernel) {
  const std::vector<ParameterInfo> parameters = parametersOf(kernel);
  const std::string_view why = kernel.facts ? "" : reasonOf(kernel.unknownBecause);
  std::string description;
  appendText(description, kernel.name);
  appendText(description, why);
  for (const ParameterInfo& each : parameters) {
    for (const std::string& text : {each.name, each.declaredType(), encode(each.layout)})
      appendText(description, text);
    appendNumber(description, each.access);
  }
  const auto [entry, isNew] = byDescription_.try_emplace(std::move(description), kernels_.size());
  if (!isNew) return entry->second;

  const KernelId id = kernels_.emplace_back().id = static_cast<KernelId>(entry->second + 1);
  database_.run("INSERT INTO kernels VALUES(?, ?, nullif(?, ''), 0, 0, 0, 0)", id,
                timeline_.labelOf(kernel.name), why);
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ParameterInfo& each = parameters[i];
    database_.run("INSERT INTO kernel_arguments VALUES(?, ?, ?, ?, ?, ?, ?)", id, i, each.name,
                  each.type, nameOf(each.kind), nameOf(each.access), Blob{encode(each.layout)});
  }
  return entry->second;
}

KernelWriter::Sums& KernelWriter::sumsOf(const KernelSignature& kernel) {
  if (!kernel.storedAs) kernel.storedAs = findOrAdd(kernel);
  Sums& sums = kernels_[*kernel.storedAs];
  if (!std::exchange(sums.hasChanged, true)) changed_.push_back(&sums);
  return sums;
}

void KernelWriter::addLaunch(const Command& command, KernelId kernel) {
  const LaunchSettings& settings = *command.settings;
  chunk_.addLaunch(command.call.call, kernel, settings.sizes, settings.values.size());
  auto use = command.uses.begin();
  for (std::uint32_t index = 0; index < settings.values.size(); ++index) {
    if (use == command.uses.end() || use->parameter != index) {
      chunk_.addValue(settings.values[index]);
      continue;
    }
    chunk_.addBuffer(use->memory->info.id, use->code.get());
    ++use;
  }
  if (!chunk_.isFull()) return;
  writeChunk(std::exchange(chunk_, {}));
  ++chunkId_;
}

void KernelWriter::onEnqueue(const CommandPtr& command) {
  if (!command->kernel || command->refused) return;
  Sums& sums = sumsOf(*command->kernel);
  ++sums.launches;
  const Moment& call = command->call;
  ++sums.sites
        .try_emplace(call.stack, KernelInfo::Site{call.stack, 0, call.call, call.thread, call.time})
        .first->second.launches;
  if (command->settings && !timeline_.isForReport()) addLaunch(*command, sums.id);
}

void KernelWriter::onTimed(const Command& command, Interval interval, bool estimated) {
  if (!command.kernel || estimated) return;
  Sums& sums = sumsOf(*command.kernel);
  const Time duration = std::max<Time>(interval.end - interval.start, 0);
  ++sums.timedLaunches;
  sums.duration = std::min(sums.duration, kOpenEnd - duration) + duration;
  ++sums.byDuration[rounded(duration)];
}

void KernelWriter::writeChunk(LaunchChunk chunk) {
  const CallId first = chunk.firstCall;
  const CallId last = chunk.lastCall;
  const std::size_t bytes = chunk.bytes();
  database_.runLater(
      "REPLACE INTO launch_chunks VALUES(?, ?, ?, ?)",
      [held = std::move(chunk)] { return held.stored(); }, bytes, chunkId_, first, last);
}

void KernelWriter::flush() {
  if (!changed_.empty() && !chunk_.isEmpty()) writeChunk(chunk_);
  for (Sums* sums : std::exchange(changed_, {})) {
    sums->hasChanged = false;
    database_.run(
        "UPDATE kernels SET launches = ?, timed_launches = ?, duration = ?, median = ? WHERE id = "
        "?",
        sums->launches, sums->timedLaunches, sums->duration, sums->median(), sums->id);
    for (const auto& [stack, site] : sums->sites)
      database_.run("REPLACE INTO kernel_sites VALUES(?, ?, ?, ?, ?, ?)", sums->id, stack,
                    site.launches, site.call, site.thread, site.time);
  }
}

}  // namespace bufscope
