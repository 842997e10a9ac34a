// Linked to OpenCL. Built against the loader and against the stand-in, as a program and a plugin.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/capture/programs/work.h"

void run(void) {
#define LINKED(name) .name = name,
  const cl_icd_dispatch table = {WORK_FUNCTIONS(LINKED)};
  work(&table);
}

static void onBuilt(cl_program program, void* data) {
  (void)program;
  puts(data);
}

int main(int argc, char** argv) {
  const char* mode = argc > 1 ? argv[1] : "";
  if (is(mode, "idle")) return 0;
  run();
  if (is(mode, "exec")) return execl(argv[0], argv[0], NULL);
  if (is(mode, "fork")) {
    const pid_t child = fork();
    if (child != 0) REQUIRE(waitpid(child, NULL, 0) == child);
    run();
  }
#ifdef WITH_COMPILER
  if (is(mode, "build")) {
    const Setup cl = setUp();
    const char* source = "kernel void k() {}";
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, onBuilt, "built"));
    OK(clReleaseProgram(program));
    tearDown(cl);
  }
#else
  (void)onBuilt;
#endif
  return 0;
}
