// A stand-in for the kernel's binfmt_misc, which only root can set up. Preloaded into a program
// under qemu, it starts that program's children under the qemu that STAND_IN_QEMU names.
#define _GNU_SOURCE
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { kMostWords = 1024 };

int execve(const char* path, char* const* arguments, char* const* environment) {
  char own[PATH_MAX] = "";
  if (strcmp(path, "/proc/self/exe") == 0 && readlink(path, own, sizeof own - 1) > 0) path = own;

  const char* command[kMostWords] = {getenv("STAND_IN_QEMU"), "-0", arguments[0]};
  const char* variables[kMostWords] = {0};
  size_t words = 3;
  size_t kept = 0;
  // The dynamic linker's variables are for the program, and not for qemu.
  for (; *environment != NULL && kept < kMostWords - 1; ++environment) {
    if (strncmp(*environment, "LD_", 3) == 0) {
      command[words++] = "-E";
      command[words++] = *environment;
    } else {
      variables[kept++] = *environment;
    }
  }
  command[words++] = path;
  while (*++arguments != NULL && words < kMostWords - 1) command[words++] = *arguments;
  return (int)syscall(SYS_execve, command[0], command, variables);
}

int execvp(const char* file, char* const* arguments) { return execve(file, arguments, environ); }
