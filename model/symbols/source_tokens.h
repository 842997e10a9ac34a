#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "model/data/stack.h"

namespace bufscope {

inline constexpr int kNoToken = -1;

struct Token {
  std::string text;
  int line = 0;
  int column = 0;          ///< From 1, in bytes, as compilers count.
  int partner = kNoToken;  ///< The other bracket of a pair, if the excerpt has it.
  int parent = kNoToken;   ///< The opening bracket around this token.

  bool is(std::string_view other) const { return text == other; }
  bool isAny(std::initializer_list<std::string_view> others) const;
  bool opens() const { return isAny({"(", "[", "{"}); }
  bool closes() const { return isAny({")", "]", "}"}); }
  /// An identifier or a type, but not a keyword such as `return` or `if`.
  bool isName() const;
};

/// Tokens `first` to `last`, both included.
struct TokenRange {
  int first = kNoToken;
  int last = kNoToken;
};

/// A piece of C or C++ that may start and end anywhere, without its comments, preprocessor lines
/// and template arguments.
class SourceTokens {
 public:
  explicit SourceTokens(const Excerpt& excerpt);

  int size() const { return static_cast<int>(tokens_.size()); }
  /// An empty token outside the excerpt, so that looking around needs no checks.
  const Token& operator[](int index) const;

  /// The token that covers a position, or kNoToken.
  int at(int line, int column) const;
  /// The first token of the expression such as `a::b->c[i]` that ends at `last`, or kNoToken.
  int startOfPath(int last) const;
  /// The comma-separated items inside the bracket at `open`.
  std::vector<TokenRange> items(int open) const;
  /// The range as it would be written, without a leading `this->`.
  std::string spell(TokenRange range) const;

 private:
  std::vector<Token> tokens_;
};

}  // namespace bufscope
