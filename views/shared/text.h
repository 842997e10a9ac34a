#pragma once

#include <QString>
#include <QStringList>
#include <string_view>

#include "model/data/ids.h"

namespace bufscope {

inline QString toQt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Joins the parts that are not empty: "4 MiB · USE_HOST_PTR".
inline QString dotted(QStringList parts) {
  parts.removeAll(QString());
  return parts.join(" · ");
}

/// Where the manual explains a rule.
inline QString rulePage(std::string_view rule) { return "rules.md#" + toQt(rule); }

/// An error's message, with a full stop and if it is safe a capital.
QString asSentence(QString text);

/// A moment of the run, to the microsecond: "1,503.250 ms".
QString momentText(Time time);

/// Qt takes any tooltip that looks like markup for markup. This one shows `text` as it is.
QString plainTooltip(const QString& text);

}  // namespace bufscope
