// Linked to no OpenMP runtime, so its reference has no symbol version.
#include <stdint.h>

void omp_free(void* block, uintptr_t allocator);

void giveBack(void* block) { omp_free(block, 0); }
