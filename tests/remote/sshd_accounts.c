// Preloaded into SSH servers. OpenSSH, started by root, drops to the user sshd, which only its
// package adds. Dropbear takes keys only from the home folder, which LOGIN_HOME moves.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

struct passwd* getpwnam(const char* name) {
  struct passwd* (*real)(const char*) = dlsym(RTLD_NEXT, "getpwnam");
  struct passwd* account = real(strcmp(name, "sshd") == 0 ? "nobody" : name);
  char* home = getenv("LOGIN_HOME");
  if (account != NULL && home != NULL) account->pw_dir = home;
  return account;
}
