#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/query/session.h"

namespace bufscope {

/// What is likely to stay the same about a finding in another build, in another folder.
struct Identity {
  std::string rule;
  std::string call;    ///< The OpenCL function.
  std::string helper;  ///< The function that calls it, unless that is `function`.
  std::string file;    ///< Without its folder.
  std::string function;
  std::string module;  ///< Without its folder.
  std::uint64_t offset = 0;
  // Source lines, without white space. Empty if the session does not have them.
  std::string text;
  std::string above;
  std::string below;
  std::set<std::string> nearby;
  std::set<std::string> buffers;
  std::size_t position = 0;  ///< Among the session's findings, in the order of the source.
  /// Unique within a session. Users' dashboards keep it, so how it is made must not change.
  std::string fingerprint;
};

std::map<FindingId, Identity> identify(Session& session, const std::vector<Finding>& findings,
                                       const std::map<BufferId, BufferInfo>& buffers);

/// As if it blamed that frame of its stack. It has no fingerprint or position.
Identity identityAt(Session& session, const Finding& finding, std::size_t frame,
                    const std::map<BufferId, BufferInfo>& buffers);

}  // namespace bufscope
