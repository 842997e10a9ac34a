// Puts the variables that load the agent back into an environment that a program has made for its
// child. Between fork and exec nothing may be allocated, so the caller gives the room.
#pragma once

#include <cstddef>
#include <string>

namespace bufscope::agent {

/// How much room restoreEnvironment() needs. 0 if the environment is to stay as it is.
std::size_t roomToRestore(char* const* environment);
char* const* restoreEnvironment(char* const* environment, void* room);
/// For a shell that libc starts with this process's own environment: `command`, after the
/// assignments that restore it.
std::string withRestoredEnvironment(const char* command);

}  // namespace bufscope::agent
