#include "model/symbols/python_statement.h"

#include <algorithm>
#include <cctype>

namespace bufscope {
namespace {

/// No statement that names a buffer is longer, and lines come from untrusted sessions.
constexpr std::size_t kMaxPythonTokens = 1000;

bool isPythonLetter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || byte == '_' || byte > 0x7f;
}

class PythonScanner {
 public:
  /// False if the line cannot be part of a statement that started with the first.
  bool scan(std::string_view text, int line) {
    continued_ = false;
    for (std::size_t at = 0; at < text.size();) {
      const std::string_view rest = text.substr(at);
      if (!quote_.empty()) {
        const bool closes = rest.starts_with(quote_);
        at += closes ? std::exchange(quote_, {}).size() : rest[0] == '\\' ? 2 : 1;
      } else if (rest[0] == '#') {
        break;
      } else if (std::isspace(static_cast<unsigned char>(rest[0])) != 0 || rest == "\\") {
        continued_ = rest == "\\";
        ++at;
      } else {
        const std::size_t length = lengthOfToken(rest);
        if (!add({std::string(rest.substr(0, length)), line, static_cast<int>(at) + 1}))
          return false;
        at += length;
      }
    }
    return quote_.size() != 1 || text.ends_with('\\');
  }

  bool isComplete() const { return open_ == kNoToken && quote_.empty() && !continued_; }
  std::vector<Token> take() { return std::move(tokens_); }

 private:
  /// A string's token is its opening quote.
  std::size_t lengthOfToken(std::string_view rest) {
    if (rest[0] == '"' || rest[0] == '\'') {
      quote_ = rest.substr(0, rest.starts_with(std::string(3, rest[0])) ? 3 : 1);
      return quote_.size();
    }
    if (isPythonLetter(rest[0]))
      return std::ranges::find_if_not(rest, isPythonLetter) - rest.begin();
    const bool joinsEquals = std::string_view("=!<>+-*/%&|^@:").find(rest[0]) != rest.npos;
    return joinsEquals && rest.substr(1).starts_with('=') ? 2 : 1;
  }

  bool add(Token token) {
    const int index = static_cast<int>(tokens_.size());
    if (token.closes()) {
      if (open_ == kNoToken) return false;
      token.partner = open_;
      tokens_[open_].partner = index;
      open_ = tokens_[open_].parent;
    }
    token.parent = open_;
    if (token.opens()) open_ = index;
    tokens_.push_back(std::move(token));
    return tokens_.size() < kMaxPythonTokens;
  }

  std::vector<Token> tokens_;
  int open_ = kNoToken;
  std::string_view quote_;
  bool continued_ = false;
};

}  // namespace

std::optional<PythonStatement> PythonStatement::from(const Excerpt& excerpt, int line) {
  PythonScanner scanner;
  for (; line >= excerpt.firstLine && line - excerpt.firstLine < std::ssize(excerpt.lines);
       ++line) {
    if (!scanner.scan(excerpt.lines[line - excerpt.firstLine], line)) break;
    if (!scanner.isComplete()) continue;
    PythonStatement statement;
    statement.tokens_ = scanner.take();
    statement.lastLine_ = line;
    return statement;
  }
  return std::nullopt;
}

// An excerpt may start anywhere, even in a string, so each line is tried as the first.
std::optional<PythonStatement> PythonStatement::around(const Excerpt& excerpt, int line) {
  if (excerpt.lines.empty()) return std::nullopt;
  for (int first = excerpt.firstLine; first <= line; ++first) {
    auto statement = from(excerpt, first);
    if (!statement || std::ranges::count(statement->tokens_, line, &Token::line) == 0) continue;
    // If a bracket closes next, this was the last argument of something longer.
    const std::int64_t next = std::int64_t{statement->lastLine_} + 1 - excerpt.firstLine;
    const std::string_view after =
        next < std::ssize(excerpt.lines) ? std::string_view(excerpt.lines[next]) : "";
    const std::size_t closer = after.find_first_of(")]}");
    if (closer != after.npos && closer == after.find_first_not_of(" \t")) break;
    return statement;
  }
  return std::nullopt;
}

const Token& PythonStatement::operator[](int index) const {
  static const Token kNothing;
  return index >= 0 && index < size() ? tokens_[index] : kNothing;
}

bool PythonStatement::isName(int index) const {
  const Token& token = (*this)[index];
  return !token.text.empty() && isPythonLetter(token.text[0]) &&
         std::isdigit(static_cast<unsigned char>(token.text[0])) == 0 &&
         !token.isAny({"and", "as", "assert", "await", "elif", "else", "for", "if", "in", "is",
                       "lambda", "not", "or", "return", "while", "with", "yield"});
}

bool PythonStatement::isCall(int open) const {
  return (*this)[open].is("(") && (isName(open - 1) || (*this)[open - 1].closes());
}

bool PythonStatement::isPath(TokenRange range) const {
  if (range.first > range.last || !isName(range.first)) return false;
  int at = range.first + 1;
  while (at <= range.last && ((*this)[at].is("[") || ((*this)[at].is(".") && isName(at + 1))))
    at = (*this)[at].is("[") ? (*this)[at].partner + 1 : at + 2;
  return at == range.last + 1;
}

std::vector<TokenRange> PythonStatement::split(TokenRange range, std::string_view separator) const {
  std::vector<TokenRange> pieces;
  int first = range.first;
  for (int at = first; at <= range.last; ++at) {
    if ((*this)[at].opens())
      at = (*this)[at].partner;
    else if ((*this)[at].is(separator))
      pieces.push_back({std::exchange(first, at + 1), at - 1});
  }
  if (first <= range.last) pieces.push_back({first, range.last});
  return pieces;
}

std::string PythonStatement::spell(TokenRange range) const {
  std::string text;
  for (int at = range.first; at <= range.last; ++at) text += (*this)[at].text;
  return text;
}

std::vector<PythonStatement> statementsAfter(const Excerpt& excerpt,
                                             const PythonStatement& statement) {
  std::vector<PythonStatement> later;
  for (int line = statement.lastLine(); auto next = PythonStatement::from(excerpt, line + 1);) {
    line = next->lastLine();
    if (next->size() > 0) later.push_back(std::move(*next));
  }
  return later;
}

bool isSolePythonStatement(const Excerpt& excerpt, int line) {
  const auto statement = PythonStatement::around(excerpt, line);
  if (!statement) return false;
  for (int above = (*statement)[0].line - 1; above >= excerpt.firstLine; --above) {
    const auto definition = PythonStatement::from(excerpt, above);
    if (!definition || !definition->isDefinition()) continue;
    std::vector<PythonStatement> body = statementsAfter(excerpt, *definition);
    const auto isOutside = [&](const auto& each) { return each.indent() <= definition->indent(); };
    body.erase(std::ranges::find_if(body, isOutside), body.end());
    std::erase_if(body, [](const auto& each) { return each.size() == 1 && !each.isName(0); });
    return body.size() == 1 && body[0].lastLine() == statement->lastLine();
  }
  return false;
}

}  // namespace bufscope
