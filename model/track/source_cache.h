#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "model/symbols/script_file.h"
#include "model/track/script_line.h"
#include "model/track/symbol_archive.h"

namespace bufscope {

/// The lines of source around each frame, from an archive or else from the disk.
class SourceCache {
 public:
  static constexpr int kContext = 12;

  /// `archive` may be null.
  SourceCache(SymbolSink& sink, const SymbolArchive* archive) : sink_(sink), archive_(archive) {}

  bool archiveHas(const std::string& source) const;
  /// And those lines are the ones that ran.
  bool archiveQuotes(const std::string& source) const;
  /// The disk is read only for a frame that comes from `binary`, a file on this machine.
  void keep(const Frame& frame, const std::string& binary);
  using ScriptReader = std::function<ScriptText(std::uint64_t digest)>;
  /// `read` is null if only the archive may be used.
  void keepScript(const Frame& frame, const ScriptLine& script, const ScriptReader& read);
  Excerpt excerptOf(const Frame& frame) const;

 private:
  void keepArchived(const std::string& source);
  void keepAround(const Frame& frame, const std::vector<std::string>& lines);

  SymbolSink& sink_;
  const SymbolArchive* archive_;
  std::map<std::string, SymbolArchive::SourceFile> kept_;
  std::map<std::string, std::vector<std::string>> filesRead_;
  std::map<std::string, std::uint64_t> digests_;  ///< Of the scripts among those.
};

}  // namespace bufscope
