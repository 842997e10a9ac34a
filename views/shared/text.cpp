#include "views/shared/text.h"

#include <QLocale>

namespace bufscope {

QString momentText(Time time) {
  return QLocale(QLocale::English).toString(static_cast<double>(time) / 1e6, 'f', 3) + " ms";
}

QString asSentence(QString text) {
  if (text.isEmpty()) return text;
  // A message may also begin with a file's name, whose letters must stay as they are.
  if (text.startsWith("cannot ") || text.startsWith("the ") || text.startsWith("stopped "))
    text[0] = text[0].toUpper();
  return text.endsWith('.') || text.endsWith('?') ? text : text + '.';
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
