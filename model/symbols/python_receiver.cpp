#include "model/symbols/python_receiver.h"

#include <algorithm>

#include "model/symbols/python_statement.h"

namespace bufscope {
namespace {

/// Which of a statement's expressions a frame was running.
class RunningExpression {
 public:
  RunningExpression(const PythonStatement& tokens, const Frame& frame, std::string_view callee)
      : tokens_(tokens), frame_(frame), callee_(pythonFunctionName(callee)) {
    if (frame.column == 0) guess();
  }

  bool is(TokenRange range) const {
    while (tokens_[range.first].is("(") && tokens_[range.first].partner == range.last)
      range = {range.first + 1, range.last - 1};
    if (range.first > range.last) return false;
    if (frame_.column == 0) return guessed_ != kNoToken && isMadeBy(range, guessed_);
    const Token& last = tokens_[range.last];
    const int lastColumn = last.column + static_cast<int>(last.text.size()) - 1;
    if (frame_.offset != expressionEnd(last.line, lastColumn)) return false;
    // A method that is called on a later line than its object starts at its name.
    const int open = last.partner;
    return startsAt(range.first) ||
           (tokens_[open - 2].is(".") && startsAt(open - 1) && isMadeBy(range, open));
  }

 private:
  bool startsAt(int index) const {
    return tokens_[index].line == frame_.line && tokens_[index].column == frame_.column;
  }

  bool isOperator(int index) const {
    return tokens_[index].isAny({"+", "-", "*", "/", "%", "&", "|", "^", "@", "<", ">", "~"});
  }

  /// Whether the call or operator at `index` is the last thing that the range does.
  bool isMadeBy(TokenRange range, int index) const {
    if (index < range.first || index > range.last) return false;
    if (isOperator(index))
      return (index == range.first || isOperand({range.first, index - 1})) &&
             isOperand({index + 1, range.last});
    return tokens_[index].partner == range.last && isOperand(range);
  }

  /// A name or a number, with any attributes, subscripts and calls.
  bool isOperand(TokenRange range) const {
    int at = range.first + 1;
    while (at <= range.last && (tokens_[at].opens() || tokens_[at].is(".")))
      at = tokens_[at].opens() ? tokens_[at].partner + 1 : at + 2;
    return at == range.last + 1;
  }

  bool makesMemory(int open) const {
    const Token& name = tokens_[open - 1];
    return name.isAny({"Buffer", "Image", "Pipe", "SVMAllocation", "UMat", "get_sub_region"}) ||
           name.text.starts_with("clCreate");
  }

  /// Before Python 3.11 a frame has only a line, so that must leave no doubt.
  void guess() {
    std::vector<int> all;
    std::vector<int> likely;
    for (int at = 0; at < tokens_.size(); ++at) {
      const bool isCall = tokens_.isCall(at);
      if ((!isCall && !isOperator(at)) || tokens_[at].line != frame_.line) continue;
      all.push_back(at);
      if (isCall && (tokens_[at - 1].is(callee_) || makesMemory(at))) likely.push_back(at);
    }
    // Neither a list nor a range makes a buffer.
    std::erase_if(all, [&](int at) { return tokens_[at - 1].isAny({"append", "range"}); });
    if (likely.size() == 1 || all.size() == 1) guessed_ = likely.size() == 1 ? likely[0] : all[0];
  }

  const PythonStatement& tokens_;
  const Frame& frame_;
  std::string_view callee_;
  int guessed_ = kNoToken;
};

class PythonReceivers {
 public:
  PythonReceivers(const Excerpt& excerpt, const PythonStatement& tokens,
                  const RunningExpression& running)
      : excerpt_(excerpt), tokens_(tokens), running_(running) {}

  /// Where the value of the running expression goes.
  Receiver ofValue(TokenRange statement) const {
    if (tokens_[statement.first].is("return"))
      return {.returned = gives({statement.first + 1, statement.last})};
    if (const auto list = objectCalled(statement); list && tokens_[list->last + 2].is("append"))
      return running_.is({list->last + 4, statement.last - 1}) ? at(*list, "[]") : Receiver{};

    const std::vector<TokenRange> sides = tokens_.split(statement, "=");
    if (sides.size() < 2) return {};
    const std::vector<TokenRange> annotated = tokens_.split(sides.front(), ":");
    if (annotated.empty()) return {};
    const std::vector<TokenRange> targets = tokens_.split(annotated.front(), ",");
    const std::vector<TokenRange> values = tokens_.split(sides.back(), ",");
    if (targets.size() != values.size()) return {};
    for (std::size_t i = 0; i < values.size(); ++i)
      if (gives(values[i]))
        return at(targets[i], tokens_[values[i].first].isAny({"[", "{"}) ? "[]" : "");
    return {};
  }

  /// The object that the running method was called on.
  Receiver ofObject(TokenRange statement) const {
    const auto object = objectCalled(statement);
    if (!object || !running_.is(statement)) return {};
    if (tokens_.spell(*object) == "self") return {.inThis = true};
    return at(*object, "");
  }

 private:
  /// Whether the value is the running expression, or a list or comprehension of it.
  bool gives(TokenRange value) const {
    if (running_.is(value)) return true;
    if (!tokens_[value.first].is("[") || tokens_[value.first].partner != value.last) return false;
    const auto clauses = tokens_.split({value.first + 1, value.last - 1}, "for");
    return !clauses.empty() && std::ranges::any_of(tokens_.split(clauses.front(), ","),
                                                   [&](auto item) { return running_.is(item); });
  }

  /// `a.b` in `a.b.method(...)`.
  std::optional<TokenRange> objectCalled(TokenRange call) const {
    const int open = tokens_[call.last].partner;
    const TokenRange object{call.first, open - 3};
    if (!tokens_.isCall(open) || !tokens_[open - 2].is(".") || !tokens_.isPath(object))
      return std::nullopt;
    return object;
  }

  bool isReturnedLater(const std::string& variable) const {
    for (const PythonStatement& later : statementsAfter(excerpt_, tokens_)) {
      if (later.indent() == 1 || later.isDefinition() || later[0].is("class")) break;
      if (later[0].is(variable) && later[1].is("=")) break;
      if (later[0].is("return") && later.size() == 2 && later[1].is(variable)) return true;
    }
    return false;
  }

  Receiver at(TokenRange path, std::string_view suffix) const {
    if (!tokens_.isPath(path)) return {};
    const bool inSelf = tokens_[path.first].is("self") && tokens_[path.first + 1].is(".");
    if (inSelf) path.first += 2;
    Receiver receiver{.name = nameOf(path).append(suffix), .inThis = inSelf};
    if (inSelf)
      receiver.member = receiver.name;
    else if (path.first == path.last && suffix.empty())
      receiver.returned = isReturnedLater(receiver.name);
    return receiver;
  }

  /// A subscript that is more than a name or a number is left out.
  std::string nameOf(TokenRange path) const {
    std::string name;
    for (int index = path.first; index <= path.last; ++index) {
      name += tokens_[index].text;
      if (!tokens_[index].opens()) continue;
      const bool isQuoted = tokens_[index + 1].text.find_first_of("'\"") != std::string::npos;
      if (isQuoted || tokens_[index].partner != index + 2) index = tokens_[index].partner - 1;
    }
    return name;
  }

  const Excerpt& excerpt_;
  const PythonStatement& tokens_;
  const RunningExpression& running_;
};

}  // namespace

Receiver pythonReceiverIn(const Frame& frame, const Excerpt& excerpt, std::string_view callee,
                          const Receiver& inner) {
  const auto tokens = PythonStatement::around(excerpt, frame.line);
  if (!tokens || inner.outParameter) return {};
  const RunningExpression running(*tokens, frame, callee);
  const PythonReceivers receivers(excerpt, *tokens, running);
  TokenRange line{0, tokens->size() - 1};
  if ((*tokens)[0].isAny({"if", "elif", "else", "for", "while", "with", "try", "def"}))
    line.first = tokens->split(line, ":").front().last + 2;
  const bool isValue = inner.returned || pythonFunctionName(callee) == "__init__";
  for (const TokenRange statement : tokens->split(line, ";")) {
    Receiver receiver = isValue ? receivers.ofValue(statement) : receivers.ofObject(statement);
    if (!receiver.name.empty() || receiver.leavesFunction()) return receiver;
  }
  return {};
}

std::string pythonCallIn(const Frame& frame, const Excerpt& excerpt) {
  const auto tokens = PythonStatement::around(excerpt, frame.line);
  if (!tokens) return {};
  const RunningExpression running(*tokens, frame, {});
  for (int open = 1; open < tokens->size(); ++open) {
    if (!tokens->isCall(open) || !tokens->isName(open - 1)) continue;
    int first = open - 1;
    while ((*tokens)[first - 1].is(".") && tokens->isName(first - 2)) first -= 2;
    const int close = (*tokens)[open].partner;
    if (!running.is({first, close})) continue;
    const bool isBrief = close == open + 2 && tokens->isName(open + 1);
    return isBrief ? tokens->spell({first, close}) : tokens->spell({first, open - 1}) + "()";
  }
  return {};
}

std::string_view pythonFunctionName(std::string_view function) {
  return function.substr(function.rfind('.') + 1);
}

std::string pythonClassOf(const Frame& frame) {
  // Before Python 3.11 the name has no class, and those of one file count as one.
  const std::size_t dot = frame.function.rfind('.');
  return frame.file + ':' + frame.function.substr(0, dot != std::string::npos ? dot : 0);
}

}  // namespace bufscope
