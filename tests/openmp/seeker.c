// Has no OpenMP runtime, and looks for one. Then runs the `main` of a library, if it is given one.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

// One of each version that has wrappers.
#define EACH(X) \
  X(omp_set_default_device) X(omp_alloc) X(omp_realloc) X(GOMP_target_ext) X(GOMP_alloc)
#define DECLARE(name) __attribute__((weak)) void name(void);
#define SEEK(name) found += (name != NULL) + (dlsym(RTLD_DEFAULT, #name) != NULL);

EACH(DECLARE)

int main(int argc, char** argv) {
  int found = 0;
  EACH(SEEK)
  printf("%d found\n", found);
  if (argc < 2) return 0;
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  int (*run)(int, char**) = NULL;
  if (library != NULL) *(void**)&run = dlsym(library, "main");
  return run != NULL ? run(argc - 1, argv + 1) : 1;
}
