#include "model/kernels/trace.h"

#include <algorithm>

#include "capture/wire/encoding.h"
#include "capture/wire/record.h"

namespace bufscope {
namespace {

/// In all sets of one trace.
constexpr std::size_t kMostTracedRuns = 1 << 22;

template <typename T, typename Visit>
void visitMembers(T& of, Visit visit) {
  using Plain = std::remove_const_t<T>;
  const auto all = [&visit](auto&... members) { (visit(members), ...); };
  if constexpr (std::is_same_v<Plain, UndefinedBytes>)
    all(of.kind, of.memory, of.bytes);
  else if constexpr (std::is_same_v<Plain, TraceRequest>)
    all(of.job, of.undefined, of.quotesSource, of.isForeign, of.sampleTime, of.wholeTime);
  else if constexpr (std::is_same_v<Plain, ItemAccess>)
    all(of.item[0], of.item[1], of.item[2], of.writes, of.file, of.line, of.code);
  else if constexpr (std::is_same_v<Plain, AccessTarget>)
    all(of.kind, of.memory, of.name, of.size);
  else if constexpr (std::is_same_v<Plain, Overrun>)
    all(of.access, of.target, of.offset, of.size, of.pixel[0], of.pixel[1], of.pixel[2], of.count);
  else if constexpr (std::is_same_v<Plain, ItemRace>)
    all(of.first, of.second, of.target, of.offset, of.isInOneGroup);
  else if constexpr (std::is_same_v<Plain, UndefinedUse>)
    all(of.kind, of.set, of.memory, of.access, of.read, of.decidesBranch, of.derived,
        of.copiedPadding);
  else if constexpr (std::is_same_v<Plain, MemoryTrace>)
    all(of.read, of.written, of.isCoarse);
  else
    all(of.gap, of.groups, of.groupsDone, of.cost, of.fullCost, of.assumedGroup, of.hasLocalRace,
        of.memories, of.overruns, of.races, of.undefinedUses);
}

struct TraceEncoder {
  void put(const std::string& text) { appendText(out, text); }
  void put(const ByteRuns& set) {
    set.encodeTo(out);
    runs += set.runs().size();
  }
  template <typename T>
  void put(const std::vector<T>& list) {
    appendNumber(out, list.size());
    for (const T& each : list) put(each);
  }
  template <typename T>
  void put(const T& value) {
    if constexpr (std::is_class_v<T>)
      visitMembers(value, [this](const auto& member) { put(member); });
    else
      appendNumber(out, value);
  }

  std::string out;
  std::size_t runs = 0;
};

struct TraceDecoder {
  bool isGood() const { return !isDamaged && !in.failed(); }

  void get(std::string& text) { text = readText(in); }
  void get(ByteRuns& set) { isDamaged |= !set.decodeFrom(in, runsLeft); }
  template <typename T>
  void get(std::vector<T>& list) {
    for (std::uint64_t left = in.varint(); left > 0 && isGood(); --left) get(list.emplace_back());
  }
  template <typename T>
  void get(T& value) {
    if constexpr (std::is_class_v<T>)
      visitMembers(value, [this](auto& member) { get(member); });
    else
      readNumber(in, value);
  }

  wire::ByteReader in;
  std::size_t runsLeft = 0;
  bool isDamaged = false;
};

/// What is touched only grows, and what is undefined only shrinks, so neither brings a finding.
void simplify(LaunchTrace& trace, std::size_t runs, std::size_t stripes) {
  for (MemoryTrace& memory : trace.memories)
    for (ByteRuns* set : {&memory.read, &memory.written})
      memory.isCoarse |= set->coarsen(runs, stripes);
  for (UndefinedUse& use : trace.undefinedUses) {
    use.read.truncate(runs, stripes);
    for (std::vector<ByteRuns>* sets : {&use.derived, &use.copiedPadding})
      for (ByteRuns& set : *sets) set.truncate(runs, stripes);
  }
}

}  // namespace

std::uint64_t Overrun::distance() const {
  const auto first = static_cast<std::uint64_t>(offset);
  return offset < 0 ? -first : first + size - target.size;
}

std::string encode(const TraceRequest& request) {
  TraceEncoder encoder;
  encoder.put(request);
  return std::move(encoder.out);
}

std::optional<TraceRequest> decodeTraceRequest(std::string_view bytes) {
  TraceDecoder decoder{wire::ByteReader(bytes), SIZE_MAX};
  TraceRequest request;
  decoder.get(request);
  return decoder.isGood() ? std::optional(std::move(request)) : std::nullopt;
}

std::string encode(LaunchTrace trace) {
  std::size_t runs = kMostTracedRuns;
  std::size_t stripes = wire::kMaxText / 4;
  while (true) {
    TraceEncoder encoder;
    encoder.put(trace);
    const bool isShort = encoder.out.size() <= wire::kMaxText;
    if (isShort && encoder.runs <= kMostTracedRuns) return std::move(encoder.out);
    (isShort ? runs : stripes) /= 2;
    if (runs == 0 || stripes == 0) trace = {.gap = "it has too many buffers"};
    simplify(trace, runs, stripes);
  }
}

std::optional<LaunchTrace> decodeLaunchTrace(std::string_view bytes) {
  TraceDecoder decoder{wire::ByteReader(bytes), kMostTracedRuns};
  LaunchTrace trace;
  decoder.get(trace);
  const std::size_t memories = trace.memories.size();
  const auto isKnown = [memories](const auto& each) {
    return each.target.kind == AccessTarget::Kind::Memory
               ? each.target.memory < memories
               : each.target.kind <= AccessTarget::Kind::Nowhere;
  };
  const auto fits = [memories](const UndefinedUse& use) {
    return use.memory < memories && use.derived.size() == memories &&
           use.copiedPadding.size() == memories;
  };
  return decoder.isGood() && std::ranges::all_of(trace.overruns, isKnown) &&
                 std::ranges::all_of(trace.races, isKnown) &&
                 std::ranges::all_of(trace.undefinedUses, fits)
             ? std::optional(std::move(trace))
             : std::nullopt;
}

}  // namespace bufscope
