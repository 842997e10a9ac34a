#include "model/symbols/receiver.h"

#include <algorithm>

#include "model/symbols/declarations.h"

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

/// Whether the bracket at `open` builds the object that its function returns, as in
/// `return Array(` or `return {`.
bool buildsResult(const SourceTokens& tokens, int open) {
  if (tokens[open].is("{") && tokens[open - 1].is("return")) return true;
  if (tokens[open].is("{") && tokens[open - 1].is(")"))
    return tokens[tokens[open - 1].partner - 1].is("return");
  const int type = returnTypeAround(tokens, open);
  return type != kNoToken && tokens[open - 1].is(tokens[type].text) &&
         tokens[tokens.startOfPath(open - 1) - 1].is("return");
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
    if (tokens[i - 1].isAny({".", "->"})) continue;
    if (tokens[i + 1].isAny({",", ")", "}"}) && buildsResult(tokens, tokens[i].parent)) return true;
    if (!tokens[i + 1].isAny({";", ")", ":"})) continue;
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

bool isDereferenced(const SourceTokens& tokens, int first) {
  return tokens[first - 1].is("*") && !tokens[first - 2].isName() && !tokens[first - 2].is(",");
}

bool isMember(const SourceTokens& tokens, int name) {
  if (tokens[name].is("this") || isMemberInitialiser(tokens, name)) return true;
  if (bodyAround(tokens, name) == kNoToken) return isInClassBody(tokens, name);
  return declarationOf(tokens, name) == kNoToken;
}

/// How what is put into `path` gets to the function's caller.
Receiver handedOn(const SourceTokens& tokens, TokenRange path) {
  Receiver receiver;
  if (!tokens[path.first].isName()) return receiver;
  const bool isWhole = path.first == path.last;
  const bool isField = tokens[path.first + 1].isAny({".", "->"}) && !isWhole;
  const bool dereferenced =
      isWhole ? isDereferenced(tokens, path.first) : tokens[path.first + 1].is("->");
  if (isWhole || isField) {
    const int declared = isWhole ? kNoToken : declarationOf(tokens, path.first);
    receiver.returned = !(isWhole && dereferenced) &&
                        isReturnedLater(tokens, declared != kNoToken ? declared : path.first);
    receiver.outParameter = parameterPosition(tokens, path.first, dereferenced ? "*" : "&");
  }
  if (receiver.leavesFunction()) {
    if (isField) receiver.member = tokens.spell({path.first + 2, path.last});
  } else if (isMember(tokens, path.first)) {
    receiver.inThis = true;
    receiver.member = tokens.spell(path);
  }
  return receiver;
}

/// Follows a local variable that is later copied out, as in `*out = local;` or `mem_ = local;`.
Receiver storedLater(const SourceTokens& tokens, int variable) {
  const int end = tokens[bodyAround(tokens, variable)].partner;
  for (int i = variable + 1; i < (end == kNoToken ? tokens.size() : end); ++i) {
    if (!tokens[i].is(tokens[variable].text)) continue;
    const bool isAssigned = tokens[i - 1].is("=") && tokens[i + 1].is(";");
    const bool isHeld = tokens[i - 1].is("(") && fillsHolder(tokens[i - 2]);
    const int last = isAssigned ? i - 2 : i - 4;
    const int first = isAssigned || isHeld ? tokens.startOfPath(last) : kNoToken;
    // Not into another local, so that this ends.
    if (first == kNoToken || (first == last && tokens[first - 1].isName())) continue;
    if (Receiver later = handedOn(tokens, {first, last}); later.leavesFunction()) return later;
  }
  return {};
}

Receiver variable(const SourceTokens& tokens, TokenRange path) {
  Receiver receiver = handedOn(tokens, path);
  if (!receiver.leavesFunction() && path.first != kNoToken && path.first == path.last)
    receiver = storedLater(tokens, path.first);
  receiver.name = tokens.spell(path);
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

/// For a field or an element, such as `.in` or `[]`, of what `whole` receives.
Receiver partOf(Receiver whole, const std::string& part) {
  whole.name += part;
  if (whole.leavesFunction())
    whole.member += whole.member.empty() && part.starts_with('.') ? part.substr(1) : part;
  return whole;
}

Receiver assignedBy(const SourceTokens& tokens, int equals) {
  TokenRange path{tokens.startOfPath(equals - 1), equals - 1};
  if (!tokens[path.first].is(".")) return variable(tokens, path);
  const TokenRange owner = initialised(tokens, tokens[equals].parent);
  const std::string field = tokens.spell({path.first + 1, path.last});
  if (owner.first == kNoToken || tokens[owner.first].is(".")) {
    if (!buildsResult(tokens, tokens[equals].parent)) return {field};
    return {.name = field, .returned = true, .member = field};
  }
  return partOf(variable(tokens, owner), tokens.spell(path));
}

/// What `object.method(` does with its argument, for the method at `method`.
Receiver storedBy(const SourceTokens& tokens, int method) {
  if (!tokens[method - 1].isAny({".", "->"})) return {};
  const TokenRange object{tokens.startOfPath(method - 2), method - 2};
  if (object.first == kNoToken) return {};
  if (appendsToContainer(tokens[method])) return partOf(variable(tokens, object), "[]");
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
  if (whole) return variable(tokens, owner);
  // A struct that is filled and returned, whose field has no name here.
  return isReturnedLater(tokens, owner.last) ? Receiver{.returned = true} : Receiver{};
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
  if (buildsResult(tokens, open)) return {.returned = true};
  if (tokens[open].is("{")) return elementOf(tokens, open, position);
  if (!tokens[callee].isName()) {
    return item + 1 == items.end() ? receiverOfValue(tokens, {open, close}) : Receiver{};
  }
  if (position != 0) return {};
  if (!isDeclarator(tokens, callee)) return storedBy(tokens, callee);
  const Token& type = tokens[declaredType(tokens, callee)];
  const bool isWhole =
      items.size() == 1 || passesThrough(type) || isMemberInitialiser(tokens, callee);
  return isWhole ? variable(tokens, {callee, callee}) : Receiver{};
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

Receiver receiverAt(const SourceTokens& tokens, TokenRange path) { return variable(tokens, path); }

Receiver receiverOf(const SourceTokens& tokens, int open) {
  const int callee = open - 1;
  if (tokens[callee].is("=")) return assignedBy(tokens, callee);
  if (isDeclarator(tokens, callee)) return variable(tokens, {callee, callee});
  if (Receiver container = storedBy(tokens, callee); !container.name.empty()) return container;
  return receiverOfValue(tokens, {tokens.startOfPath(callee), tokens[open].partner});
}

}  // namespace bufscope
