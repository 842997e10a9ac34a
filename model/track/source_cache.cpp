#include "model/track/source_cache.h"

#include <algorithm>
#include <utility>

#include "model/symbols/source_file.h"

namespace bufscope {

bool SourceCache::archiveHas(const std::string& source) const {
  if (archive_ == nullptr) return false;
  const auto file = archive_->sources.find(source);
  return file != archive_->sources.end() && !file->second.lines.empty();
}

bool SourceCache::archiveQuotes(const std::string& source) const {
  return archiveHas(source) && !archive_->sources.at(source).newerThanProgram;
}

void SourceCache::keepArchived(const std::string& source) {
  if (!archiveHas(source)) return;
  const auto [kept, isNew] = kept_.try_emplace(source, archive_->sources.at(source));
  if (!isNew) return;
  for (const auto& [line, text] : kept->second.lines)
    sink_.addSourceLine(source, kept->second.newerThanProgram, line, text);
}

void SourceCache::keepAround(const Frame& frame, const std::vector<std::string>& lines) {
  if (frame.line > std::ssize(lines)) return;
  SymbolArchive::SourceFile& kept = kept_[frame.file];
  const int last = std::min(frame.line + kContext, static_cast<int>(lines.size()));
  for (int line = std::max(frame.line - kContext, 1); line <= last; ++line)
    if (kept.lines.try_emplace(line, lines[line - 1]).second)
      sink_.addSourceLine(frame.file, kept.newerThanProgram, line, lines[line - 1]);
}

void SourceCache::keep(const Frame& frame, const std::string& binary) {
  keepArchived(frame.file);
  if (binary.empty() || archiveHas(frame.file)) return;

  const auto [read, isUnread] = filesRead_.try_emplace(frame.file);
  std::vector<std::string>& lines = read->second;
  if (isUnread && isSourceFile(frame.file)) {
    lines = readSourceLines(frame.file).value_or(std::vector<std::string>());
    kept_[frame.file].newerThanProgram = isNewerThan(frame.file, binary);
  }
  keepAround(frame, lines);
}

void SourceCache::keepScript(const Frame& frame, const ScriptLine& script,
                             const ScriptReader& read) {
  if (!read || archiveQuotes(frame.file)) return keepArchived(frame.file);
  if (!script.digest) return;
  SymbolArchive::SourceFile& kept = kept_[frame.file];
  const auto [known, isUnread] = digests_.try_emplace(frame.file, *script.digest);
  // A session has one text for a file, so none is shown if it has had two.
  bool differs = script.hasChanged || known->second != *script.digest;
  if (isUnread && !differs) {
    ScriptText text = read(*script.digest);
    filesRead_[frame.file] = std::move(text.lines);
    differs = text.differs;
  }
  if (!differs && !kept.newerThanProgram) return keepAround(frame, filesRead_[frame.file]);
  if (!std::exchange(kept.newerThanProgram, true)) sink_.markSourceChanged(frame.file);
  // An empty line is what tells a reader why there is no text.
  if (kept.lines.try_emplace(frame.line).second)
    sink_.addSourceLine(frame.file, true, frame.line, "");
}

Excerpt SourceCache::excerptOf(const Frame& frame) const {
  Excerpt excerpt;
  const auto file = kept_.find(frame.file);
  if (file == kept_.end() || !file->second.lines.contains(frame.line)) return excerpt;
  if (isScriptFrame(frame) && file->second.newerThanProgram) return excerpt;
  const auto& lines = file->second.lines;
  auto line = lines.lower_bound(std::max(frame.line, kContext) - kContext);
  excerpt.firstLine = line->first;
  for (; line != lines.end() && line->first - kContext <= frame.line; ++line)
    excerpt.lines.push_back(line->second);
  return excerpt;
}

}  // namespace bufscope
