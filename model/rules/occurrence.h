#pragma once

#include <string>
#include <vector>

#include "model/data/finding.h"
#include "model/track/objects.h"
#include "model/track/observation.h"

namespace bufscope {

/// One time that a mistake was made.
struct Occurrence {
  Severity severity{};
  Moment at;
  std::vector<const Memory*> buffers;
  Evidence evidence = Evidence::Observed;
  /// The call that left things wrong, such as a map that stays open. What it spoils at further
  /// lines is added to the first finding.
  StackId cause{};
  /// A host access that is certain only now, and so is drawn with the finding.
  const Observation* access = nullptr;
};

/// How long a rule has waited for evidence.
struct EvidenceWait {
  Time now = 0;
  bool over = false;  ///< The stream has ended.
};

struct Explanation {
  struct Cause {
    Step step() const { return {role, at.stack, at.call, at.time}; }

    std::string role;
    Moment at;
  };
  std::string title;
  std::string message;
  std::string fix;
  std::vector<Cause> related;
};

}  // namespace bufscope
