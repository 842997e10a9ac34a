#include "views/source/syntax.h"

#include <QRegularExpression>
#include <algorithm>

namespace bufscope {
namespace {

/// Its groups are in the order of Syntax. The last takes other words whole.
const QRegularExpression& tokenPattern() {
  static const QRegularExpression kPattern(
      R"((//.*|/\*[\s\S]*?(?:\*/|\z)))"
      R"(|(\b(?:alignas|auto|bool|break|case|catch|char|class|const|constexpr|const_cast|continue)"
      R"(|default|delete|do|double|else|enum|explicit|extern|float|for|goto|if|inline|int|long)"
      R"(|namespace|new|noexcept|operator|override|private|protected|public|reinterpret_cast)"
      R"(|return|short|signed|size_t|sizeof|static|static_cast|struct|switch|template|this|throw)"
      R"(|try|typedef|typename|union|unsigned|using|virtual|void|volatile|while)"
      R"(|__kernel|__global|__local|__constant)\b))"
      R"(|("(?:\\.|[^"\\\n])*"?|'(?:\\.[^'\n]{0,7}|[^'\\\n])'|\b\d[\w.']*)"
      R"(|\b(?:true|false|nullptr|NULL)\b))"
      R"(|(^[ ]*#[ ]*[a-z]+))"
      R"(|(\b(?:cl[A-Z]|CL_|cl_)\w*))"
      R"(|\w+)",
      QRegularExpression::MultilineOption);
  return kPattern;
}

/// With the same groups. A decorator counts as a directive.
const QRegularExpression& pythonPattern() {
  static const QRegularExpression kPattern(
      R"((#.*))"
      R"(|(\b(?:and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally)"
      R"(|for|from|global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while)"
      R"(|with|yield)\b))"
      R"(|((?:\b[bfrtuBFRTU]{1,2})?(?:"{3}[\s\S]*?(?:"{3}|\z)|'{3}[\s\S]*?(?:'{3}|\z))"
      R"(|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|\b\d[\w.]*|\b(?:True|False|None)\b))"
      R"(|(^[ ]*@[\w.]+))"
      R"(|(\b(?:cl[A-Z]\w*|CL_\w*|cl\.[\w.]+)))"
      R"(|\w+)",
      QRegularExpression::MultilineOption);
  return kPattern;
}

/// An excerpt may begin within a long string. This is where that one ends, or 0. Quotes that open
/// one come after `=` or a bracket, or have its first words after them.
qsizetype endOfOpenString(const QString& text) {
  static const QRegularExpression kQuotes(R"(([=(,:]?)\s*[bfruBFRU]{0,2}("{3}|'{3})(\S?))");
  const QRegularExpressionMatch first = kQuotes.match(text);
  const bool closes =
      first.hasMatch() && first.captured(1).isEmpty() && QString(").,").contains(first.captured(3));
  return closes ? first.capturedEnd(2) : 0;
}

/// An excerpt may begin within a comment. This is where that one ends, or 0.
qsizetype endOfOpenComment(const QString& text) {
  const qsizetype close = text.indexOf("*/");
  if (close < 0 || text.left(close + 1).contains("/*")) return 0;
  const QString before = text.left(close).section('\n', -1);
  return before.contains('"') || before.contains("//") ? 0 : close + 2;
}

}  // namespace

std::vector<std::vector<Syntax>> classifySyntax(const QStringList& lines, Language language) {
  const QString text = lines.join('\n');
  std::vector<Syntax> all(text.size() + 1);
  const bool isPython = language == Language::Python;
  const qsizetype start = isPython ? endOfOpenString(text) : endOfOpenComment(text);
  std::fill_n(all.begin(), start, isPython ? Syntax::Literal : Syntax::Comment);
  for (auto tokens = (isPython ? pythonPattern() : tokenPattern()).globalMatch(text, start);
       tokens.hasNext();) {
    const QRegularExpressionMatch token = tokens.next();
    std::fill_n(all.begin() + token.capturedStart(), token.capturedLength(),
                static_cast<Syntax>(token.lastCapturedIndex()));
  }
  std::vector<std::vector<Syntax>> kinds;
  kinds.reserve(lines.size());
  auto next = all.begin();
  for (const QString& line : lines) {
    kinds.emplace_back(next, next + line.size());
    next += line.size() + 1;
  }
  return kinds;
}

qsizetype endOfCall(const QStringList& lines, const std::vector<std::vector<Syntax>>& kinds,
                    qsizetype first) {
  constexpr qsizetype kLongestCall = 6;
  int depth = 0;
  for (qsizetype i = first; i < std::min(lines.size(), first + kLongestCall); ++i) {
    for (qsizetype column = 0; column < lines[i].size(); ++column) {
      if (kinds[i][column] != Syntax::Plain) continue;
      if (lines[i][column] == '(') ++depth;
      if (lines[i][column] == ')') --depth;
    }
    if (depth <= 0) return i;
  }
  return first;
}

}  // namespace bufscope
