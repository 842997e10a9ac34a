#include "app/gui/manual/manual_pages.h"

#include <QDir>
#include <QFile>
#include <QRegularExpression>

namespace bufscope {
namespace {

ManualPage readPage(const QString& title, const QString& name) {
  QFile file(QDir::cleanPath(kManualFolder + name));
  return {title, name, file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : ""};
}

}  // namespace

const QList<ManualPage>& manualPages() {
  static const QList<ManualPage> kPages = [] {
    QList<ManualPage> pages{readPage("Overview", "../README.md")};
    const QRegularExpression row(R"(^\| \[(.+?)\]\((docs/)?(\S+\.md)\) \|)",
                                 QRegularExpression::MultilineOption);
    for (const QRegularExpressionMatch& match : row.globalMatch(QString(pages.first().markdown)))
      pages << readPage(match.captured(1),
                        (match.capturedLength(2) > 0 ? "" : "../") + match.captured(3));
    return pages;
  }();
  return kPages;
}

QString anchorOf(const QString& heading) {
  static const QRegularExpression kDropped(R"([^\w -])");
  return heading.toLower().remove(kDropped).replace(' ', '-');
}

}  // namespace bufscope
