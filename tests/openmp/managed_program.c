// An OpenMP program with no OpenCL. Its argument names what it does.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// GCC's own header has the managed names only from version 16.
enum { kDefaultAllocator = 1, kManagedSpace = 200, kManagedAllocator = 201 };
struct Trait {
  int key;
  uintptr_t value;
};
void* omp_alloc(size_t size, uintptr_t allocator);
void* omp_realloc(void* block, size_t size, uintptr_t allocator, uintptr_t freeAllocator);
void omp_free(void* block, uintptr_t allocator);
uintptr_t omp_init_allocator(uintptr_t space, int count, const struct Trait* traits);
void omp_set_default_device(int device);
// The stand-in's way to HSA.
__attribute__((weak)) void standInOpenTo(void* block, size_t size, int device);
__attribute__((weak)) void standInPrefetch(void* block, size_t size);

enum { kCount = 1024, kBytes = kCount * sizeof(int) };

static int fillOn(int device, int* data) {
#pragma omp target device(device) is_device_ptr(data)  // by pointer
  for (int i = 0; i < kCount; i++) data[i] = i;
  return data[kCount - 1] == kCount - 1;
}

static int fillMapped(int* data) {
#pragma omp target map(from : data [0:kCount])  // by map
  for (int i = 0; i < kCount; i++) data[i] = i;
  return data[kCount - 1] == kCount - 1;
}

static int fillCopyOnSecond(int* data) {
#pragma omp target data device(1) map(from : data [0:kCount])
#pragma omp target device(1)
  for (int i = 0; i < kCount; i++) data[i] = i;
  return data[kCount - 1] == kCount - 1;
}

static int useManaged(const char* what) {
  if (strcmp(what, "third-device") == 0) omp_set_default_device(2);
  int* samples = omp_alloc(kBytes, kManagedAllocator);  // managed
  if (strcmp(what, "opened") == 0) standInOpenTo(samples, kBytes, 1);
  if (strcmp(what, "prefetched") == 0) standInPrefetch(samples, kBytes);
  const int onSecond = strcmp(what, "second-gpu") == 0 || strcmp(what, "opened") == 0;
  const int right = strcmp(what, "mapped") == 0 ? fillMapped(samples) : fillOn(onSecond, samples);
  if (strstr(what, "-elsewhere") != NULL) omp_set_default_device(1);
  if (strncmp(what, "grown", 5) == 0) samples = omp_realloc(samples, 2 * kBytes, 0, 0);  // grown
  omp_free(samples, 0);                                                                  // freed
  return right;
}

int main(int argc, char** argv) {
  const char* what = argc > 1 ? argv[1] : "";
  if (strcmp(what, "ordinary") == 0) {
    int* data = omp_alloc(kBytes, kDefaultAllocator);
    const int right = fillMapped(data);
    omp_free(data, kDefaultAllocator);
    return !right;
  }
  if (strcmp(what, "leak") == 0) {
    for (int frame = 0; frame < 12; frame++)
      fillOn(0, omp_alloc(kBytes, kManagedAllocator));  // leak
    return 0;
  }
  if (strncmp(what, "after-free", 10) == 0) {
    int* samples = omp_alloc(kBytes, kManagedAllocator);  // short-lived
    omp_free(samples, 0);
    if (strcmp(what, "after-free-reused") == 0) return !fillMapped(malloc(kBytes));
    if (strcmp(what, "after-free-used") == 0) return !fillOn(0, samples);
    omp_free(samples, 0);  // again
    return 0;
  }
  if (strcmp(what, "copy-on-second") == 0)
    return !fillCopyOnSecond(omp_alloc(kBytes, kManagedAllocator));
  if (strcmp(what, "later-block") == 0) {
    omp_alloc(kBytes, kManagedAllocator);
    omp_set_default_device(1);
    return !fillOn(1, omp_alloc(kBytes, kManagedAllocator));
  }
  if (strncmp(what, "own-allocator", 13) == 0) {
    const struct Trait givesNull = {5, 12};
    const uintptr_t own = omp_init_allocator(kManagedSpace, what[13] != '\0', &givesNull);
    omp_free(omp_alloc(kBytes, own), own);  // own
    return 0;
  }
  return !useManaged(what);
}
