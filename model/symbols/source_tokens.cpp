#include "model/symbols/source_tokens.h"

#include <algorithm>
#include <cctype>

namespace bufscope {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// >> is missing because it more often closes two templates.
constexpr std::string_view kLongOperators[] = {
    "::", "->", "==", "!=", "<=", ">=", "&&", "||", "++", "--",
    "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<"};

bool isWordCharacter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) || c == '_' || byte >= 0x80;
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }

std::size_t lengthThrough(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == kNowhere ? text.size() : found + end.size();
}

/// Up to an unescaped `end` or the end of the line, whichever is first.
std::size_t lengthUntil(std::string_view text, char end) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '\n') return i;
    if (text[i] == end) return i + 1;
    if (text[i] == '\\') ++i;
  }
  return text.size();
}

/// The length of the space, comment or preprocessor line that starts `text`.
std::size_t ignoredLength(std::string_view text) {
  if (std::isspace(static_cast<unsigned char>(text[0])) || text[0] == '\\') return 1;
  if (text.starts_with("/*")) return lengthThrough(text, "*/", 2);
  if (text.starts_with("//") || text[0] == '#') return lengthUntil(text, '\n');
  return 0;
}

std::size_t tokenLength(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return lengthUntil(text, text[0]);
  if (text.starts_with("R\"") && text.find('(') != kNowhere) {
    std::string end = ")";
    end.append(text.substr(2, text.find('(') - 2)).push_back('"');
    return lengthThrough(text, end, 2);
  }
  std::size_t length = 0;
  while (length < text.size() &&
         (isWordCharacter(text[length]) || (isDigit(text[0]) && text[length] == '\''))) {
    ++length;
  }
  if (length != 0) return length;
  return std::ranges::count(kLongOperators, text.substr(0, 2)) != 0 ? 2 : 1;
}

/// How much of `text` is the tail of a comment that began above the excerpt.
std::size_t openingCommentLength(std::string_view text) {
  const std::size_t end = text.find("*/");
  return end != kNowhere && end < text.find("/*") ? end + 2 : 0;
}

std::vector<Token> scan(const Excerpt& excerpt) {
  std::string source;
  for (const std::string& line : excerpt.lines) source.append(line).push_back('\n');

  std::vector<Token> tokens;
  int line = excerpt.firstLine;
  int column = 1;
  std::string_view rest = source;
  const auto advance = [&](std::size_t length) {
    for (const char c : rest.substr(0, length)) {
      column = c == '\n' ? 1 : column + 1;
      if (c == '\n') ++line;
    }
    rest.remove_prefix(length);
  };
  advance(openingCommentLength(rest));
  while (!rest.empty()) {
    std::size_t length = ignoredLength(rest);
    if (length == 0) {
      length = tokenLength(rest);
      tokens.push_back({std::string(rest.substr(0, length)), line, column});
    }
    advance(length);
  }
  return tokens;
}

/// The `>` that closes template arguments opened at `open`, or `open` if this is a comparison.
std::size_t templateEnd(const std::vector<Token>& tokens, std::size_t open) {
  int depth = 0;
  int parentheses = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    depth += token.is("<") - token.is(">");
    parentheses += token.is("(") - token.is(")");
    if (depth == 0) return parentheses == 0 ? i : open;
    const bool fitsInType = isWordCharacter(token.text[0]) ||
                            token.isAny({"<", ">", "::", ",", "*", "&", "(", ")", "[", "]"});
    if (!fitsInType || parentheses < 0) break;
  }
  return open;
}

std::vector<Token> withoutTemplateArguments(const std::vector<Token>& tokens) {
  std::vector<Token> kept;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool mayOpen = tokens[i].is("<") && i > 0 && tokens[i - 1].isName();
    const std::size_t end = mayOpen ? templateEnd(tokens, i) : i;
    if (end == i) kept.push_back(tokens[i]);
    i = end;
  }
  return kept;
}

void pairBrackets(std::vector<Token>& tokens) {
  int open = kNoToken;
  for (int i = 0; i < static_cast<int>(tokens.size()); ++i) {
    if (tokens[i].closes() && open != kNoToken) {
      tokens[i].partner = open;
      tokens[open].partner = i;
      open = tokens[open].parent;
    }
    tokens[i].parent = open;
    if (tokens[i].opens()) open = i;
  }
}

}  // namespace

bool Token::isAny(std::initializer_list<std::string_view> others) const {
  return std::ranges::find(others, text) != others.end();
}

bool Token::isName() const {
  return !text.empty() && isWordCharacter(text[0]) && !isDigit(text[0]) && text.back() != '"' &&
         !isAny({"if", "else", "for", "while", "do", "switch", "case", "return", "co_return", "new",
                 "delete", "throw", "try", "catch", "sizeof", "alignof", "decltype", "noexcept",
                 "constexpr"});
}

SourceTokens::SourceTokens(const Excerpt& excerpt)
    : tokens_(withoutTemplateArguments(scan(excerpt))) {
  pairBrackets(tokens_);
}

const Token& SourceTokens::operator[](int index) const {
  static const Token kOutside;
  return index >= 0 && index < size() ? tokens_[index] : kOutside;
}

int SourceTokens::at(int line, int column) const {
  for (int i = 0; i < size(); ++i) {
    const Token& token = tokens_[i];
    const int end = token.column + static_cast<int>(token.text.size());
    if (token.line == line && token.column <= column && column < end) return i;
  }
  return kNoToken;
}

int SourceTokens::startOfPath(int last) const {
  const SourceTokens& tokens = *this;
  for (int i = last;;) {
    if (tokens[i].isAny({"]", ")"})) {
      const int open = tokens[i].partner;
      if (open == kNoToken) return kNoToken;
      const bool applied = tokens[open - 1].isName() || tokens[open - 1].is("]") ||
                           (tokens[open].is("[") && tokens[open - 1].is(")"));
      if (!applied) return tokens[open].is("(") ? open : kNoToken;
      i = open - 1;
    } else if (!tokens[i].isName()) {
      return kNoToken;
    } else if (!tokens[i - 1].isAny({".", "->", "::"})) {
      return i;
    } else if (tokens[i - 2].isName() ||
               (tokens[i - 2].isAny({"]", ")"}) && !tokens[i - 1].is("::"))) {
      i -= 2;
    } else {
      return i - 1;  // `::global` or `.designated`.
    }
  }
}

std::vector<TokenRange> SourceTokens::items(int open) const {
  const int close = (*this)[open].partner == kNoToken ? size() : (*this)[open].partner;
  std::vector<TokenRange> found;
  int first = open + 1;
  for (int i = first; i <= close; ++i) {
    if (i < close && !(tokens_[i].is(",") && tokens_[i].parent == open)) continue;
    if (first < i) found.push_back({first, i - 1});
    first = i + 1;
  }
  return found;
}

std::string SourceTokens::spell(TokenRange range) const {
  if (range.first == kNoToken) return {};
  const SourceTokens& tokens = *this;
  if (tokens[range.first].is("this") && tokens[range.first + 1].is("->")) range.first += 2;
  std::string text;
  for (int i = range.first; i <= range.last; ++i) {
    const Token& previous = tokens[i - 1];
    const bool spaced = tokens[i].line == previous.line &&
                        tokens[i].column > previous.column + static_cast<int>(previous.text.size());
    if (i > range.first && spaced) text += ' ';
    text += tokens[i].text;
  }
  return text;
}

}  // namespace bufscope
