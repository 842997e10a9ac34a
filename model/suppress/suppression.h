#pragma once

#include <string>
#include <vector>

#include "model/data/stack.h"

namespace bufscope {

/// What an entry can see of a finding. What is unknown is empty.
struct Subject {
  std::string rule;
  std::string file;
  std::string function;
  std::string module;
  std::vector<std::string> buffers;
  /// The helpers between that place and the OpenCL call, innermost first.
  std::vector<Frame> helpers;
  std::vector<std::string> innerNames;  ///< What those buffers are called inside their wrappers.
};

/// One line of a suppression file.
struct Suppression {
  /// Whether each pattern that it has fits.
  bool covers(const Subject& subject) const;

  // Globs. An empty one was not given.
  std::string rule;
  std::string file;
  std::string function;
  std::string module;
  std::string buffer;

  /// Its file was generated when all callers of a helper shared one finding, so it stands for all.
  bool coversAllCallers = false;

  std::string origin;  ///< The suppression file.
  int line = 0;
  std::string text;     ///< As it was written, without its comment.
  std::string comment;  ///< The one on the same line.
};

/// The first line of a generated file, and that of one from the first release.
inline constexpr std::string_view kGeneratedHeading =
    "# Findings that bufscope suppresses when given --suppress and this file. Format 2.";
inline constexpr std::string_view kFirstGeneratedHeading =
    "# Findings that bufscope sets aside when given --suppress and this file.";

/// A line that covers `subject` by each value that it has, and by its first buffer.
std::string entryFor(const Subject& subject);

}  // namespace bufscope
