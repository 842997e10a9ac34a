#include "model/symbols/declarations.h"

#include <vector>

namespace bufscope {
namespace {

/// Steps back over `name(...),` items, to the first name of the list that `name` is in.
int firstOfList(const SourceTokens& tokens, int name) {
  while (tokens[name - 1].is(",")) {
    const int last = name - 2;
    const int previous = tokens[last].isAny({")", "}"}) ? tokens[last].partner - 1 : last;
    if (!tokens[previous].isName()) break;
    name = tokens.startOfPath(previous);
  }
  return name;
}

/// Whether `colon` comes between a constructor's parameters and its initialisers.
bool startsInitialisers(const SourceTokens& tokens, int colon) {
  if (!tokens[colon].is(":")) return false;
  const int close = tokens[colon - 1].is("noexcept") ? colon - 2 : colon - 1;
  if (!tokens[close].is(")")) return false;
  if (tokens[close].partner == kNoToken) return true;
  const int constructor = tokens.startOfPath(tokens[close].partner - 1);
  const Token& before = tokens[constructor - 1];
  return constructor != kNoToken && (before.isAny({"", ";", "{", "}", ":"}) || before.isName());
}

}  // namespace

bool isMemberInitialiser(const SourceTokens& tokens, int name) {
  if (!tokens[name].isName()) return false;
  if (startsInitialisers(tokens, firstOfList(tokens, name) - 1)) return true;
  // The start of a long list is above the excerpt, but only initialisers run into a body.
  int next = name;
  while (tokens[next].isName() && tokens[next + 1].isAny({"(", "{"})) {
    const int close = tokens[next + 1].partner;
    if (close == kNoToken) break;
    if (tokens[close + 1].is("{")) return tokens[name - 1].is(",");
    if (!tokens[close + 1].is(",")) break;
    next = close + 2;
  }
  return false;
}

bool isDeclarator(const SourceTokens& tokens, int name) {
  return declaredType(tokens, name) != kNoToken || isMemberInitialiser(tokens, name);
}

int parametersOf(const SourceTokens& tokens, int brace) {
  if (!tokens[brace].is("{")) return kNoToken;
  int close = brace - 1;
  while (tokens[close].isAny({"const", "noexcept", "override", "final", "mutable"})) --close;
  int arrow = close;
  while (tokens[arrow].isName() || tokens[arrow].isAny({"::", "*", "&"})) --arrow;
  if (tokens[arrow].is("->")) close = arrow - 1;
  const int open = tokens[close].is(")") ? tokens[close].partner : kNoToken;
  return tokens[open - 1].isName() || tokens[open - 1].is("]") ? open : kNoToken;
}

int bodyAround(const SourceTokens& tokens, int token) {
  int brace = tokens[token].parent;
  while (brace != kNoToken && parametersOf(tokens, brace) == kNoToken) brace = tokens[brace].parent;
  return brace;
}

std::optional<std::size_t> parameterPosition(const SourceTokens& tokens, int variable,
                                             std::string_view marker) {
  const int open = parametersOf(tokens, bodyAround(tokens, variable));
  if (open == kNoToken) return std::nullopt;
  const std::vector<TokenRange> parameters = tokens.items(open);
  for (std::size_t position = 0; position < parameters.size(); ++position) {
    const int name = parameters[position].last;
    if (tokens[name].is(tokens[variable].text) && tokens[name - 1].is(marker)) return position;
  }
  return std::nullopt;
}

int declaredType(const SourceTokens& tokens, int name) {
  if (!tokens[name].isName()) return kNoToken;
  const int first = tokens[tokens[name].parent].is("(") ? name : firstOfList(tokens, name);
  return tokens[first - 1].isName() ? first - 1 : kNoToken;
}

bool isCall(const SourceTokens& tokens, int open) {
  if (tokens[open].is("{")) {
    if (tokens[open - 2].isAny({"struct", "class", "union", "namespace"})) return false;
    return tokens[open - 1].is("=") ||
           (tokens[open - 1].isName() && parametersOf(tokens, open) == kNoToken);
  }
  if (!tokens[open].is("(") || !tokens[open - 1].isName()) return false;
  const int close = tokens[open].partner;
  const bool definition = close != kNoToken && tokens[close + 1].isAny({"{", "const"});
  return !definition || isMemberInitialiser(tokens, open - 1);
}

bool isInClassBody(const SourceTokens& tokens, int token) {
  if (bodyAround(tokens, token) != kNoToken) return false;
  const int brace = tokens[token].parent;
  for (int i = brace - 1; i >= 0 && !tokens[i].isAny({";", "{", "}", ")"}); --i)
    if (tokens[i].isAny({"struct", "class"})) return true;
  // Its head is above the excerpt.
  for (int i = 0; brace == kNoToken && i < tokens.size(); ++i) {
    if (tokens[i].parent != kNoToken) continue;
    if (tokens[i].is("}") && tokens[i].partner == kNoToken) {
      if (i > token) return tokens[i + 1].is(";");
    } else if (i < token && tokens[i].isAny({"public", "protected", "private"})) {
      return true;
    }
  }
  return false;
}

int returnTypeAround(const SourceTokens& tokens, int token) {
  const int open = parametersOf(tokens, bodyAround(tokens, token));
  const int name = open == kNoToken ? kNoToken : tokens.startOfPath(open - 1);
  return name != kNoToken && tokens[name - 1].isName() ? name - 1 : kNoToken;
}

int declarationOf(const SourceTokens& tokens, int variable) {
  const int open = parametersOf(tokens, bodyAround(tokens, variable));
  for (int i = variable; open != kNoToken && i > open; --i) {
    if (!tokens[i].is(tokens[variable].text)) continue;
    const int type = tokens[i - 1].isAny({"*", "&"}) ? i - 2 : i - 1;
    if (tokens[type].isName() || declaredType(tokens, i) != kNoToken) return i;
  }
  return kNoToken;
}

bool isSoleStatement(const SourceTokens& tokens, int line, int column) {
  const int body = bodyAround(tokens, tokens.at(line, column));
  if (tokens[body].partner == kNoToken) return false;
  int ends = 0;
  for (int i = body + 1; i < tokens[body].partner; ++i) {
    if (tokens[i].isAny({"for", "while"})) return false;
    ends += tokens[i].is(";") ? 1 : 0;
  }
  return ends <= 1;
}

}  // namespace bufscope
