// launcher WAY PROGRAM ARGUMENT: starts the program with an environment of its own making.
#define _GNU_SOURCE
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 4) return 99;
  const char* way = argv[1];
  char* fresh[] = {"PATH=/usr/bin:/bin", "OCL_ICD_VENDORS=pocl.icd", "LD_PRELOAD=libm.so.6", NULL};
  char command[4096];
  snprintf(command, sizeof command, "'%s' %s", argv[2], argv[3]);
  environ = fresh;
  if (strcmp(way, "system") == 0) return system(command) != 0;
  if (strcmp(way, "popen") == 0) return pclose(popen(command, "w")) != 0;

  pid_t child = 0;
  if (strcmp(way, "posix_spawn") == 0) {
    posix_spawn(&child, argv[2], NULL, NULL, argv + 2, fresh);
  } else if ((child = fork()) == 0) {
    if (strcmp(way, "execve") == 0) execve(argv[2], argv + 2, fresh);
    if (strcmp(way, "execvp") == 0) execvp(argv[2], argv + 2);
    if (strcmp(way, "execle") == 0) execle(argv[2], argv[2], argv[3], NULL, fresh);
    if (strcmp(way, "execlp") == 0) execlp(argv[2], argv[2], argv[3], NULL);
    if (strcmp(way, "fexecve") == 0) fexecve(open(argv[2], O_RDONLY), argv + 2, fresh);
    _exit(99);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status != 0;
}
