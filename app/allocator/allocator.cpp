// Linking mimalloc replaces malloc and new. Its own new aborts when memory runs out.
#include <mimalloc.h>

#include <new>

void* operator new(std::size_t bytes) {
  void* block = mi_malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }

void operator delete(void* block) noexcept { mi_free(block); }
void operator delete[](void* block) noexcept { mi_free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { mi_free(block); }
void operator delete[](void* block, std::size_t /*bytes*/) noexcept { mi_free(block); }
