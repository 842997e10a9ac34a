#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/track/symbol_archive.h"

namespace bufscope {

/// The lines of source around each frame, from an archive or else from the disk.
class SourceCache {
 public:
  static constexpr int kContext = 12;

  /// `archive` may be null.
  SourceCache(SymbolSink& sink, const SymbolArchive* archive) : sink_(sink), archive_(archive) {}

  bool archiveHas(const std::string& source) const;
  /// The disk is read only for a frame that comes from `binary`, a file on this machine.
  void keep(const Frame& frame, const std::string& binary);
  Excerpt excerptOf(const Frame& frame) const;

 private:
  SymbolSink& sink_;
  const SymbolArchive* archive_;
  std::map<std::string, SymbolArchive::SourceFile> kept_;
  std::map<std::string, std::vector<std::string>> filesRead_;
};

}  // namespace bufscope
