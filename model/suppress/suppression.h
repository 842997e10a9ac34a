#pragma once

#include <string>
#include <vector>

namespace bufscope {

/// What an entry can see of a finding. What is unknown is empty.
struct Subject {
  std::string rule;
  std::string file;
  std::string function;
  std::string module;
  std::vector<std::string> buffers;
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

  std::string origin;  ///< The suppression file.
  int line = 0;
  std::string text;     ///< As it was written, without its comment.
  std::string comment;  ///< The one on the same line.
};

/// A line that covers `subject` by each value that it has, and by its first buffer.
std::string entryFor(const Subject& subject);

}  // namespace bufscope
