#include "model/track/stack_catalog.h"

#include <algorithm>

#include "model/data/wording.h"
#include "model/symbols/source_file.h"
#include "model/symbols/user_frame.h"
#include "model/symbols/variable_name.h"

namespace bufscope {

StackCatalog::StackCatalog(Sink& sink, std::optional<SymbolArchive> archive,
                           const SymbolOptions& options)
    : sink_(sink),
      archive_(std::move(archive)),
      readsDisk_(!archive_ || options.hasPlaces()),
      symbolizer_(options) {}

const ModuleImage* StackCatalog::module(std::string_view path, std::string_view buildId) {
  // No real one is longer, and each address has a copy.
  constexpr std::size_t kMaxPath = 4096;
  constexpr std::size_t kMaxBuildId = 256;
  const ModuleImage image{std::string(path.substr(0, kMaxPath)),
                          std::string(buildId.substr(0, kMaxBuildId))};
  return &modules_.try_emplace({image.path, image.buildId}, image).first->second;
}

const StackCatalog::Resolved& StackCatalog::resolve(RawFrame raw) {
  const auto [entry, isNew] = resolved_.try_emplace(raw);
  Resolved& resolved = entry->second;
  if (!isNew) return resolved;

  const auto& [image, offset] = raw;
  resolved.address = {image->path, image->buildId, offset};
  if (archive_) resolved.frames = archive_->frames[resolved.address];
  if (readsDisk_ && (resolved.frames.empty() || resolved.frames.front().file.empty())) {
    std::vector<Frame> found = symbolizer_.resolve(*image, offset);
    if (resolved.frames.empty() || !found.front().function.empty())
      resolved.frames = std::move(found);
  } else if (readsDisk_) {
    for (Frame& frame : resolved.frames)
      if (!archiveHas(frame.file)) frame.file = symbolizer_.sourcePath(frame.file);
  }
  if (resolved.frames.empty()) resolved.frames.push_back({.module = image->path, .offset = offset});

  sink_.addAddress(resolved.address, resolved.frames);
  for (const Frame& frame : resolved.frames)
    if (!frame.file.empty() && !isWrapperFrame(frame)) keepSource(frame);
  return resolved;
}

bool StackCatalog::archiveHas(const std::string& source) const {
  if (!archive_) return false;
  const auto file = archive_->sources.find(source);
  return file != archive_->sources.end() && !file->second.lines.empty();
}

void StackCatalog::keepSource(const Frame& frame) {
  const auto [entry, isNew] = kept_.try_emplace(frame.file);
  SymbolArchive::SourceFile& kept = entry->second;
  if (isNew && archiveHas(frame.file)) {
    kept = archive_->sources.at(frame.file);
    for (const auto& [line, text] : kept.lines)
      sink_.addSourceLine(frame.file, kept.newerThanProgram, line, text);
  }
  if (!readsDisk_ || archiveHas(frame.file)) return;

  std::vector<std::string>& lines = filesRead_[frame.file];
  if (isNew) {
    lines = readSourceLines(frame.file).value_or(std::vector<std::string>());
    kept.newerThanProgram = isNewerThan(frame.file, frame.module);
  }
  if (frame.line > std::ssize(lines)) return;
  const int last = std::min(frame.line + kExcerptContext, static_cast<int>(lines.size()));
  for (int line = std::max(frame.line - kExcerptContext, 1); line <= last; ++line)
    if (kept.lines.try_emplace(line, lines[line - 1]).second)
      sink_.addSourceLine(frame.file, kept.newerThanProgram, line, lines[line - 1]);
}

Excerpt StackCatalog::excerptOf(const Frame& frame) const {
  Excerpt excerpt;
  const auto file = kept_.find(frame.file);
  if (file == kept_.end() || !file->second.lines.contains(frame.line)) return excerpt;
  const auto& lines = file->second.lines;
  auto line = lines.lower_bound(std::max(frame.line, kExcerptContext) - kExcerptContext);
  excerpt.firstLine = line->first;
  for (; line != lines.end() && line->first - kExcerptContext <= frame.line; ++line)
    excerpt.lines.push_back(line->second);
  return excerpt;
}

Stack StackCatalog::stackOf(const Entry& entry) {
  Stack stack;
  for (const Resolved* address : entry.addresses)
    stack.frames.insert(stack.frames.end(), address->frames.begin(), address->frames.end());
  stack.userFrame = findUserFrame(stack.frames);
  return stack;
}

StackId StackCatalog::intern(const std::vector<RawFrame>& frames) {
  const auto [known, isNew] = ids_.try_emplace(frames, static_cast<StackId>(entries_.size()));
  if (!isNew) return known->second;

  Entry& entry = entries_.emplace_back();
  std::vector<const SymbolArchive::Address*> addresses;
  for (const RawFrame& frame : frames) {
    entry.addresses.push_back(&resolve(frame));
    addresses.push_back(&entry.addresses.back()->address);
  }
  const std::size_t userFrame = stackOf(entry).userFrame;
  std::size_t index = 0;
  for (const Resolved* address : entry.addresses)
    for (const Frame& frame : address->frames)
      if (index++ == userFrame) entry.location = &frame;
  if (const Frame* frame = entry.location) {
    const auto key = frame->file.empty()
                         ? std::pair(frame->module, frame->offset)
                         : std::pair(frame->file, static_cast<std::uint64_t>(frame->line));
    entry.site = sites_.try_emplace(key, sites_.size() + 1).first->second;
  }
  sink_.addStack(known->second, addresses, userFrame);
  return known->second;
}

const Frame* StackCatalog::location(StackId id) const { return entries_[number(id)].location; }

std::uint32_t StackCatalog::siteOf(StackId id) const { return entries_[number(id)].site; }

std::string StackCatalog::place(StackId id) const {
  const Frame* frame = location(id);
  return frame != nullptr ? placeText(*frame) : "an unknown place";
}

const std::string& StackCatalog::variableAt(StackId id) {
  Entry& entry = entries_[number(id)];
  if (!entry.variable)
    entry.variable =
        entry.location == nullptr
            ? ""
            : variableName(stackOf(entry), [this](const Frame& frame) { return excerptOf(frame); });
  return *entry.variable;
}

}  // namespace bufscope
