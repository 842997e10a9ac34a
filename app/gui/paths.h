#pragma once

#include <QDir>
#include <QFile>
#include <filesystem>

namespace bufscope {

inline std::filesystem::path toPath(const QString& name) {
  return QFile::encodeName(name).toStdString();
}

inline QString fromPath(const std::filesystem::path& path) {
  return QFile::decodeName(path.c_str());
}

/// With "~" for the home folder.
inline QString shortPath(const QString& path) {
  const QString home = QDir::homePath();
  return path == home || path.startsWith(home + '/') ? '~' + path.mid(home.size()) : path;
}

}  // namespace bufscope
