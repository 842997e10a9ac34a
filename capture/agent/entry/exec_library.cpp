// The functions that start a program, so that a child is followed whatever environment it is given.
#include <alloca.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>

#include "capture/agent/base/interpose.h"
#include "capture/agent/base/linkage.h"
#include "capture/agent/entry/inheritance.h"

namespace {

using Strings = char* const*;

template <typename Start>
int withAgentIn(Strings environment, Start start, bool byExec = true) {
  bufscope_before_child(byExec);
  const std::size_t room = bufscope::agent::roomToRestore(environment);
  return start(room == 0 ? environment
                         : bufscope::agent::restoreEnvironment(environment, alloca(room)));
}

/// Calls `start(arguments)`, and leaves `rest` behind their closing null.
template <typename Start>
int withListed(const char* first, va_list& rest, Start start) {
  std::size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  for (const char* each = first; each != nullptr; each = va_arg(counted, char*)) ++count;
  va_end(counted);
  auto** arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (std::size_t i = 1; i < count; ++i) arguments[i] = va_arg(rest, char*);
  return start(arguments);
}

}  // namespace

BUFSCOPE_INTERPOSE(int, execve, const char* path, Strings arguments, Strings environment) {
  return withAgentIn(environment,
                     [&](Strings with) { return BUFSCOPE_NEXT(execve)(path, arguments, with); });
}

BUFSCOPE_INTERPOSE(int, execvpe, const char* file, Strings arguments, Strings environment) {
  return withAgentIn(environment,
                     [&](Strings with) { return BUFSCOPE_NEXT(execvpe)(file, arguments, with); });
}

BUFSCOPE_INTERPOSE(int, fexecve, int fd, Strings arguments, Strings environment) {
  return withAgentIn(environment,
                     [&](Strings with) { return BUFSCOPE_NEXT(fexecve)(fd, arguments, with); });
}

BUFSCOPE_INTERPOSE(int, execv, const char* path, Strings arguments) {
  return interposed_execve(path, arguments, environ);
}

BUFSCOPE_INTERPOSE(int, execvp, const char* file, Strings arguments) {
  return interposed_execvpe(file, arguments, environ);
}

#define EXEC_LISTED(name, call)                                                          \
  BUFSCOPE_INTERPOSE(int, name, const char* path, const char* first, ...) {              \
    va_list rest;                                                                        \
    va_start(rest, first);                                                               \
    const int result = withListed(first, rest, [&](Strings arguments) { return call; }); \
    va_end(rest);                                                                        \
    return result;                                                                       \
  }
EXEC_LISTED(execl, interposed_execve(path, arguments, environ))
EXEC_LISTED(execlp, interposed_execvpe(path, arguments, environ))
EXEC_LISTED(execle, interposed_execve(path, arguments, va_arg(rest, Strings)))

#define SPAWN(name)                                                                      \
  BUFSCOPE_INTERPOSE(int, name, pid_t* child, const char* path, const void* actions,     \
                     const void* attributes, Strings arguments, Strings environment) {   \
    return withAgentIn(                                                                  \
        environment,                                                                     \
        [&](Strings with) {                                                              \
          return BUFSCOPE_NEXT(name)(child, path, actions, attributes, arguments, with); \
        },                                                                               \
        false);                                                                          \
  }
SPAWN(posix_spawn)
SPAWN(posix_spawnp)

BUFSCOPE_INTERPOSE(int, system, const char* command) {
  bufscope_before_child(false);
  if (command == nullptr || bufscope::agent::roomToRestore(environ) == 0)
    return BUFSCOPE_NEXT(system)(command);
  return BUFSCOPE_NEXT(system)(bufscope::agent::withRestoredEnvironment(command).c_str());
}

BUFSCOPE_INTERPOSE(FILE*, popen, const char* command, const char* mode) {
  bufscope_before_child(false);
  if (command == nullptr) return BUFSCOPE_NEXT(popen)(command, mode);
  return BUFSCOPE_NEXT(popen)(bufscope::agent::withRestoredEnvironment(command).c_str(), mode);
}
