#include "views/source/source_paths.h"

#include <QDir>
#include <QFileInfo>
#include <QSettings>
#include <QVariantMap>
#include <algorithm>

#include "model/symbols/source_file.h"
#include "views/shared/text.h"

namespace bufscope {
namespace {

constexpr const char* kMappingsSetting = "source/mappings";

/// From a recorded prefix to a local one. A folder's ends with a slash, and an empty one stands
/// for any relative path.
QVariantMap mappings() { return QSettings().value(kMappingsSetting).toMap(); }

QStringList candidatesFor(const QString& recorded, const QString& directory) {
  QStringList candidates;
  const QVariantMap all = mappings();
  // A longer prefix sorts later, and is the better guess.
  for (auto mapping = all.begin(); mapping != all.end(); ++mapping) {
    const QString& prefix = mapping.key();
    const bool fits = prefix.isEmpty()       ? !recorded.startsWith('/')
                      : prefix.endsWith('/') ? recorded.startsWith(prefix)
                                             : recorded == prefix;
    if (fits) candidates.prepend(mapping.value().toString() + recorded.mid(prefix.size()));
  }
  candidates.prepend(recorded.startsWith('/') ? recorded : directory + '/' + recorded);
  return candidates;
}

}  // namespace

LocalSource findSource(const Frame& frame, const QString& directory) {
  if (frame.file.empty() || frame.file.find('\0') != std::string::npos) return {};
  for (const QString& candidate : candidatesFor(QDir::cleanPath(toQt(frame.file)), directory)) {
    const QString path = QFileInfo(candidate).canonicalFilePath();
    const auto lines = path.startsWith('/') ? readSourceLines(path.toStdString()) : std::nullopt;
    if (!lines) continue;
    LocalSource found{path};
    if (frame.line < 1 || frame.line > std::ssize(*lines)) return found;
    const int first = std::max(frame.line - kSourceContext, 1);
    const auto last = std::min<std::ptrdiff_t>(frame.line + kSourceContext, std::ssize(*lines));
    found.excerpt = {first, {lines->begin() + first - 1, lines->begin() + last}};
    return found;
  }
  return {};
}

void rememberLocation(const QString& recorded, const QString& local) {
  QStringList from = QDir::cleanPath(recorded).split('/');
  QStringList to = QFileInfo(local).absoluteFilePath().split('/');
  const bool renamed = from.last() != to.last();
  // The first part of an absolute path is empty, and stays.
  while (!from.isEmpty() && to.size() > 1 && from.last() == to.last()) {
    from.removeLast();
    to.removeLast();
  }
  if (!renamed) {
    from << QString();
    to << QString();
  }
  QVariantMap all = mappings();
  all[from.join('/')] = to.join('/');
  QSettings().setValue(kMappingsSetting, all);
}

QStringList rememberedLocations() {
  QStringList lines;
  const QVariantMap all = mappings();
  for (auto mapping = all.begin(); mapping != all.end(); ++mapping)
    lines << (mapping.key().isEmpty() ? "./" : mapping.key()) + " → " + mapping.value().toString();
  return lines;
}

std::vector<std::pair<std::string, std::string>> rememberedFolders() {
  std::vector<std::pair<std::string, std::string>> folders;
  const QVariantMap all = mappings();
  for (auto mapping = all.begin(); mapping != all.end(); ++mapping) {
    if (!mapping.key().endsWith('/')) continue;
    folders.emplace(folders.begin(), QDir::cleanPath(mapping.key()).toStdString(),
                    QDir::cleanPath(mapping.value().toString()).toStdString());
  }
  return folders;
}

void forgetLocations() { QSettings().remove(kMappingsSetting); }

}  // namespace bufscope
