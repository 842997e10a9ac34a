// What the tokens around a call say about declarations and the function that holds it.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "model/symbols/source_tokens.h"

namespace bufscope {

/// Whether the bracket at `open` starts the arguments of a call or of a constructor.
bool isCall(const SourceTokens& tokens, int open);

/// The type's last word in `Type name(...)` if `name` is such a declarator, or else kNoToken.
int declaredType(const SourceTokens& tokens, int name);

bool isMemberInitialiser(const SourceTokens& tokens, int name);
bool isDeclarator(const SourceTokens& tokens, int name);

/// Whether `token` stands directly between the braces of a class.
bool isInClassBody(const SourceTokens& tokens, int token);

/// The parenthesis that opens the parameters, if the brace at `brace` starts a function's body.
int parametersOf(const SourceTokens& tokens, int brace);

/// The brace that opens the function around `token`, if the excerpt reaches that far.
int bodyAround(const SourceTokens& tokens, int token);

/// The last word of that function's return type, or kNoToken.
int returnTypeAround(const SourceTokens& tokens, int token);

/// Where that function declares `variable`, as a local or a parameter, or kNoToken.
int declarationOf(const SourceTokens& tokens, int variable);

/// The position of `variable` among its function's parameters, if it is declared with `marker`.
std::optional<std::size_t> parameterPosition(const SourceTokens& tokens, int variable,
                                             std::string_view marker);

/// Whether the function around that line is one statement, and so only passes a call along.
bool isSoleStatement(const SourceTokens& tokens, int line, int column);

}  // namespace bufscope
