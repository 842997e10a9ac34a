#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/symbols/source_tokens.h"

namespace bufscope {

/// One logical line of Python, as tokens without its comments. A string is one token.
class PythonStatement {
 public:
  /// The one that has code on `line`, if the excerpt holds all of it.
  static std::optional<PythonStatement> around(const Excerpt& excerpt, int line);
  /// The one that starts on `line`, likewise. A blank line gives one with no tokens.
  static std::optional<PythonStatement> from(const Excerpt& excerpt, int line);

  int size() const { return static_cast<int>(tokens_.size()); }
  /// An empty token outside the statement, so that looking around needs no checks.
  const Token& operator[](int index) const;
  int lastLine() const { return lastLine_; }
  int indent() const { return (*this)[0].column; }
  bool isDefinition() const { return (*this)[(*this)[0].is("async") ? 1 : 0].is("def"); }

  /// An identifier, but not a keyword.
  bool isName(int index) const;
  /// Whether the bracket at `open` starts the arguments of a call.
  bool isCall(int open) const;
  /// Whether the range is a name with any attributes and subscripts, such as `a.b[i]`.
  bool isPath(TokenRange range) const;
  /// The pieces between the separators that lie in no bracket. An empty last one is left out.
  std::vector<TokenRange> split(TokenRange range, std::string_view separator) const;
  std::string spell(TokenRange range) const;

 private:
  std::vector<Token> tokens_;
  int lastLine_ = 0;
};

/// Whether the function around that line is one statement, and so only passes a call along.
bool isSolePythonStatement(const Excerpt& excerpt, int line);

/// The statements after `statement`, for as long as the excerpt holds them whole.
std::vector<PythonStatement> statementsAfter(const Excerpt& excerpt,
                                             const PythonStatement& statement);

}  // namespace bufscope
