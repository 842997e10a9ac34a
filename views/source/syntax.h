#pragma once

#include <QStringList>
#include <cstdint>
#include <vector>

// Just enough of C, C++, OpenCL C and Python to colour a few lines out of the middle of a file.
namespace bufscope {

enum class Syntax : std::uint8_t { Plain, Comment, Keyword, Literal, Directive, OpenCl };
enum class Language : std::uint8_t { C, Python };

/// The kind of each character of each line.
std::vector<std::vector<Syntax>> classifySyntax(const QStringList& lines,
                                                Language language = Language::C);

/// The last line of the call that begins on line `first`: where its brackets close.
qsizetype endOfCall(const QStringList& lines, const std::vector<std::vector<Syntax>>& kinds,
                    qsizetype first);

}  // namespace bufscope
