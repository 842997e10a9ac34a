#include "app/gui/recent_files.h"

#include <QFileInfo>
#include <QSettings>

#include "app/gui/paths.h"

namespace bufscope {
namespace {

constexpr const char* kRecentKey = "recentFiles";
constexpr qsizetype kRecentKept = 9;

}  // namespace

QStringList recentFiles() {
  QStringList files = QSettings().value(kRecentKey).toStringList();
  files.removeIf([](const QString& file) { return !QFileInfo(file).isFile(); });
  return files;
}

void rememberRecentFile(const std::filesystem::path& file) {
  QStringList files = recentFiles();
  files.prepend(QFileInfo(fromPath(file)).absoluteFilePath());
  files.removeDuplicates();
  QSettings().setValue(kRecentKey, files.mid(0, kRecentKept));
}

void forgetRecentFiles() { QSettings().remove(kRecentKey); }

}  // namespace bufscope
