#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace bufscope::probe {

/// What decides which driver a process gets and how it behaves, with the agent taken out.
struct DriverSetup {
  std::vector<std::string> environment;  ///< "NAME=value".
  std::string directory;
  std::vector<std::string> libraries;  ///< The files that it has loaded.
};

/// Those of a live process, which a script may have made unlike this one's. If it belongs to
/// another user, who must not choose the code that we run, they are this process's.
DriverSetup driverSetupOf(pid_t process, uid_t owner);

}  // namespace bufscope::probe
