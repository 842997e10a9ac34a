#include "model/symbols/function_name.h"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <vector>

namespace bufscope {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::string_view kOperator = "operator";

/// One past the bracket that closes the one at `open`.
std::size_t groupEnd(std::string_view text, std::size_t open) {
  // Inside any other bracket, < and > may be comparisons.
  int angles = 0;
  int others = 0;
  for (std::size_t i = open; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '(' || c == '[' || c == '{') ++others;
    if (c == ')' || c == ']' || c == '}') --others;
    if (others == 0 && c == '<') ++angles;
    if (others == 0 && c == '>') --angles;
    if (others <= 0 && angles <= 0) return i + 1;
  }
  return text.size();
}

/// The length of the operator's name that starts `text`, or 0.
std::size_t operatorLength(std::string_view text) {
  if (!text.starts_with(kOperator) || text.size() == kOperator.size()) return 0;
  const std::string_view rest = text.substr(kOperator.size());
  if (std::isalnum(static_cast<unsigned char>(rest[0])) || rest[0] == '_') return 0;
  if (rest.starts_with("()")) return kOperator.size() + 2;
  return std::min({text.find('('), text.find("[abi:"), text.size()});
}

/// Splits a demangled name at each outer `::`, dropping what is not part of a name.
std::vector<std::string> splitScopes(std::string_view text) {
  std::vector<std::string> scopes(1);
  bool afterParameters = false;
  for (std::size_t i = 0; i < text.size();) {
    const std::string_view rest = text.substr(i);
    std::size_t length = 1;
    if (rest.starts_with("::")) {
      scopes.emplace_back();
      afterParameters = false;
      length = 2;
    } else if (const std::size_t name = scopes.back().empty() ? operatorLength(rest) : 0) {
      scopes.back() = rest.substr(0, length = name);
    } else if (rest[0] == '(' || rest[0] == '[') {
      const bool named = !scopes.back().empty() && !scopes.back().ends_with("decltype");
      afterParameters = afterParameters || (rest[0] == '(' && named);
      length = groupEnd(rest, 0);
    } else if (afterParameters) {
      // Qualifiers such as const.
    } else if (rest[0] == ' ') {
      scopes.assign(1, {});  // All that came before was the return type.
    } else {
      if (rest[0] == '<' || rest[0] == '{') length = groupEnd(rest, 0);
      scopes.back() += rest.substr(0, length);
    }
    i += length;
  }
  return scopes;
}

bool isLambda(std::string_view scope) {
  return scope.starts_with("{lambda") || scope.starts_with("$_");
}

std::string plainName(std::string_view demangled) {
  std::string name;
  bool inLambda = false;
  for (const std::string& scope : splitScopes(demangled)) {
    if (scope.empty() || (inLambda && scope.starts_with("operator()"))) {
      inLambda = false;
      continue;
    }
    inLambda = isLambda(scope);
    if (!name.empty()) name += "::";
    name += inLambda ? kLambdaName : std::string_view(scope);
  }
  return name;
}

}  // namespace

std::string functionNameOfSymbol(std::string_view symbol) {
  std::string bare(symbol.substr(0, symbol.find_first_of(".@", 1)));
  // The demangler also accepts types, and would turn a C function `f` into `float`.
  if (!bare.starts_with("_Z")) return bare;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? plainName(demangled.get()) : bare;
}

std::string_view unqualifiedName(std::string_view function) {
  std::size_t begin = 0;
  std::size_t end = kNotFound;
  for (std::size_t i = 0; i < function.size();) {
    if (i == begin && operatorLength(function.substr(i)) != 0) break;
    if (function.substr(i).starts_with("::")) {
      begin = i += 2;
      end = kNotFound;
    } else if (function[i] == '<') {
      end = std::min(end, i);
      i = groupEnd(function, i);
    } else {
      ++i;
    }
  }
  return function.substr(0, end).substr(begin);
}

std::string_view scopeName(std::string_view function) {
  const std::size_t begin = unqualifiedName(function).data() - function.data();
  return begin < 2 ? std::string_view() : unqualifiedName(function.substr(0, begin - 2));
}

}  // namespace bufscope
