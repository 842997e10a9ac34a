#include "app/gui/launch/shell_words.h"

#include <algorithm>
#include <utility>

#include "model/data/error.h"

namespace bufscope {

QStringList splitWords(const QString& text) {
  QStringList words;
  QString word;
  bool inWord = false;
  QChar quote;
  for (qsizetype i = 0; i < text.size(); ++i) {
    const QChar letter = text[i];
    if (quote.isNull() && (letter == ' ' || letter == '\t' || letter == '\n')) {
      if (std::exchange(inWord, false)) words << std::exchange(word, {});
      continue;
    }
    inWord = true;
    if (letter == '\\' && quote != '\'') {
      if (i + 1 == text.size())
        throw Error("The arguments end in a backslash. Write \\\\ for one.");
      // Within double quotes, only these four can be escaped.
      if (quote.isNull() || QStringView(u"\"\\$`").contains(text[i + 1])) ++i;
      word += text[i];
    } else if (quote.isNull() && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (!quote.isNull() && letter == quote) {
      quote = {};
    } else {
      word += letter;
    }
  }
  if (!quote.isNull())
    throw Error(std::string("The arguments open a ") + quote.toLatin1() + " and do not close it.");
  if (inWord) words << word;
  return words;
}

QString quoteWord(const QString& word) {
  const auto isPlain = [](QChar letter) {
    return letter.isLetterOrNumber() || QStringView(u"_-+=:,./@%").contains(letter);
  };
  if (!word.isEmpty() && std::all_of(word.begin(), word.end(), isPlain)) return word;
  return '\'' + QString(word).replace('\'', "'\\''") + '\'';
}

QString joinWords(const QStringList& words) {
  QStringList quoted;
  for (const QString& word : words) quoted << quoteWord(word);
  return quoted.join(' ');
}

}  // namespace bufscope
