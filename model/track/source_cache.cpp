#include "model/track/source_cache.h"

#include <algorithm>

#include "model/symbols/source_file.h"

namespace bufscope {

bool SourceCache::archiveHas(const std::string& source) const {
  if (archive_ == nullptr) return false;
  const auto file = archive_->sources.find(source);
  return file != archive_->sources.end() && !file->second.lines.empty();
}

void SourceCache::keep(const Frame& frame, const std::string& binary) {
  const auto [entry, isNew] = kept_.try_emplace(frame.file);
  SymbolArchive::SourceFile& kept = entry->second;
  if (isNew && archiveHas(frame.file)) {
    kept = archive_->sources.at(frame.file);
    for (const auto& [line, text] : kept.lines)
      sink_.addSourceLine(frame.file, kept.newerThanProgram, line, text);
  }
  if (binary.empty() || archiveHas(frame.file)) return;

  const auto [read, isUnread] = filesRead_.try_emplace(frame.file);
  std::vector<std::string>& lines = read->second;
  if (isUnread && isSourceFile(frame.file)) {
    lines = readSourceLines(frame.file).value_or(std::vector<std::string>());
    kept.newerThanProgram = isNewerThan(frame.file, binary);
  }
  if (frame.line > std::ssize(lines)) return;
  const int last = std::min(frame.line + kContext, static_cast<int>(lines.size()));
  for (int line = std::max(frame.line - kContext, 1); line <= last; ++line)
    if (kept.lines.try_emplace(line, lines[line - 1]).second)
      sink_.addSourceLine(frame.file, kept.newerThanProgram, line, lines[line - 1]);
}

Excerpt SourceCache::excerptOf(const Frame& frame) const {
  Excerpt excerpt;
  const auto file = kept_.find(frame.file);
  if (file == kept_.end() || !file->second.lines.contains(frame.line)) return excerpt;
  const auto& lines = file->second.lines;
  auto line = lines.lower_bound(std::max(frame.line, kContext) - kContext);
  excerpt.firstLine = line->first;
  for (; line != lines.end() && line->first - kContext <= frame.line; ++line)
    excerpt.lines.push_back(line->second);
  return excerpt;
}

}  // namespace bufscope
