// A stand-in for a vendor's library that does not alias. The loader's driver does the work, and
// STAND_IN_MAPS says what becomes of buffers:
//   heap    each map is a block from malloc, freed at the unmap
//   pool    each map is a block from a pool that all buffers share
//   pinned  each buffer keeps one block for its maps
//   ranges  each buffer keeps a block for each offset that is mapped, as on NVIDIA
//   views   each map is a new view of the buffer's very pages, which goes at the unmap
//   hints   as pinned, and it has Intel's diagnostics, with Rusticl's complaint on stderr
//   crash-at-start, hang-at-start   as soon as it is loaded
//   crash, hang   at the first CL_MEM_ALLOC_HOST_PTR; a hang first makes the file STAND_IN_HUNG
// In all of them, an array is shadowed unless its address and size are multiples of 64.
// For one thread only.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/drivers/all_opencl.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define WAITS cl_uint waitCount, const cl_event *waits, cl_event *event

enum { kRoom = 64 };

typedef struct {
  cl_mem memory;
  size_t size;
  char* array;
  char* block;
  char* tailBlock;  // The probe maps at one other offset.
  char* pages;
  size_t mappedOffset, mappedSize;
  bool mappedToWrite;
} Copied;

static Copied copied[kRoom];
static struct {
  char* block;
  size_t size;
} pool[kRoom];

static void (*notifyOfHints)(const char*, const void*, size_t, void*);

static bool acts(const char* mode) {
  const char* chosen = getenv("STAND_IN_MAPS");
  return chosen && strcmp(chosen, mode) == 0;
}

__attribute__((constructor)) static void start(void) {
  if (acts("crash-at-start")) raise(SIGKILL);
  while (acts("hang-at-start")) pause();
}

static void hint(const char* call, cl_mem memory, bool copies) {
  char text[200];
  snprintf(text, sizeof text, "Performance hint: %s call on a buffer %p %s", call, (void*)memory,
           copies ? "will require driver to make a copy" : "will not require any data copy");
  if (notifyOfHints) notifyOfHints(text, NULL, 0, NULL);
  if (acts("hints")) fputs("Unknown RUSTICL_DEBUG flag found: perfspam\n", stderr);
}

static Copied* find(cl_mem memory) {
  for (int i = 0; i < kRoom; ++i)
    if (copied[i].memory == memory) return &copied[i];
  return NULL;
}

static char* takeBlock(size_t size) {
  for (int i = 0; i < kRoom; ++i) {
    if (pool[i].size != size) continue;
    pool[i].size = 0;
    return pool[i].block;
  }
  return malloc(size);
}

static void giveBack(Copied* buffer) {
  char* block = buffer->block;
  buffer->block = NULL;
  for (int i = 0; block && acts("pool") && i < kRoom; ++i) {
    if (pool[i].size != 0) continue;
    pool[i].block = block;
    pool[i].size = buffer->size;
    return;
  }
  free(block);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* list, cl_uint* count) {
  return REAL(clGetPlatformIDs)(room, list, count);
}

static cl_int answerText(const char* text, size_t room, void* value, size_t* sizeOut) {
  const size_t size = strlen(text) + 1;
  if (value && room < size) return CL_INVALID_VALUE;
  if (value) memcpy(value, text, size);
  if (sizeOut) *sizeOut = size;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* sizeOut) {
  if (name == CL_PLATFORM_NAME) return answerText("Copying stand-in", room, value, sizeOut);
  return REAL(clGetPlatformInfo)(platform, name, room, value, sizeOut);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                       size_t* sizeOut) {
  if (name == CL_DEVICE_EXTENSIONS && acts("hints"))
    return answerText("cl_khr_icd cl_intel_driver_diagnostics", room, value, sizeOut);
  return REAL(clGetDeviceInfo)(device, name, room, value, sizeOut);
}

// The agent asks about a device through the library that made the context.
cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  if (acts("hints") && properties && properties[0] &&
      properties[2] == CL_CONTEXT_SHOW_DIAGNOSTICS_INTEL) {
    notifyOfHints = notify;
    properties = NULL;
  }
  return REAL(clCreateContext)(properties, count, devices, notify, data, status);
}

static void misbehave(void) {
  puts("noise from the stand-in");
  fflush(stdout);
  fputs("noise from the stand-in\n", stderr);
  signal(SIGSEGV, SIG_DFL);  // LLVM has a handler, which would return.
  if (acts("crash")) raise(SIGSEGV);
  FILE* sign = getenv("STAND_IN_HUNG") ? fopen(getenv("STAND_IN_HUNG"), "w") : NULL;
  if (sign) {
    fprintf(sign, "%d", getpid());
    fclose(sign);
  }
  for (;;) pause();
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  if ((flags & CL_MEM_ALLOC_HOST_PTR) && (acts("crash") || acts("hang"))) misbehave();
  const bool uses = flags & CL_MEM_USE_HOST_PTR;
  if (uses && ((uintptr_t)host | size) % 64 == 0)
    return REAL(clCreateBuffer)(context, flags, size, host, status);
  if (uses) flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  Copied* entry = find(NULL);
  if (!entry) abort();
  if (acts("views") && !host) {
    char* pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cl_mem memory = REAL(clCreateBuffer)(context, CL_MEM_USE_HOST_PTR, size, pages, status);
    *entry = (Copied){.memory = memory, .size = size, .pages = pages};
    return memory;
  }
  *entry =
      (Copied){REAL(clCreateBuffer)(context, flags, size, host, status), size, uses ? host : NULL};
  return entry->memory;
}

cl_int clReleaseMemObject(cl_mem memory) {
  Copied* buffer = find(memory);
  if (buffer) {
    giveBack(buffer);
    free(buffer->tailBlock);
    if (buffer->pages) munmap(buffer->pages, buffer->size);
    buffer->memory = NULL;
  }
  return REAL(clReleaseMemObject)(memory);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, WAITS, cl_int* status) {
  Copied* buffer = find(memory);
  hint("clEnqueueMapBuffer", memory, buffer != NULL);
  if (!buffer)
    return REAL(clEnqueueMapBuffer)(queue, memory, blocking, flags, offset, size, waitCount, waits,
                                    event, status);
  if (buffer->pages) {
    REAL(clFinish)(queue);
    if (status) *status = CL_SUCCESS;
    buffer->mappedOffset = offset;
    return (char*)mremap(buffer->pages, 0, buffer->size, MREMAP_MAYMOVE) + offset;
  }
  if (!buffer->array && !buffer->block) buffer->block = takeBlock(buffer->size);
  buffer->mappedOffset = offset;
  buffer->mappedSize = size;
  buffer->mappedToWrite = flags != CL_MAP_READ;
  char* pointer = (buffer->array ? buffer->array : buffer->block) + offset;
  if (acts("ranges") && !buffer->array && offset != 0) {
    if (!buffer->tailBlock) buffer->tailBlock = malloc(buffer->size);
    pointer = buffer->tailBlock;
  }
  const cl_int result = REAL(clEnqueueReadBuffer)(queue, memory, CL_TRUE, offset, size, pointer,
                                                  waitCount, waits, event);
  if (status) *status = result;
  return pointer;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* pointer, WAITS) {
  Copied* buffer = find(memory);
  if (!buffer)
    return REAL(clEnqueueUnmapMemObject)(queue, memory, pointer, waitCount, waits, event);
  const cl_int result =
      buffer->mappedToWrite
          ? REAL(clEnqueueWriteBuffer)(queue, memory, CL_TRUE, buffer->mappedOffset,
                                       buffer->mappedSize, pointer, waitCount, waits, event)
          : REAL(clEnqueueMarkerWithWaitList)(queue, waitCount, waits, event);
  if (buffer->pages) munmap((char*)pointer - buffer->mappedOffset, buffer->size);
  if (!acts("pinned") && !acts("ranges") && !acts("hints")) giveBack(buffer);
  return result;
}
