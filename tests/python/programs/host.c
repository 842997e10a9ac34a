// usage: host LIBPYTHON CODE. Loads Python late, runs the code, and ends it. Twice.
#include <dlfcn.h>

#include "tests/drivers/all_opencl.h"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  clCreateBuffer(NULL, 0, 1, NULL, NULL);  // before
  void* python = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
  if (python == NULL) return 2;
  for (int turn = 0; turn < 2; ++turn) {
    ((void (*)(void))dlsym(python, "Py_Initialize"))();
    if (((int (*)(const char*))dlsym(python, "PyRun_SimpleString"))(argv[2]) != 0) return 1;
    clCreateBuffer(NULL, 0, 1, NULL, NULL);  // beside
    ((void (*)(void))dlsym(python, "Py_Finalize"))();
  }
  clCreateBuffer(NULL, 0, 1, NULL, NULL);  // after
  return 0;
}
