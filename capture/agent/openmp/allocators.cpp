// OpenMP's allocation functions. They call one another within libgomp, so each needs a wrapper.
#include "capture/agent/openmp/managed_memory.h"
#include "capture/agent/openmp/recorded_call.h"
#include "capture/wire/openmp.h"

namespace bufscope::openmp {
namespace {

using wire::Api;
using wire::Field;

/// CL_MEM_OBJECT_ALLOCATION_FAILURE, since statuses are shown by OpenCL's names.
constexpr std::uint32_t kNothingGiven = -4;

void addDefaultDevice(RecordedCall& call, const Libgomp& libgomp) {
  if (const auto device = libgomp.device()) call.add(Field::Index, *device);
}

void addResult(RecordedCall& call, const Libgomp& libgomp, void* block, std::size_t size) {
  if (block == nullptr) return call.add(Field::Status, size != 0 ? kNothingGiven : 0);
  noteReused(block, size);
  const bool ordinary = fellBack(libgomp, block, size);
  addBlock(block, {size, ordinary});
  call.add(Field::Pointer, block);
  call.add(Field::Flags, wire::kAskedManaged | (ordinary ? wire::kFellBack : 0) |
                             (!ordinary && isHsaLoaded() ? wire::kHsaLoaded : 0));
}

void* unmanaged(void* block, std::size_t size) {
  noteReused(block, size);
  return block;
}

/// The allocator is the last of the arguments.
template <Api A, typename... Sizes>
void* allocate(Origin origin, std::size_t size, Allocator allocator, Sizes... sizes) {
  const auto [function, libgomp] = findHidden(wire::infoOf(A).name, origin.returnAddress);
  const auto real = reinterpret_cast<void* (*)(Sizes..., Allocator)>(function);
  if (!libgomp || !isManaged(*libgomp, allocator))
    return unmanaged(real(sizes..., allocator), size);
  RecordedCall call;
  call.add(Field::Size, size);
  addDefaultDevice(call, *libgomp);
  call.begin(A, origin);
  void* block = real(sizes..., allocator);
  addResult(call, *libgomp, block, size);
  return block;
}

template <Api A>
void deallocate(Origin origin, void* block, Allocator allocator) {
  const auto [function, libgomp] = findHidden(wire::infoOf(A).name, origin.returnAddress);
  RecordedCall call;
  const std::optional<Block> taken = libgomp ? takeBlock(block) : std::nullopt;
  if (taken) noteFreed(block, *taken);
  if (libgomp && (taken || wasFreed(block))) {
    call.add(Field::SourcePointer, block);
    addDefaultDevice(call, *libgomp);
    call.begin(A, origin);
  }
  reinterpret_cast<void (*)(void*, Allocator)>(function)(block, allocator);
}

void* reallocate(Origin origin, void* block, std::size_t size, Allocator allocator,
                 Allocator freeAllocator) {
  const auto [function, libgomp] = findHidden("omp_realloc", origin.returnAddress);
  const auto real = reinterpret_cast<void* (*)(void*, std::size_t, Allocator, Allocator)>(function);
  if (!libgomp) return real(block, size, allocator, freeAllocator);
  const std::optional<Block> old = takeBlock(block);
  // With no allocator, a block stays with the one that really gave it.
  const bool managed =
      allocator == 0 && block != nullptr ? old && !old->fellBack : isManaged(*libgomp, allocator);
  const bool isStale = !old && wasFreed(block);
  if (!old && !managed && !isStale)
    return unmanaged(real(block, size, allocator, freeAllocator), size);
  RecordedCall call;
  if (old || isStale) call.add(Field::SourcePointer, block);
  call.add(Field::Size, size);
  addDefaultDevice(call, *libgomp);
  call.begin(Api::omp_realloc, origin);
  void* moved = real(block, size, allocator, freeAllocator);
  if (old && moved == nullptr && size != 0)
    addBlock(block, *old);
  else if (old)
    noteFreed(block, *old);
  noteReused(moved, size);
  if (managed || moved == nullptr) addResult(call, *libgomp, moved, size);
  return moved;
}

/// `Space` and `Count` are values in C, and pointers to them in Fortran.
template <typename Space, typename Count>
Allocator makeAllocator(const char* name, Origin origin, std::uintptr_t chosen, Space space,
                        Count count, const void* traits) {
  const auto [function, libgomp] = findHidden(name, origin.returnAddress);
  RecordedCall call;
  if (libgomp && chosen == kManagedSpace) call.begin(Api::omp_init_allocator, origin);
  const Allocator made =
      reinterpret_cast<Allocator (*)(Space, Count, const void*)>(function)(space, count, traits);
  if (libgomp) noteAllocator(made, chosen);
  return made;
}

}  // namespace

BUFSCOPE_WRAPS(void*, omp_alloc, "OMP_5.0.1", std::size_t size, Allocator allocator) {
  return allocate<Api::omp_alloc>(BUFSCOPE_ORIGIN(), size, allocator, size);
}

BUFSCOPE_WRAPS(void*, omp_aligned_alloc, "OMP_5.0.2", std::size_t alignment, std::size_t size,
               Allocator allocator) {
  return allocate<Api::omp_aligned_alloc>(BUFSCOPE_ORIGIN(), size, allocator, alignment, size);
}

BUFSCOPE_WRAPS(void*, omp_calloc, "OMP_5.0.2", std::size_t count, std::size_t size,
               Allocator allocator) {
  return allocate<Api::omp_calloc>(BUFSCOPE_ORIGIN(), count * size, allocator, count, size);
}

BUFSCOPE_WRAPS(void*, omp_aligned_calloc, "OMP_5.0.2", std::size_t alignment, std::size_t count,
               std::size_t size, Allocator allocator) {
  return allocate<Api::omp_aligned_calloc>(BUFSCOPE_ORIGIN(), count * size, allocator, alignment,
                                           count, size);
}

BUFSCOPE_WRAPS(void*, GOMP_alloc, "GOMP_5.0.1", std::size_t alignment, std::size_t size,
               Allocator allocator) {
  return allocate<Api::GOMP_alloc>(BUFSCOPE_ORIGIN(), size, allocator, alignment, size);
}

BUFSCOPE_WRAPS(void*, omp_realloc, "OMP_5.0.2", void* block, std::size_t size, Allocator allocator,
               Allocator freeAllocator) {
  return reallocate(BUFSCOPE_ORIGIN(), block, size, allocator, freeAllocator);
}

BUFSCOPE_WRAPS(void, omp_free, "OMP_5.0.1", void* block, Allocator allocator) {
  deallocate<Api::omp_free>(BUFSCOPE_ORIGIN(), block, allocator);
}

BUFSCOPE_WRAPS(void, GOMP_free, "GOMP_5.0.1", void* block, Allocator allocator) {
  deallocate<Api::GOMP_free>(BUFSCOPE_ORIGIN(), block, allocator);
}

BUFSCOPE_WRAPS(Allocator, omp_init_allocator, "OMP_5.0.1", std::uintptr_t space, int count,
               const void* traits) {
  return makeAllocator("omp_init_allocator", BUFSCOPE_ORIGIN(), space, space, count, traits);
}

BUFSCOPE_WRAPS(Allocator, omp_init_allocator_, "OMP_5.0.1", const std::uintptr_t* space,
               const void* count, const void* traits) {
  return makeAllocator("omp_init_allocator_", BUFSCOPE_ORIGIN(), *space, space, count, traits);
}

BUFSCOPE_WRAPS(Allocator, omp_init_allocator_8_, "OMP_5.0.1", const std::uintptr_t* space,
               const void* count, const void* traits) {
  return makeAllocator("omp_init_allocator_8_", BUFSCOPE_ORIGIN(), *space, space, count, traits);
}

BUFSCOPE_WRAPS(void, omp_destroy_allocator, "OMP_5.0.1", Allocator allocator) {
  forgetAllocator(allocator);
  void* function = findHidden("omp_destroy_allocator", __builtin_return_address(0)).function;
  reinterpret_cast<void (*)(Allocator)>(function)(allocator);
}

}  // namespace bufscope::openmp
