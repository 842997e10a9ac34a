// The unwinder finds a function's tables by _dl_find_object, which came with 2.35.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

__attribute__((weak, visibility("default"))) int realFind(
    void* address, struct dl_find_object* found) __asm__("__real__dl_find_object");
int find(void* address, struct dl_find_object* found) __asm__("__wrap__dl_find_object");

struct Search {
  uintptr_t address;
  void* tables;
};

static int visit(struct dl_phdr_info* module, size_t size, void* data) {
  (void)size;
  struct Search* search = data;
  bool holds = false;
  search->tables = NULL;
  for (size_t i = 0; i < module->dlpi_phnum; ++i) {
    const ElfW(Phdr)* segment = &module->dlpi_phdr[i];
    const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
    holds |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
    if (segment->p_type == PT_GNU_EH_FRAME) search->tables = (void*)start;
  }
  return holds;
}

/// Gives only the field that the unwinder reads.
int find(void* address, struct dl_find_object* found) {
  // Where glibc has it, it takes no lock.
  if (realFind != NULL) return realFind(address, found);
  struct Search search = {(uintptr_t)address, NULL};
  if (dl_iterate_phdr(visit, &search) == 0) return -1;
  *found = (struct dl_find_object){.dlfo_eh_frame = search.tables};
  return 0;
}
