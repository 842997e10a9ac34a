#include "model/symbols/variable_name.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "model/symbols/declarations.h"
#include "model/symbols/function_name.h"
#include "model/symbols/python_receiver.h"
#include "model/symbols/receiver.h"
#include "model/symbols/source_tokens.h"
#include "model/symbols/user_frame.h"

namespace bufscope {
namespace {

constexpr std::string_view kCreatingCalls[] = {
    "clCreateBuffer",   "clCreateSubBuffer", "clCreateImage",   "clCreatePipe",
    "clCreateFrom",     "clSVMAlloc",        "clImportMemory",  "clHostMemAlloc",
    "clDeviceMemAlloc", "clSharedMemAlloc",  "createSubBuffer", "omp_alloc",
    "omp_aligned_",     "omp_calloc",        "omp_realloc"};

bool isMacroName(std::string_view name) {
  return std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); });
}

/// Finds the call that a frame was making, among the tokens around its line.
class CallFinder {
 public:
  /// `callee` is the function that the stack shows being called, or empty.
  CallFinder(const SourceTokens& tokens, std::string_view callee)
      : tokens_(tokens), callee_(callee) {}

  /// The bracket that opens the call's arguments, or kNoToken.
  int find(const Frame& frame, bool sourceMayDiffer) const {
    const int pointedAt = callAt(tokens_.at(frame.line, frame.column));
    if (pointedAt != kNoToken) {
      if (isExpected(pointedAt)) return pointedAt;
      // All that a macro expands to has the macro's column, its arguments included.
      const std::vector<int> inside = expected(callsInside(pointedAt));
      if (!inside.empty() && isMacroName(tokens_[pointedAt - 1].text)) return only(inside);
      return pointedAt;
    }
    const std::vector<int> calls = callsOn(frame.line);
    const std::vector<int> likely = expected(calls);
    return only(likely.empty() && frame.column == 0 && !sourceMayDiffer ? calls : likely);
  }

 private:
  static int only(const std::vector<int>& calls) { return calls.size() == 1 ? calls[0] : kNoToken; }

  /// GCC points at a call's opening bracket, or at the closing one of a declaration. Clang points
  /// at the start of the call or at the declared name. Both point at a macro's name.
  int callAt(int token) const {
    if (token == kNoToken) return kNoToken;
    if (tokens_[token].closes()) token = tokens_[token].partner;
    if (tokens_[token].is("new")) ++token;
    while (tokens_[token].isName() || tokens_[token].isAny({"::", ".", "->"})) ++token;
    return isCall(tokens_, token) ? token : kNoToken;
  }

  bool isExpected(int open) const {
    const std::string& name = tokens_[open - 1].text;
    const int type = declaredType(tokens_, open - 1);
    return name == callee_ || (type != kNoToken && tokens_[type].is(callee_)) ||
           isMemoryClass(type == kNoToken ? name : tokens_[type].text) ||
           std::ranges::any_of(kCreatingCalls, [&](auto call) { return name.starts_with(call); });
  }

  std::vector<int> expected(std::vector<int> calls) const {
    std::erase_if(calls, [&](int open) { return !isExpected(open); });
    return calls;
  }

  int endOf(int open) const {
    return tokens_[open].partner == kNoToken ? tokens_.size() - 1 : tokens_[open].partner;
  }

  std::vector<int> callsInside(int outer) const {
    std::vector<int> calls;
    for (int i = outer + 1; i < endOf(outer); ++i) {
      if (isCall(tokens_, i)) calls.push_back(i);
    }
    return calls;
  }

  std::vector<int> callsOn(int line) const {
    std::vector<int> calls;
    for (int i = 0; i < tokens_.size() && tokens_[i - 1].line <= line; ++i) {
      if (isCall(tokens_, i) && tokens_[endOf(i)].line >= line) calls.push_back(i);
    }
    return calls;
  }

  const SourceTokens& tokens_;
  std::string_view callee_;
};

/// The variable that is passed, by address or by reference, as this argument.
Receiver passedAs(const SourceTokens& tokens, TokenRange argument) {
  const bool isAddress = tokens[argument.first].is("&");
  if (isAddress) ++argument.first;
  if (tokens.startOfPath(argument.last) != argument.first) return {};
  if (!isAddress && argument.first == argument.last)
    if (const auto position = parameterPosition(tokens, argument.first, "*"))
      return {.name = tokens.spell(argument), .outParameter = position};
  // Where the function's own variable is declared decides whether it is returned.
  const int declared =
      argument.first == argument.last ? declarationOf(tokens, argument.first) : kNoToken;
  if (tokens[argument.first].isAny({"NULL", "nullptr"})) return {};
  return receiverAt(tokens, declared != kNoToken ? TokenRange{declared, declared} : argument);
}

bool isConstructor(std::string_view function) {
  return !function.empty() && unqualifiedName(function) == scopeName(function);
}

/// The object that a constructor with no arguments makes, as in `Buffer left, right;`.
Receiver declaredAt(const SourceTokens& tokens, const Frame& frame) {
  const int name = tokens.at(frame.line, frame.column);
  const bool isBare = tokens[name + 1].isAny({",", ";", "["});
  return isBare && declaredType(tokens, name) != kNoToken ? receiverAt(tokens, {name, name})
                                                          : Receiver{};
}

/// The object that the method whose arguments open at `call` is called on.
Receiver objectOf(const SourceTokens& tokens, int call) {
  if (!tokens[call - 2].isAny({".", "->"}) || tokens[call - 3].is("this")) return {.inThis = true};
  return passedAs(tokens, {tokens.startOfPath(call - 3), call - 3});
}

/// What receives the object in `frame`, given how `function`, which it called, handed that back.
Receiver receiverIn(const Frame& frame, std::string_view function, const Receiver& inner,
                    Given given, const ExcerptSource& excerptOf) {
  if (frame.line <= 0) return {};
  const Excerpt excerpt = excerptOf(frame);
  const SourceTokens tokens(excerpt);
  const std::string_view callee = unqualifiedName(function);
  const bool constructs = inner.inThis && isConstructor(function);
  if (constructs)
    if (Receiver bare = declaredAt(tokens, frame); !bare.name.empty()) return bare;
  const int call = CallFinder(tokens, callee).find(frame, excerpt.newerThanProgram);
  if (call == kNoToken) return {};
  const std::vector<TokenRange> arguments = tokens.items(call);
  if (given == Given::InLastArgument)
    return arguments.empty() ? Receiver{} : passedAs(tokens, arguments.back());

  // Through a macro or a tail call, the positions of the arguments are anyone's guess.
  const bool direct = tokens[call - 1].is(callee) || callee == kLambdaName;
  // A base class, or another constructor of the same class.
  if (constructs && direct && isMemberInitialiser(tokens, call - 1)) return {.inThis = true};
  if (inner.returned || constructs) return receiverOf(tokens, call);
  if (!direct) return {};
  if (inner.inThis) return objectOf(tokens, call);
  return *inner.outParameter < arguments.size() ? passedAs(tokens, arguments[*inner.outParameter])
                                                : Receiver{};
}

/// Goes on through the user's frames of script, with `inner` as what the native ones have left.
void addScriptSteps(const Stack& stack, const ExcerptSource& excerptOf, Receiver inner,
                    std::vector<EscapeStep>& escapeSteps) {
  const Frame* callee = nullptr;
  for (const std::size_t index : findUserPath(stack.frames)) {
    const Frame& frame = stack.frames[index];
    if (!isScriptFrame(frame)) continue;
    if (!inner.leavesFunction()) break;
    std::string_view called;
    if (index > 0) called = (callee != nullptr ? *callee : stack.frames[index - 1]).function;
    // Until Python 3.12 a comprehension is a function, within the statement that is read already.
    const bool isSameStatement = callee != nullptr && called.ends_with("<listcomp>");
    Receiver receiver =
        isSameStatement ? inner : pythonReceiverIn(frame, excerptOf(frame), called, inner);
    escapeSteps.push_back(
        {.frame = index,
         .name = receiver.name,
         .member = isSameStatement || callee == nullptr ? "" : inner.member,
         .type = callee != nullptr ? pythonClassOf(*callee) : "",
         .isNewObject = inner.returned || pythonFunctionName(called) == "__init__"});
    callee = &frame;
    inner = std::move(receiver);
  }
}

}  // namespace

std::vector<EscapeStep> escapeStepsOf(const Stack& stack, const ExcerptSource& excerptOf,
                                      Given given) {
  if (!stack.location()) return {};
  std::vector<EscapeStep> escapeSteps;
  Receiver inner{.returned = true};
  // A package's arrays and images are its buffers, as far as a script can tell.
  if (isScriptFrame(*stack.location())) {
    addScriptSteps(stack, excerptOf, inner, escapeSteps);
    return escapeSteps;
  }
  // What a library call returns is seldom the buffer that the library made along the way.
  const auto location = stack.frames.begin() + static_cast<std::ptrdiff_t>(stack.userFrame);
  if (!std::all_of(stack.frames.begin(), location, isWrapperFrame)) return {};

  std::string_view callee;
  for (auto frame = location; frame != stack.frames.end() && inner.leavesFunction(); ++frame) {
    if (isScriptFrame(*frame)) {
      if (inner.returned) addScriptSteps(stack, excerptOf, inner, escapeSteps);
      break;
    }
    if (frame != location && isWrapperFrame(*frame)) continue;
    Receiver receiver =
        receiverIn(*frame, callee, inner, std::exchange(given, Given::AsResult), excerptOf);
    escapeSteps.push_back({.frame = static_cast<std::size_t>(frame - stack.frames.begin()),
                           .name = receiver.name,
                           .member = inner.member,
                           .type = std::string(inner.inThis ? scopeName(callee) : callee),
                           .isNewObject = inner.returned || isConstructor(callee)});
    callee = frame->function;
    // In a plain function or a lambda, a name that it does not declare is a global or a capture.
    receiver.inThis &= !scopeName(callee).empty() && unqualifiedName(callee) != kLambdaName;
    inner = std::move(receiver);
  }
  return escapeSteps;
}

std::string libraryCallOf(const Stack& stack, const ExcerptSource& excerptOf) {
  const Frame* library = libraryFrameOf(stack);
  if (library == nullptr) return {};
  const Frame& line = *stack.location();
  if (isScriptFrame(line)) return pythonCallIn(line, excerptOf(line));
  return library->function.empty() ? "" : library->function + "()";
}

}  // namespace bufscope
