#include "model/track/stack_catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/data/wording.h"
#include "model/symbols/declarations.h"
#include "model/symbols/function_name.h"
#include "model/symbols/python_frame.h"
#include "model/symbols/python_statement.h"
#include "model/symbols/user_frame.h"

namespace bufscope {

StackCatalog::StackCatalog(SymbolSink& sink, std::optional<SymbolArchive> archive,
                           const SymbolOptions& options)
    : sink_(sink),
      archive_(std::move(archive)),
      readsDisk_(!archive_ || options.hasPlaces()),
      symbolizer_(options),
      sources_(sink, archive_ ? &*archive_ : nullptr) {
  entries_.push_back({.path = &paths_.add({}, {})});
}

const ModuleImage* StackCatalog::module(std::string_view path, std::string_view buildId) {
  // No real one is longer, and each address has a copy.
  constexpr std::size_t kMaxPath = 4096;
  constexpr std::size_t kMaxBuildId = 256;
  const ModuleImage image{std::string(path.substr(0, kMaxPath)),
                          std::string(buildId.substr(0, kMaxBuildId))};
  return &modules_.try_emplace({image.path, image.buildId}, image).first->second;
}

// Each line is a module of its own, so that a session keeps it as it keeps an address.
StackCatalog::RawFrame StackCatalog::scriptLine(ScriptLine line) {
  Frame frame = line.frame;
  const ModuleImage image{
      frame.module,
      fmt::format("{}:{}:{}\n{}\n{:x}{}", frame.file, frame.line, frame.column, frame.function,
                  line.digest.value_or(0), line.hasChanged ? " changed" : "")};
  const RawFrame raw{&modules_.try_emplace({image.path, image.buildId}, image).first->second,
                     frame.offset};
  const auto [entry, isNew] = resolved_.try_emplace(raw);
  if (!isNew) return raw;
  Resolved& resolved = entry->second;
  resolved.address = {image.path, image.buildId, frame.offset};
  frame.file = symbolizer_.placeOfScript(frame.file);
  if (archive_)
    for (const Frame& archived : archive_->frames[resolved.address])
      if (!readsDisk_ || sources_.archiveQuotes(archived.file)) frame.file = archived.file;
  resolved.frames = {std::move(frame)};
  resolved.script = std::move(line);
  sink_.addAddress(resolved.address, resolved.frames);
  return raw;
}

void StackCatalog::dropInterpreter(std::vector<RawFrame>& frames) {
  auto first = std::ranges::find_if(frames, [this](RawFrame raw) {
    return isInterpreterModule(raw.first->path) || runsPythonCode(resolve(raw).frames.back());
  });
  if (first == frames.end()) return;
  // It may be linked into the user's own program.
  while (first != frames.begin() && first[-1].first == first->first &&
         mayBeInterpreters(resolve(first[-1]).frames.back()))
    --first;
  frames.erase(first, frames.end());
}

void StackCatalog::keepScriptSources(const Entry& entry) {
  std::size_t index = 0;
  for (const Resolved* address : entry.addresses) {
    const Frame& frame = address->frames.front();
    const auto& script = address->script;
    if (script && (!isWrapperFrame(frame) || std::ranges::count(entry.userFrames, index) != 0)) {
      const auto read = [&](std::uint64_t digest) {
        return symbolizer_.textOfScript(script->frame.file, digest);
      };
      sources_.keepScript(frame, *script, readsDisk_ ? SourceCache::ScriptReader(read) : nullptr);
    }
    index += address->frames.size();
  }
}

const StackCatalog::Resolved& StackCatalog::resolve(RawFrame raw) {
  const auto [entry, isNew] = resolved_.try_emplace(raw);
  Resolved& resolved = entry->second;
  if (!isNew) return resolved;

  const auto& [image, offset] = raw;
  resolved.address = {image->path, image->buildId, offset};
  if (archive_) resolved.frames = archive_->frames[resolved.address];
  std::string binary;
  const auto isArchived = [this](const Frame& frame) {
    return !frame.file.empty() && (isWrapperFrame(frame) || sources_.archiveHas(frame.file));
  };
  // A name in an archive may be anything, so only debug information leads to a file on the disk.
  if (readsDisk_ &&
      (resolved.frames.empty() || !std::ranges::all_of(resolved.frames, isArchived))) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<Frame> found = symbolizer_.resolve(*image, offset);
    lookUpTime_ += std::chrono::steady_clock::now() - start;
    if (resolved.frames.empty() || !found.front().file.empty() ||
        (resolved.frames.front().file.empty() && !found.front().function.empty())) {
      resolved.frames = std::move(found);
      binary = symbolizer_.fileOf(*image);
    }
  }
  if (resolved.frames.empty()) resolved.frames.push_back({.module = image->path, .offset = offset});

  sink_.addAddress(resolved.address, resolved.frames);
  for (const Frame& frame : resolved.frames)
    if (!frame.file.empty() && !isWrapperFrame(frame)) sources_.keep(frame, binary);
  return resolved;
}

const std::vector<std::uint64_t>& StackCatalog::tailCallsBetween(RawFrame caller,
                                                                 const Frame& reached) {
  const auto [entry, isNew] = tailCalls_.try_emplace({caller, reached.function});
  if (!isNew || reached.line == 0 || isWrapperFrame(reached)) return entry->second;
  const SymbolArchive::Address& address = resolve(caller).address;
  if (archive_) entry->second = archive_->tailCalls[{address, reached.function}];
  if (readsDisk_ && entry->second.empty())
    entry->second = symbolizer_.tailCallsBetween(*caller.first, caller.second, reached.function);
  sink_.addTailCalls(address, reached.function, entry->second);
  return entry->second;
}

Stack StackCatalog::stackOf(const Entry& entry) {
  Stack stack;
  for (const Resolved* address : entry.addresses)
    stack.frames.insert(stack.frames.end(), address->frames.begin(), address->frames.end());
  stack.userFrame = entry.userFrames.empty() ? 0 : entry.userFrames.front();
  return stack;
}

StackId StackCatalog::store(const Entry& entry, std::size_t depth) {
  const auto id = static_cast<StackId>(entries_.size() - 1);
  std::vector<const SymbolArchive::Address*> addresses;
  addresses.reserve(entry.addresses.size());
  for (const Resolved* address : entry.addresses) addresses.push_back(&address->address);
  sink_.addStack(id, addresses, entry.userFrames.empty() ? 0 : entry.userFrames[depth]);
  return id;
}

void StackCatalog::markSoleStatements(const PathNode& path) {
  for (const PathNode* node = path.inner; node != nullptr; node = node->inner) {
    const Frame& frame = *node->frame;
    if (std::exchange(node->call->isRead, true)) continue;
    if (isScriptFrame(frame)) {
      node->call->isSoleStatement = isSolePythonStatement(sources_.excerptOf(frame), frame.line);
      continue;
    }
    // The line that runs a lambda is seldom near what it does.
    node->call->isSoleStatement =
        unqualifiedName(frame.function) != kLambdaName &&
        isSoleStatement(SourceTokens(sources_.excerptOf(frame)), frame.line, frame.column);
  }
}

StackId StackCatalog::intern(std::vector<RawFrame> frames, const std::vector<RawFrame>& script) {
  if (!script.empty()) dropInterpreter(frames);
  frames.insert(frames.end(), script.begin(), script.end());
  const auto [known, isNew] = ids_.try_emplace(frames, static_cast<StackId>(entries_.size()));
  if (!isNew) return known->second;
  Entry& entry = entries_.emplace_back();
  for (const RawFrame& raw : frames) {
    const Resolved& address = resolve(raw);
    if (!entry.addresses.empty() && !address.script)
      for (const std::uint64_t offset :
           tailCallsBetween(raw, entry.addresses.back()->frames.back()))
        entry.addresses.push_back(&resolve({raw.first, offset}));
    entry.addresses.push_back(&address);
  }
  std::vector<const Frame*> all;
  for (const Resolved* address : entry.addresses)
    for (const Frame& frame : address->frames) all.push_back(&frame);
  entry.userFrames = findUserPath(stackOf(entry).frames);
  keepScriptSources(entry);
  std::vector<const Frame*> path;
  path.reserve(entry.userFrames.size());
  for (const std::size_t index : entry.userFrames) path.push_back(all[index]);
  entry.path = &paths_.add(known->second, path);
  markSoleStatements(*entry.path);
  std::vector<FrameKey> inSource;
  for (const Frame* frame : all)
    if (!isWrapperFrame(*frame) || (isScriptFrame(*frame) && std::ranges::count(path, frame) != 0))
      inSource.push_back(keyOf(*frame));
  entry.firstAlike = firstAlike_.try_emplace(std::move(inSource), known->second).first->second;
  return store(entry, 0);
}

void StackCatalog::addFunction(Entry& entry, wire::Api api) {
  entry.functions.push_back(api);
  paths_.noteCall(*entry.path, api);
  ++calls_;
  linesMayHaveMoved_ = true;
}

bool StackCatalog::hasCalled(StackId id, wire::Api api) const {
  return std::ranges::count(entryOf(id).functions, api) != 0;
}

const StackCatalog::Creation& StackCatalog::creationOf(Entry& entry, Made made) {
  if (entry.creation) return *entry.creation;
  Creation& creation = entry.creation.emplace(Creation{.made = made});
  const Stack stack = stackOf(entry);
  const auto excerptOf = [this](const Frame& frame) { return sources_.excerptOf(frame); };
  if (made == Made::Memory) creation.libraryCall = libraryCallOf(stack, excerptOf);
  for (EscapeStep& escapeStep :
       escapeStepsOf(stack, excerptOf,
                     made == Made::CommandEvent ? Given::InLastArgument : Given::AsResult)) {
    const auto level = std::ranges::find(entry.userFrames, escapeStep.frame);
    if (level == entry.userFrames.end()) break;
    creation.steps.push_back(
        {std::move(escapeStep), &entry.path->at(level - entry.userFrames.begin())});
  }
  owners_.add(creation.steps, made == Made::Memory);
  linesMayHaveMoved_ = true;
  return creation;
}

Owners::Owner StackCatalog::ownerOf(const Entry& entry) const {
  return entry.creation ? owners_.find(entry.creation->steps, entry.creation->made == Made::Memory)
                        : Owners::Owner();
}

const std::string& StackCatalog::variableAt(StackId id) {
  Entry& entry = entries_[number(id)];
  creationOf(entry, Made::Memory);
  Creation& creation = *entry.creation;
  if (std::exchange(creation.namedAt, owners_.version()) == owners_.version()) return creation.name;
  Owners::Owner owner = ownerOf(entry);
  if (owner.name.empty()) owner.name = creation.libraryCall;
  if (!owner.innerNames.empty() || !creation.name.empty()) {
    owner.innerNames.insert(owner.innerNames.end(), {creation.name, owner.name});
    for (const std::string& name : owner.innerNames)
      if (!name.empty()) sink_.addBufferName(id, name);
  }
  return creation.name = std::move(owner.name);
}

void StackCatalog::addParameterName(StackId id, const std::string& name) {
  Entry& entry = entries_[number(id)];
  if (!entry.creation || std::exchange(entry.creation->hasParameterName, true)) return;
  const auto& steps = entry.creation->steps;
  if (!steps.empty() && !steps.front().escapeStep.name.empty()) return;
  sink_.addBufferName(id, entry.creation->name);
  sink_.addBufferName(id, name);
}

bool StackCatalog::isWithinLibrary(StackId id) const {
  const Stack stack = stackOf(entryOf(id));
  return libraryFrameOf(stack) != nullptr;
}

bool StackCatalog::isThroughPyOpenCl(StackId id) const {
  return std::ranges::any_of(entryOf(id).addresses, [](const Resolved* address) {
    return isPyOpenClFrame(address->frames.back());
  });
}

std::size_t StackCatalog::depthOf(StackId id) const {
  const Entry& entry = entryOf(id);
  if (entry.fixedDepth) return *entry.fixedDepth;
  if (entry.creation && entry.creation->made == Made::Memory)
    if (const Owners::Owner owner = ownerOf(entry); owner.depth > 0 || !owner.name.empty())
      return owner.depth;
  return entry.functions.empty() ? 0 : CallPaths::depthBehindHelpers(*entry.path);
}

void StackCatalog::blame(StackId id, std::optional<std::size_t> depth) {
  Entry& entry = entries_[number(id)];
  // A buffer stays at the line that names it.
  if (entry.creation && entry.creation->made == Made::Memory) return;
  linesMayHaveMoved_ |= std::exchange(entry.fixedDepth, depth) != depth;
}

StackId StackCatalog::pinned(StackId id, std::size_t depth) {
  if (pathOf(id).depth == 0) return id;
  StackId& copy = pinned_[{id, depth}];
  if (copy != StackId{}) return copy;
  const Entry& entry = entryOf(id);
  entries_.push_back({.path = entry.path, .fixedDepth = depth, .storedDepth = depth});
  return copy = store(entry, depth);
}

bool StackCatalog::storeLines() {
  if (!std::exchange(linesMayHaveMoved_, false)) return false;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const auto id = static_cast<StackId>(index);
    const std::size_t depth = depthOf(id);
    if (std::exchange(entries_[index].storedDepth, depth) != depth)
      sink_.moveUserFrame(id, entries_[index].userFrames[depth]);
  }
  return true;
}

std::uint32_t StackCatalog::lineOf(StackId id) const { return nodeOf(id).call->line; }

std::uint32_t StackCatalog::siteOf(StackId id) const {
  const Entry& entry = entryOf(id);
  if (entry.site) return *entry.site;
  const PathNode& root = entry.path->at(0);
  // One line of a script makes many kinds of call.
  const bool isScript = root.frame != nullptr && isScriptFrame(*root.frame);
  const wire::Api api = isScript && !entry.functions.empty() ? entry.functions[0] : wire::Api{};
  entry.site = sites_.try_emplace({root.call->line, lineOf(id), api}, sites_.size()).first->second;
  return *entry.site;
}

std::string StackCatalog::place(StackId id) const {
  const Frame* frame = nodeOf(id).frame;
  return frame != nullptr ? placeText(*frame) : "an unknown place";
}

}  // namespace bufscope
