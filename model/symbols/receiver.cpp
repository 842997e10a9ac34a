#include "model/symbols/receiver.h"

#include <algorithm>

namespace bufscope {
namespace {

constexpr std::string_view kMemoryClasses[] = {
    "Buffer",       "BufferGL", "Image1D", "Image1DArray", "Image1DBuffer", "Image2D",
    "Image2DArray", "Image3D",  "ImageGL", "Pipe",         "buffer",        "image2d"};

bool appendsToContainer(const Token& method) {
  return method.isAny(
      {"push_back", "emplace_back", "push_front", "emplace_front", "push", "append"});
}

bool fillsHolder(const Token& method) { return method.isAny({"reset", "emplace"}); }

/// Whether a call of `callee` stands for the same buffer as its first argument.
bool passesThrough(const Token& callee) {
  return isMemoryClass(callee.text) ||
         callee.isAny({"static_cast", "reinterpret_cast", "const_cast", "cl_mem", "move",
                       "unique_ptr", "shared_ptr", "make_unique", "make_shared"});
}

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

/// The parenthesis that opens the parameters, if the brace at `brace` starts a function's body.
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

/// The brace that opens the function around `token`, if the excerpt reaches that far.
int bodyAround(const SourceTokens& tokens, int token) {
  int brace = tokens[token].parent;
  while (brace != kNoToken && parametersOf(tokens, brace) == kNoToken) brace = tokens[brace].parent;
  return brace;
}

/// Whether the function around the token `variable` goes on to return that variable.
bool isReturnedLater(const SourceTokens& tokens, int variable) {
  const bool declared = tokens[variable - 1].isName();
  const int end = tokens[declared ? tokens[variable].parent : bodyAround(tokens, variable)].partner;
  for (int i = variable; i < (end == kNoToken ? tokens.size() : end); ++i) {
    if (tokens[i].is("}") && tokens[i].column == 1) break;
    if (tokens[i].is("{") && parametersOf(tokens, i) != kNoToken) {
      if (tokens[i].partner == kNoToken) break;
      i = tokens[i].partner;  // Another function's returns do not count.
    }
    if (!tokens[i].is(tokens[variable].text) || i == variable) continue;
    if (tokens[i - 1].isAny({".", "->"}) || !tokens[i + 1].isAny({";", ")", ":"})) continue;
    int before = i - 1;
    if (tokens[before].is("(") && passesThrough(tokens[before - 1])) {
      before = tokens.startOfPath(before - 1) - 1;
    } else if (tokens[before].isAny({"?", ":"})) {
      while (before >= 0 && !tokens[before].isAny({"return", ";", "{", "=", ","})) --before;
    } else if (tokens[before].is("(") && tokens[i + 2].is(";")) {
      --before;
    }
    if (tokens[before].is("return")) return true;
  }
  return false;
}

/// The position of `variable` among its function's parameters, if it is declared with `marker`.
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

bool isDereferenced(const SourceTokens& tokens, int first) {
  return tokens[first - 1].is("*") && !tokens[first - 2].isName() && !tokens[first - 2].is(",");
}

/// Follows a local variable that is later copied out, as in `*out = local;`.
std::optional<std::size_t> storedLater(const SourceTokens& tokens, int variable) {
  const int end = tokens[bodyAround(tokens, variable)].partner;
  for (int i = variable + 1; i < (end == kNoToken ? tokens.size() : end); ++i) {
    if (!tokens[i].is(tokens[variable].text) || !tokens[i - 1].is("=") || !tokens[i + 1].is(";") ||
        tokens.startOfPath(i - 2) != i - 2) {
      continue;
    }
    const auto position = parameterPosition(tokens, i - 2, tokens[i - 3].is("*") ? "*" : "&");
    if (position) return position;
  }
  return std::nullopt;
}

Receiver variable(const SourceTokens& tokens, TokenRange path) {
  Receiver receiver{tokens.spell(path)};
  if (path.first == kNoToken || path.first != path.last) return receiver;
  const bool dereferenced = isDereferenced(tokens, path.first);
  receiver.returned = !dereferenced && isReturnedLater(tokens, path.first);
  receiver.outParameter = parameterPosition(tokens, path.first, dereferenced ? "*" : "&");
  if (!receiver.outParameter) receiver.outParameter = storedLater(tokens, path.first);
  return receiver;
}

/// The variable in `name = {`, `name[4] = {` or `Type name{`, for the brace at `brace`.
TokenRange initialised(const SourceTokens& tokens, int brace) {
  int last = tokens[brace - 1].is("=") ? brace - 2 : brace - 1;
  const bool assigned = last == brace - 2;
  if (tokens[last].is("]") && tokens[tokens[last].partner - 2].isName()) {
    last = tokens[last].partner - 1;
  }
  if (!assigned && !isDeclarator(tokens, last)) return {};
  return {tokens.startOfPath(last), last};
}

Receiver assignedBy(const SourceTokens& tokens, int equals) {
  TokenRange path{tokens.startOfPath(equals - 1), equals - 1};
  if (!tokens[path.first].is(".")) return variable(tokens, path);
  const TokenRange owner = initialised(tokens, tokens[equals].parent);
  if (owner.first == kNoToken || tokens[owner.first].is(".")) {
    return {tokens.spell({path.first + 1, path.last})};
  }
  return {tokens.spell(owner) + tokens.spell(path)};
}

/// What `object.method(` does with its argument, for the method at `method`.
Receiver storedBy(const SourceTokens& tokens, int method) {
  if (!tokens[method - 1].isAny({".", "->"})) return {};
  const TokenRange object{tokens.startOfPath(method - 2), method - 2};
  if (object.first == kNoToken) return {};
  if (appendsToContainer(tokens[method])) return {tokens.spell(object) + "[]"};
  return fillsHolder(tokens[method]) ? variable(tokens, object) : Receiver{};
}

Receiver elementOf(const SourceTokens& tokens, int brace, std::size_t position) {
  const TokenRange owner = initialised(tokens, brace);
  if (owner.first == kNoToken) return {};
  const Token& type = tokens[owner.first - 1];
  if (tokens[owner.last + 1].is("[") || type.isAny({"vector", "array"})) {
    return {tokens.spell(owner) + "[" + std::to_string(position) + "]"};
  }
  const bool whole = tokens.items(brace).size() == 1 || (position == 0 && isMemoryClass(type.text));
  return whole ? variable(tokens, owner) : Receiver{};
}

/// The whole conditional expression of which `branch` is one side.
TokenRange conditionalAround(const SourceTokens& tokens, TokenRange branch) {
  TokenRange whole = branch;
  bool asks = false;
  while (!tokens[whole.first - 1].isAny({"", "=", "return", ",", ";", "(", "[", "{", "}"})) {
    --whole.first;
    asks = asks || tokens[whole.first].is("?");
    if (tokens[whole.first].closes()) whole.first = tokens[whole.first].partner;
  }
  while (!tokens[whole.last + 1].isAny({"", ",", ";", ")", "]", "}"})) {
    ++whole.last;
    if (tokens[whole.last].opens()) whole.last = tokens[whole.last].partner;
    if (whole.last == kNoToken) break;
  }
  return asks ? whole : TokenRange{};
}

bool endsCast(const SourceTokens& tokens, int close) {
  return tokens[close].is(")") && tokens[close].partner != kNoToken &&
         !tokens[tokens[close].partner - 1].isAny({"if", "while", "for", "constexpr"});
}

Receiver receiverOfValue(const SourceTokens& tokens, TokenRange value);

/// For a value that is a whole item of an argument list, a braced list or plain parentheses.
Receiver receiverOfItem(const SourceTokens& tokens, TokenRange value) {
  const int open = tokens[value.first].parent;
  if (open == kNoToken || tokens[open].is("[")) return {};
  const std::vector<TokenRange> items = tokens.items(open);
  const auto item = std::ranges::find(items, value.first, &TokenRange::first);
  if (item == items.end() || item->last != value.last) return {};
  const std::size_t position = item - items.begin();

  const int callee = open - 1;
  const int close = tokens[open].partner;
  if (position == 0 && passesThrough(tokens[callee]) && !isDeclarator(tokens, callee)) {
    return receiverOfValue(tokens, {tokens.startOfPath(callee), close});
  }
  if (tokens[open].is("{")) return elementOf(tokens, open, position);
  if (!tokens[callee].isName()) {
    return item + 1 == items.end() ? receiverOfValue(tokens, {open, close}) : Receiver{};
  }
  if (position != 0) return {};
  if (!isDeclarator(tokens, callee)) return storedBy(tokens, callee);
  const Token& type = tokens[declaredType(tokens, callee)];
  return items.size() == 1 || passesThrough(type) ? variable(tokens, {callee, callee}) : Receiver{};
}

Receiver receiverOfValue(const SourceTokens& tokens, TokenRange value) {
  if (value.first == kNoToken) return {};
  if (value.last == kNoToken) value.last = tokens.size() - 1;  // It runs past the excerpt.
  // Anything else after the value computes something new from it.
  if (!tokens[value.last + 1].isAny({"", ";", ",", ")", "}", ":"})) return {};

  const int before = value.first - 1;
  if (tokens[before].is("=")) return assignedBy(tokens, before);
  if (tokens[before].isAny({"return", "co_return"})) return {.returned = true};
  if (tokens[before].is("new")) return receiverOfValue(tokens, {before, value.last});
  if (endsCast(tokens, before))
    return receiverOfValue(tokens, {tokens[before].partner, value.last});
  if (tokens[before].isAny({"?", ":"})) {
    return receiverOfValue(tokens, conditionalAround(tokens, value));
  }
  return receiverOfItem(tokens, value);
}

}  // namespace

bool isMemoryClass(std::string_view name) { return std::ranges::count(kMemoryClasses, name) != 0; }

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

Receiver receiverOf(const SourceTokens& tokens, int open) {
  const int callee = open - 1;
  if (tokens[callee].is("=")) return assignedBy(tokens, callee);
  if (isDeclarator(tokens, callee)) return variable(tokens, {callee, callee});
  if (Receiver container = storedBy(tokens, callee); !container.name.empty()) return container;
  return receiverOfValue(tokens, {tokens.startOfPath(callee), tokens[open].partner});
}

}  // namespace bufscope
