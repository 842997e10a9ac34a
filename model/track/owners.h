#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/symbols/variable_name.h"
#include "model/track/call_paths.h"

namespace bufscope {

/// Finds the variable that a buffer is to its user. `Buffer camera(context)` is `camera` and not
/// the member `mem_`, since that class holds nothing else. One with several buffers keeps their
/// names, and puts the object's before them once there are two objects to tell apart.
class Owners {
 public:
  struct Step {
    EscapeStep escapeStep;
    const PathNode* node = nullptr;
  };
  struct Owner {
    std::string name;       ///< Empty if the source does not tell.
    std::size_t depth = 0;  ///< Of the line that takes the object.
    std::vector<std::string> innerNames;
  };

  /// Once for each stack that creates something.
  void add(const std::vector<Step>& steps, bool isMemory);
  Owner find(const std::vector<Step>& steps, bool isMemory) const;
  /// Rises when find() may give another answer for the same steps.
  std::uint64_t version() const { return version_; }

 private:
  /// Each set stops growing at two.
  struct Type {
    std::set<std::string> members;
    std::set<std::string> objects;
    const SourceCall* firstCall = nullptr;
    bool makesMore = false;  ///< Making its first object has created something else too.
  };

  std::map<std::pair<std::string, bool>, Type> types_;  ///< By name, apart for memory and the rest.
  std::uint64_t version_ = 0;
};

}  // namespace bufscope
