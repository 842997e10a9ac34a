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
  SourceCache(SymbolSink& sink, const SymbolArchive* archive, bool readsDisk)
      : sink_(sink), archive_(archive), readsDisk_(readsDisk) {}

  bool archiveHas(const std::string& source) const;
  void keep(const Frame& frame);
  Excerpt excerptOf(const Frame& frame) const;

 private:
  SymbolSink& sink_;
  const SymbolArchive* archive_;
  bool readsDisk_;
  std::map<std::string, SymbolArchive::SourceFile> kept_;
  std::map<std::string, std::vector<std::string>> filesRead_;
};

}  // namespace bufscope
