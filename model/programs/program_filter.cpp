#include "model/programs/program_filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "capture/wire/chunk_hash.h"
#include "capture/wire/frame_codec.h"
#include "capture/wire/packing.h"
#include "model/kernels/build_input.h"
#include "model/programs/compiler_process.h"
#include "model/stream/work_limit.h"

namespace bufscope {
namespace {

using Steady = std::chrono::steady_clock;
using wire::Field;
using wire::Kind;
using wire::UnknownCode;

constexpr std::size_t kMostHeldBytes = 256 << 20;
constexpr std::size_t kMostBuilds = 1 << 16;
/// What a part costs beside its text.
constexpr std::size_t kPartBytes = 64;
constexpr std::chrono::minutes kTimeForForeignCapture(5);

bool isOfPrograms(const wire::Record& record) {
  return record.kind == Kind::ProgramPart || record.kind == Kind::Build ||
         record.kind == Kind::Binary ||
         ((record.kind == Kind::Kernel || record.kind == Kind::Snapshot) &&
          record.has(Field::Build));
}

ProgramFactsPtr failedFor(UnknownCode why) {
  return std::make_shared<const ProgramFacts>(ProgramFacts{why});
}

/// Whether it would come out the same on another day.
bool lasts(const ProgramFacts& facts) {
  return facts.failure != UnknownCode::NoCompiler && facts.failure != UnknownCode::NoTranslator &&
         facts.failure != UnknownCode::NotRecorded && facts.failure != UnknownCode::Binary;
}

std::string binaryKeyOf(const wire::Record& record) {
  return FactsCache::keyOfBinary(record.get(Field::Value),
                                 record.find(Field::Value, 1).value_or(0));
}

/// Whether the driver describes the kernel as Clang does. Names in a binary may be made up.
bool agrees(const KernelFacts& facts, const wire::Record& kernel, bool comparesNames) {
  if (facts.parameters.size() != kernel.get(Field::Count)) return false;
  const auto names = kernel.textParts(facts.parameters.size() + 1);
  for (std::size_t i = 0; i < facts.parameters.size() && kernel.find(Field::ArgumentUse, i); ++i)
    // PoCL renames whatever is called like a built-in function, such as `step`.
    if (comparesNames && !names[i + 1].empty() && names[i + 1] != facts.parameters[i].name &&
        names[i + 1] != "_cl_" + facts.parameters[i].name)
      return false;
  return true;
}

std::string encodeForRecord(KernelFacts facts) {
  if (std::string whole = encode(facts); whole.size() <= wire::kMaxText) return whole;
  for (ParameterFacts& parameter : facts.parameters) parameter.layout.members.clear();
  return encode(facts);
}

}  // namespace

class ProgramFilter::Output {
 public:
  void add(const wire::Record& record) {
    constexpr std::size_t kFull = 2 << 20;
    if (encoder_.size() > kFull) frames_.emplace_back(packer_.pack(encoder_.take()));
    encoder_.add(record);
  }

  std::vector<std::string> finish() {
    frames_.emplace_back(packer_.pack(encoder_.take()));
    return std::move(frames_);
  }

 private:
  wire::FrameEncoder encoder_;
  wire::FramePacker packer_;
  std::vector<std::string> frames_;
};

ProgramFilter::ProgramFilter(Options options)
    : options_(std::move(options)),
      timeLeft_(options_.isForeign && std::getenv(WorkLimit::kOverride) == nullptr
                    ? kTimeForForeignCapture
                    : Steady::duration::max()) {
  std::error_code ignored;
  compilerVersion_ = fmt::format(
      "{} {}", std::filesystem::file_size(options_.compiler, ignored),
      std::filesystem::last_write_time(options_.compiler, ignored).time_since_epoch().count());
}

std::vector<std::string> ProgramFilter::filter(std::string frame) {
  const std::optional<std::string> plain = wire::unpackFrame(frame);
  bool changes = false;
  if (plain && wire::FrameDecoder(*plain).hasAny(
                   {Kind::ProgramPart, Kind::Build, Kind::Binary, Kind::Kernel, Kind::Snapshot}))
    wire::decodeFrame(frame, [&](const wire::Record& record) { changes |= isOfPrograms(record); });
  if (!changes) return {std::move(frame)};
  Output output;
  const bool isWhole = wire::decodeFrame(frame, [&](const wire::Record& record) {
    isOfPrograms(record) ? take(record, output) : output.add(record);
  });
  std::vector<std::string> frames = output.finish();
  if (!isWhole) frames.emplace_back();
  return frames;
}

void ProgramFilter::take(const wire::Record& record, Output& output) {
  if (heldBytes_ > kMostHeldBytes || builds_.size() > kMostBuilds) dropLeastUsed();
  if (record.kind == Kind::Kernel) return describeKernel(record, output);
  if (record.kind == Kind::Snapshot) return addCode(record, output);
  output.add({.kind = Kind::Tick, .time = record.time});
  if (record.kind == Kind::ProgramPart) return addPart(record);
  if (record.kind == Kind::Build) return finishBuild(record);
  if (binaries_.size() == kMostBuilds) binaries_.clear();
  binaries_[binaryKeyOf(record)] = {record.process, record.get(Field::Build)};
  const ProgramFactsPtr& facts = factsOf(use(record, record.get(Field::Build)));
  if (lasts(*facts))
    cache_.add(binaryKeyOf(record), facts, !options_.isForeign && !options_.isToStop());
}

ProgramFilter::Build& ProgramFilter::use(const wire::Record& record, std::uint64_t build) {
  Build& found = builds_[{record.process, build}];
  found.lastUse = ++uses_;
  return found;
}

void ProgramFilter::dropLeastUsed() {
  std::vector<std::pair<std::uint64_t, BuildKey>> byUse;
  byUse.reserve(builds_.size());
  for (const auto& [key, build] : builds_) byUse.emplace_back(build.lastUse, key);
  std::ranges::sort(byUse);
  for (const auto& [lastUse, key] : byUse) {
    if (heldBytes_ <= kMostHeldBytes / 2 && builds_.size() <= kMostBuilds / 2) return;
    heldBytes_ -= builds_.extract(key).mapped().bytes;
  }
}

void ProgramFilter::addPart(const wire::Record& record) {
  Build& build = use(record, record.get(Field::Build));
  if (record.get(Field::Offset) == 0 || build.parts.empty())
    build.parts.emplace_back(static_cast<wire::ProgramPart>(record.get(Field::Type)), "");
  build.parts.back().second += record.text;
  build.bytes += record.text.size() + kPartBytes;
  heldBytes_ += record.text.size() + kPartBytes;
}

void ProgramFilter::finishBuild(const wire::Record& record) {
  Build& build = use(record, record.get(Field::Build));
  if (record.has(Field::Parent)) return link(record, build);
  if (record.has(Field::Value)) {
    build.facts = cache_.find(binaryKeyOf(record));
    if (!build.facts) build.facts = failedFor(UnknownCode::Binary);
    return takeInputOfBinary(binaryKeyOf(record), build);
  }
  std::uint64_t size = 0;
  for (const auto& [part, text] : std::exchange(build.parts, {})) {
    build.isFromSource |= part == wire::ProgramPart::Source;
    appendPart(build.input, part, text);
    size += text.size();
  }
  // A link to a board may have lost some of it.
  if (size != record.find(Field::Size) || size > wire::kMaxProgramBytes) {
    build.input.clear();
    build.facts = failedFor(static_cast<UnknownCode>(record.get(Field::Type)));
  }
}

void ProgramFilter::takeInputOfBinary(const std::string& key, Build& build) {
  const auto binary = binaries_.find(key);
  const auto origin = binary != binaries_.end() ? builds_.find(binary->second) : builds_.end();
  if (origin == builds_.end()) return;
  build.input = origin->second.input;
  build.bytes += build.input.size();
  heldBytes_ += build.input.size();
}

void ProgramFilter::addCode(const wire::Record& snapshot, Output& output) {
  const auto add = [&](Kind kind, std::initializer_list<Field> fields,
                       std::initializer_list<std::uint64_t> values, std::string_view text) {
    output.add({.kind = kind,
                .process = snapshot.process,
                .thread = snapshot.thread,
                .time = snapshot.time,
                .fields = fields,
                .values = values,
                .text = text});
  };
  const std::uint64_t id = snapshot.get(Field::Id);
  constexpr auto kCode = static_cast<std::uint64_t>(wire::SnapshotPart::Code);
  const std::uint64_t flags = snapshot.get(Field::Flags);
  add(Kind::Snapshot, {Field::Id, Field::Flags}, {id, flags}, snapshot.text);

  Build& build = use(snapshot, snapshot.get(Field::Build));
  const auto failure = factsOf(build)->failure;
  const auto addUnknown = [&](UnknownCode why, std::uint64_t own) {
    add(Kind::Contents, {Field::Id, Field::Type, Field::Flags, Field::Value},
        {id, kCode, own, static_cast<std::uint64_t>(why)}, "");
  };
  const bool keeps = (flags & wire::kTransient) == 0 && options_.keepsSource;
  if ((flags & wire::kTransient) == 0 && !keeps) addUnknown(UnknownCode::Omitted, 0);
  if (!keeps && (flags & wire::kSimulated) == 0) return;
  const std::uint64_t own = keeps ? flags : flags | wire::kTransient;
  if (build.input.empty() || failure == UnknownCode::Specialized)
    return addUnknown(failure.value_or(UnknownCode::Binary), own);
  if (build.hashes.empty() || (keeps && !build.isKept)) {
    build.hashes = wire::hashesOf(build.input);
    build.isKept = keeps;
    for (std::size_t offset = 0; offset < build.input.size(); offset += wire::kChunkBytes)
      add(Kind::Chunk, {Field::Flags}, {own},
          std::string_view(build.input).substr(offset, wire::kChunkBytes));
  }
  add(Kind::Contents, {Field::Id, Field::Type, Field::Flags}, {id, kCode, own}, build.hashes);
}

void ProgramFilter::link(const wire::Record& record, Build& build) {
  std::string input;
  record.forEach(Field::Parent, [&](std::uint64_t id) {
    const Build& unit = use(record, id);
    if (unit.input.empty())
      build.facts = unit.facts && (unit.facts->failure || !record.find(Field::Parent, 1))
                        ? unit.facts
                        : failedFor(unit.facts ? UnknownCode::Binary : UnknownCode::NotRecorded);
    else if (input.size() > wire::kMaxProgramBytes)
      build.facts = failedFor(UnknownCode::TooLarge);
    else
      input += unit.input;
  });
  if (build.facts) return;
  build.bytes += input.size();
  heldBytes_ += input.size();
  build.input = std::move(input);
}

const ProgramFactsPtr& ProgramFilter::factsOf(Build& build) {
  if (build.facts) return build.facts;
  if (build.input.empty()) return build.facts = failedFor(UnknownCode::NotRecorded);
  const std::string key = FactsCache::keyOfSource(build.input, compilerVersion_);
  if ((build.facts = cache_.find(key))) return build.facts;
  const Steady::time_point start = Steady::now();
  const auto isToStop = [&] { return Steady::now() - start > timeLeft_ || options_.isToStop(); };
  auto facts = isToStop() ? std::nullopt : runCompiler(options_.compiler, build.input, isToStop);
  timeLeft_ -= Steady::now() - start;
  if (!facts) return build.facts = failedFor(UnknownCode::TooCostly);
  build.facts = std::make_shared<const ProgramFacts>(std::move(*facts));
  cache_.add(key, build.facts, lasts(*build.facts));
  return build.facts;
}

void ProgramFilter::describeKernel(const wire::Record& record, Output& output) {
  Build& build = use(record, record.get(Field::Build));
  const ProgramFacts& program = *factsOf(build);
  const auto facts =
      std::ranges::find(program.kernels, record.textParts(1).front(), &KernelFacts::name);
  const std::string encoded =
      facts != program.kernels.end() && agrees(*facts, record, build.isFromSource)
          ? encodeForRecord(*facts)
          : "";

  std::vector<Field> fields(record.fields.begin(), record.fields.end());
  std::vector<std::uint64_t> values(record.values.begin(), record.values.end());
  const auto place = std::ranges::find(fields, Field::Build) - fields.begin();
  if (encoded.empty() || encoded.size() > wire::kMaxText) {
    fields[place] = Field::Type;
    values[place] = static_cast<std::uint64_t>(
        program.failure.value_or(encoded.empty() ? UnknownCode::Mismatch : UnknownCode::TooLarge));
  } else {
    // Ids are used again, so that a reader too has only so many to keep.
    if (factsIds_.size() == kMostKernelFacts) factsIds_.clear();
    const auto [entry, isNew] = factsIds_.try_emplace(encoded, factsIds_.size() + 1);
    fields[place] = Field::Id;
    values[place] = entry->second;
    if (isNew)
      output.add({.kind = Kind::KernelFacts,
                  .time = record.time,
                  .fields = {&fields[place], 1},
                  .values = {&values[place], 1},
                  .text = encoded});
  }
  wire::Record described = record;
  described.fields = fields;
  described.values = values;
  output.add(described);
}

}  // namespace bufscope
