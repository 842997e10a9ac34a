#pragma once

#include <QStringList>

#include "model/data/stack.h"

// Finds on this machine the files that a session names. It touches the disk, so it is for the
// worker.
namespace bufscope {

inline constexpr int kSourceContext = 12;

/// Today's copy of a frame's file.
struct LocalSource {
  QString path;  ///< Absolute, with no links, of a regular text file. Empty if there is none.
  Excerpt excerpt;
};

/// Tries the recorded path, under `directory` if it is relative, and then the remembered mappings.
LocalSource findSource(const Frame& frame, const QString& directory);

/// From now on, what was recorded beside `recorded` is looked for beside `local`.
void rememberLocation(const QString& recorded, const QString& local);
/// "/home/pi → /home/ann", for each mapping.
QStringList rememberedLocations();
/// The same for whole folders, as SymbolOptions::sourceMaps has them.
std::vector<std::pair<std::string, std::string>> rememberedFolders();
void forgetLocations();

}  // namespace bufscope
