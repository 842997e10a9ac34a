#pragma once

#include <QStringList>
#include <cstdint>
#include <vector>

// Just enough of C, C++ and OpenCL C to colour a few lines out of the middle of a file.
namespace bufscope {

enum class Syntax : std::uint8_t { Plain, Comment, Keyword, Literal, Directive, OpenCl };

/// The kind of each character of each line.
std::vector<std::vector<Syntax>> classifySyntax(const QStringList& lines);

/// The last line of the call that begins on line `first`: where its brackets close.
qsizetype endOfCall(const QStringList& lines, const std::vector<std::vector<Syntax>>& kinds,
                    qsizetype first);

}  // namespace bufscope
