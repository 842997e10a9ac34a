#include "views/shared/text.h"

#include <QLocale>

namespace bufscope {

QString momentText(Time time) {
  return QLocale(QLocale::English).toString(static_cast<double>(time) / 1e6, 'f', 3) + " ms";
}

QString plainTooltip(const QString& text) {
  if (text.isEmpty()) return {};
  constexpr qsizetype kLongLine = 90;
  bool wrap = false;
  for (const QString& line : text.split('\n')) wrap = wrap || line.size() > kLongLine;
  return QString("<p style='white-space:%1'>%2</p>")
      .arg(wrap ? "pre-wrap" : "pre", text.toHtmlEscaped());
}

}  // namespace bufscope
