// Preloaded into sshd. Started by root, it drops to the user sshd, which only its package adds.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pwd.h>
#include <string.h>

struct passwd* getpwnam(const char* name) {
  struct passwd* (*real)(const char*) = dlsym(RTLD_NEXT, "getpwnam");
  return real(strcmp(name, "sshd") == 0 ? "nobody" : name);
}
