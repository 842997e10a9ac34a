// Its constructor allocates on a second thread, while dlopen holds the loader's lock.
#include <stddef.h>
#include <stdint.h>

void* omp_alloc(size_t size, uintptr_t allocator);
void omp_free(void* block, uintptr_t allocator);

int blocksGiven;

__attribute__((constructor)) static void fillTables(void) {
#pragma omp parallel num_threads(2) reduction(+ : blocksGiven)
  {
    void* block = omp_alloc(64, 1);
    blocksGiven += block != NULL;
    omp_free(block, 1);
  }
}
