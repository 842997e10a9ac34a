// A stand-in for GCC 16's libgomp with two AMD GPUs and a third device without managed memory. As
// the GCN plugin does, it carves managed blocks from one large mapping, and opens that to the
// device that was the default at the time. Regions run on the host, and nothing is ever freed.
#include <hsa_ext_amd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { kDevices = 3, kGpus = 2, kFirstAgent = 0x1000, kDefault = 1, kManaged = 201 };
enum { kMappingBytes = 1 << 24, kFallbackTrait = 5, kNullFallback = 12 };

struct Header {
  void* base;
  size_t size;
  uintptr_t allocator;
  void* padding;
};
struct Allocator {
  uintptr_t space;
  int givesNull;
};
struct Trait {
  int key;
  uintptr_t value;
};

static int defaultDevice;
static char* mapping;
static size_t used;

__attribute__((constructor)) static void start(void) { hsa_init(); }

int omp_get_num_devices(void) { return kDevices; }
int omp_get_default_device(void) { return defaultDevice; }
void omp_set_default_device(int device) { defaultDevice = device; }
uintptr_t omp_get_default_allocator(void) { return kDefault; }

void standInOpenTo(void* block, size_t size, int device) {
  hsa_amd_svm_attribute_pair_t access = {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, kFirstAgent + device};
  hsa_amd_svm_attributes_set(block, size, &access, 1);
}

void standInPrefetch(void* block, size_t size) {
  hsa_amd_svm_prefetch_async(block, size, (hsa_agent_t){kFirstAgent}, 0, NULL, (hsa_signal_t){0});
}

static void* carve(size_t size) {
  if (mapping == NULL) {
    mapping = mmap(NULL, kMappingBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    hsa_amd_svm_attribute_pair_t grain = {HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG,
                                          HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED};
    hsa_amd_svm_attributes_set(mapping, kMappingBytes, &grain, 1);
    bool openByDefault = false;
    hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, &openByDefault);
    if (!openByDefault) standInOpenTo(mapping, kMappingBytes, defaultDevice);
  }
  used += size;
  return mapping + used - size;
}

static void* allocate(size_t size, uintptr_t allocator) {
  const struct Allocator* own = allocator > kManaged ? (const struct Allocator*)allocator : NULL;
  const int managed = own != NULL ? own->space == 200 : allocator == kManaged;
  const int given = managed && defaultDevice < kGpus;
  if (managed && !given && own != NULL && own->givesNull) return NULL;
  const size_t total = size + sizeof(struct Header);
  struct Header* header = given ? carve(total) : malloc(total);
  *header = (struct Header){header, total, given ? allocator : kDefault, NULL};
  return header + 1;
}

void* omp_alloc(size_t size, uintptr_t allocator) { return allocate(size, allocator); }

void* omp_realloc(void* block, size_t size, uintptr_t allocator, uintptr_t freeAllocator) {
  (void)freeAllocator;
  const struct Header* old = (struct Header*)block - 1;
  const size_t had = old->size - sizeof *old;
  return memcpy(allocate(size, allocator != 0 ? allocator : old->allocator), block,
                had < size ? had : size);
}

void omp_free(void* block, uintptr_t allocator) { (void)block, (void)allocator; }

uintptr_t omp_init_allocator(uintptr_t space, int count, const struct Trait* traits) {
  struct Allocator* made = malloc(sizeof *made);
  *made = (struct Allocator){
      space, count > 0 && traits[0].key == kFallbackTrait && traits[0].value == kNullFallback};
  return (uintptr_t)made;
}

void GOMP_target_ext(int device, void (*region)(void*), size_t count, void** addresses) {
  (void)device, (void)count;
  region(addresses);
}

void GOMP_target_data_ext(void) {}
void GOMP_target_end_data(void) {}
