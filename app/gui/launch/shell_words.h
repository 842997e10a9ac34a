#pragma once

#include <QStringList>

namespace bufscope {

/// Splits at blanks, with a POSIX shell's quotes and backslashes but none of its expansions.
/// Throws Error if a quote or a backslash is left open.
QStringList splitWords(const QString& text);

/// What a shell, or splitWords(), reads back as exactly this.
QString quoteWord(const QString& word);
QString joinWords(const QStringList& words);

}  // namespace bufscope
