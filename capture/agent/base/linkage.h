#pragma once

#include <cstddef>
#include <cstdint>

#include "capture/agent/base/linking.h"

// What the small libraries beside the agent ask of it.

/// Takes and gives dispatch tables as clInitLayer does. False if no route is left.
BUFSCOPE_EXPORT bool bufscope_init_layer(std::uint32_t entries, void* const* target,
                                         std::uint32_t* ownEntries, void* const** own);
/// Loads the library that the drop-in stands in front of.
BUFSCOPE_EXPORT void bufscope_init_drop_in();

/// The heap library defines it, and frees are heard of only if that is preloaded. It makes a range
/// into the block that holds its first byte and ends within it, or into none. False if it does not
/// know the allocator's blocks.
BUFSCOPE_EXPORT bool bufscope_heap_block(std::uintptr_t* begin, std::uintptr_t* end);

// For free, realloc and munmap. Each is asked only if the one before said yes.
BUFSCOPE_EXPORT bool bufscope_watches_memory();
/// Whether anything that is watched lies there. It takes the guards off it.
BUFSCOPE_EXPORT bool bufscope_memory_may_go(const void* start, std::size_t size, bool wholeBlock);
/// `how` is a wire::HowFreed. The last two say where the program called from.
BUFSCOPE_EXPORT void bufscope_memory_goes(const void* start, std::size_t size, int how,
                                          const void* returnAddress, const void* stackPointer);
#define BUFSCOPE_GOES(start, size, how)                                                 \
  bufscope_memory_goes(start, size, static_cast<int>(how), __builtin_return_address(0), \
                       __builtin_dwarf_cfa())

// For the OpenMP and HSA libraries. All keep errno.
namespace bufscope::wire {
struct Record;
}
/// Records the beginning of the call `inputs.code`. False if it is not to be recorded at all.
BUFSCOPE_EXPORT bool bufscope_begin_call(const bufscope::wire::Record& inputs,
                                         const void* returnAddress, const void* stackPointer);
BUFSCOPE_EXPORT void bufscope_end_call(const bufscope::wire::Record& outputs);
/// Some code of the program can call libgomp unrecorded.
BUFSCOPE_EXPORT void bufscope_openmp_bypassed();
/// Changes when a library has been unloaded.
BUFSCOPE_EXPORT std::uint32_t bufscope_module_generation();

// For the device library. All keep errno.
/// Gives the time, or 0 if the request is of no interest. Requests count by their low 32 bits.
BUFSCOPE_EXPORT std::uint64_t bufscope_before_ioctl(int fd, unsigned request, const void* argument);
BUFSCOPE_EXPORT void bufscope_after_ioctl(int fd, unsigned request, const void* argument,
                                          int result, std::uint64_t began,
                                          const void* returnAddress, const void* stackPointer);
/// For a shared mapping of a descriptor.
BUFSCOPE_EXPORT void bufscope_after_map(const void* start, std::size_t size, int protection, int fd,
                                        std::uint64_t offset);
BUFSCOPE_EXPORT void bufscope_before_unmap(const void* start, std::size_t size);
BUFSCOPE_EXPORT void bufscope_before_close(int fd);
// Another process may get descriptors.
struct msghdr;
BUFSCOPE_EXPORT void bufscope_before_send(const msghdr* message);
BUFSCOPE_EXPORT void bufscope_before_child(bool byExec);
