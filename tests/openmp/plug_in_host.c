// Has no OpenMP runtime of its own, but uses one if it finds one. Its argument is a plug-in.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((weak)) void* omp_alloc(size_t size, uintptr_t allocator);
__attribute__((weak)) void omp_free(void* block, uintptr_t allocator);

int main(int argc, char** argv) {
  void* block = omp_alloc != NULL ? omp_alloc(64, 1) : malloc(64);
  printf("%s\n", block != NULL ? "allocated" : "out of memory");
  omp_free != NULL ? omp_free(block, 1) : free(block);
  void* plugIn = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
  if (plugIn == NULL) return 1;
  printf("%d blocks\n", *(int*)dlsym(plugIn, "blocksGiven"));
  return 0;
}
