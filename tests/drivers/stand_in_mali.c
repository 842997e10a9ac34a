// A stand-in for Arm's Mali library. The loader's driver (PoCL) does the work. It calls itself
// "ARM Platform", imports memory, and asks /dev/mali0 for cache maintenance at each map and unmap.
// stand_in_board.c, in the same library, plays the kernel's part.
//
// Link a program with `stand_in_mali OpenCL::OpenCL`, in that order, or put libstand_in_mali.so in
// LD_PRELOAD. These variables make it act out other drivers:
//   STAND_IN_KERNEL_MS=300               each clCreateKernel takes that long, as on an i.MX8
//   STAND_IN_KERNEL_MS=blur=300,sum=100  only those kernels do
//   STAND_IN_BLOCKS=1                    reads and maps made with CL_FALSE block, as on an i.MX8
//   STAND_IN_SILENT=1                    it makes no cache requests
//   STAND_IN_QCOM=1                      it takes Qualcomm's descriptor for a host pointer
//   STAND_IN_VIVANTE=1                   it has Vivante's name, and its flags in bits 28 and 29
//   STAND_IN_PROFILING=none              it refuses a queue with profiling, as Rusticl may on V3D
//   STAND_IN_PROFILING=waits             it waits after each profiled launch, as on Panfrost
//   STAND_IN_DRIVER_VERSION=TEXT         its CL_DRIVER_VERSION
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tests/drivers/all_opencl.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define INFO size_t room, void *value, size_t *sizeOut
#define WAITS cl_uint waitCount, const cl_event *waits, cl_event *event

enum { kRoom = 256, kClean = 1, kInvalidate = 2, kExternalDmaBuf = 0x2067, kDeviceList = 0x2051 };

typedef struct {
  uint64_t handle, address, size;
  uint8_t type;
} MemorySync;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct {
  void* pointer;
  size_t size;
} writeMaps[kRoom];

static cl_int answerText(const char* text, INFO) {
  const size_t size = strlen(text) + 1;
  if (value && room < size) return CL_INVALID_VALUE;
  if (value) memcpy(value, text, size);
  if (sizeOut) *sizeOut = size;
  return CL_SUCCESS;
}

static cl_mem refuse(cl_int why, cl_int* status) {
  if (status) *status = why;
  return NULL;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* list, cl_uint* count) {
  return REAL(clGetPlatformIDs)(room, list, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, INFO) {
  const char* own = getenv("STAND_IN_VIVANTE") ? "Vivante OpenCL Platform" : "ARM Platform";
  if (name == CL_PLATFORM_NAME) return answerText(own, room, value, sizeOut);
  return REAL(clGetPlatformInfo)(platform, name, room, value, sizeOut);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, INFO) {
  const char* version = getenv("STAND_IN_DRIVER_VERSION");
  if (name == CL_DRIVER_VERSION && version) return answerText(version, room, value, sizeOut);
  if (name == CL_DEVICE_NAME) return answerText("Mali-G610 stand-in", room, value, sizeOut);
  if (name == CL_DEVICE_EXTENSIONS)
    return answerText(
        "cl_khr_icd cl_arm_import_memory cl_arm_import_memory_host cl_arm_import_memory_dma_buf "
        "cl_khr_external_memory cl_khr_external_memory_dma_buf",
        room, value, sizeOut);
  if (name == CL_DEVICE_PAGE_SIZE_QCOM && getenv("STAND_IN_QCOM") && room == sizeof(size_t)) {
    *(size_t*)value = (size_t)getpagesize();
    if (sizeOut) *sizeOut = room;
    return CL_SUCCESS;
  }
  return REAL(clGetDeviceInfo)(device, name, room, value, sizeOut);
}

// The agent asks about a device through the library that made the context.
cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* status) {
  return REAL(clCreateContext)(properties, count, devices, notify, data, status);
}

static long millisecondsFor(const char* kernel) {
  const char* list = getenv("STAND_IN_KERNEL_MS");
  if (!list || !kernel) return 0;
  if (!strchr(list, '=')) return atol(list);
  const size_t length = strlen(kernel);
  for (const char* entry = list; entry; entry = strchr(entry, ',')) {
    if (*entry == ',') ++entry;
    if (strncmp(entry, kernel, length) == 0 && entry[length] == '=')
      return atol(entry + length + 1);
  }
  return 0;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  const long delay = millisecondsFor(name);
  if (delay > 0) nanosleep(&(struct timespec){delay / 1000, delay % 1000 * 1000000}, NULL);
  return REAL(clCreateKernel)(program, name, status);
}

static bool profilingIs(const char* behaviour) {
  const char* chosen = getenv("STAND_IN_PROFILING");
  return chosen && strcmp(chosen, behaviour) == 0;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* status) {
  if (!profilingIs("none") || !(properties & CL_QUEUE_PROFILING_ENABLE))
    return REAL(clCreateCommandQueue)(context, device, properties, status);
  if (status) *status = CL_INVALID_QUEUE_PROPERTIES;
  return NULL;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              WAITS) {
  const cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global,
                                                     local, waitCount, waits, event);
  if (status != CL_SUCCESS || !profilingIs("waits")) return status;
  cl_command_queue_properties properties = 0;
  REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  if (properties & CL_QUEUE_PROFILING_ENABLE) {
    REAL(clFinish)(queue);
    usleep(2000);
  }
  return status;
}

static cl_bool blocks(cl_bool asked) { return asked || getenv("STAND_IN_BLOCKS"); }

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t size, void* host, WAITS) {
  return REAL(clEnqueueReadBuffer)(queue, memory, blocks(blocking), offset, size, host, waitCount,
                                   waits, event);
}

static int gpu = -1;
static void openGpu(void) { gpu = open("/dev/mali0", O_RDWR | O_CLOEXEC); }

static void syncCache(void* pointer, size_t size, uint8_t type) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (getenv("STAND_IN_SILENT")) return;
  pthread_once(&once, openGpu);
  ioctl(gpu, _IOW(0x80, 15, MemorySync),
        &(MemorySync){(uintptr_t)pointer, (uintptr_t)pointer, size, type});
}

/// Replaces the entry for `old`, and gives the size that it had.
static size_t swapWriteMap(void* old, void* pointer, size_t size) {
  size_t had = 0;
  pthread_mutex_lock(&mutex);
  for (int i = 0; i < kRoom; ++i) {
    if (writeMaps[i].pointer != old) continue;
    had = writeMaps[i].size;
    writeMaps[i].pointer = pointer;
    writeMaps[i].size = size;
    break;
  }
  pthread_mutex_unlock(&mutex);
  return had;
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, WAITS, cl_int* status) {
  void* pointer = REAL(clEnqueueMapBuffer)(queue, memory, blocks(blocking), flags, offset, size,
                                           waitCount, waits, event, status);
  if (!pointer) return NULL;
  if (!(flags & CL_MAP_WRITE_INVALIDATE_REGION)) syncCache(pointer, size, kInvalidate);
  if (flags != CL_MAP_READ) swapWriteMap(NULL, pointer, size);
  return pointer;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void* pointer, WAITS) {
  const size_t written = swapWriteMap(pointer, NULL, 0);
  if (written) syncCache(pointer, written, kClean);
  return REAL(clEnqueueUnmapMemObject)(queue, memory, pointer, waitCount, waits, event);
}

typedef struct {
  void* start;
  size_t size;
} DeviceView;

static void dropDeviceView(cl_mem memory, void* data) {
  (void)memory;
  DeviceView* view = data;
  munmap(view->start, view->size);
  free(view);
}

/// PoCL's kernels work on the very bytes of a host pointer, so a mapping is as good as an import.
static cl_mem importDmaBuf(cl_context context, cl_mem_flags flags, int fd, size_t size,
                           cl_int* status) {
  struct stat file;
  if (fstat(fd, &file) != 0) return refuse(CL_INVALID_VALUE, status);
  if (size == SIZE_MAX) size = (size_t)file.st_size;
  if (size > (size_t)file.st_size) return refuse(CL_INVALID_BUFFER_SIZE, status);
  void* start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (start == MAP_FAILED) return refuse(CL_INVALID_VALUE, status);
  DeviceView* view = malloc(sizeof *view);
  *view = (DeviceView){start, size};
  cl_mem memory = REAL(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, size, start, status);
  if (memory)
    REAL(clSetMemObjectDestructorCallback)(memory, dropDeviceView, view);
  else
    dropDeviceView(NULL, view);
  return memory;
}

cl_mem clImportMemoryARM(cl_context context, cl_mem_flags flags,
                         const cl_import_properties_arm* properties, void* memory, size_t size,
                         cl_int* status) {
  if (!memory) return refuse(CL_INVALID_VALUE, status);
  for (; properties && properties[0]; properties += 2)
    if (properties[0] == CL_IMPORT_TYPE_ARM && properties[1] == CL_IMPORT_TYPE_DMA_BUF_ARM)
      return importDmaBuf(context, flags, *(int*)memory, size, status);
  return REAL(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, size, memory, status);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  const cl_mem_properties* key = properties;
  if (key && *key == kDeviceList)
    while (*key++) continue;
  if (!key || *key != kExternalDmaBuf)
    return REAL(clCreateBufferWithProperties)(context, properties, flags, size, host, status);
  cl_mem memory = importDmaBuf(context, flags, (int)key[1], size, status);
  if (memory) close((int)key[1]);  // A successful import takes the descriptor.
  return memory;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* status) {
  if (getenv("STAND_IN_VIVANTE")) {
    enum { kUncached = 1 << 28, kPhysical = 1 << 29 };
    if (flags & kPhysical) return REAL(clCreateBuffer)(context, 0, size, NULL, status);
    flags &= ~(cl_mem_flags)kUncached;
  }
  if (!(flags & CL_MEM_EXT_HOST_PTR_QCOM) || !getenv("STAND_IN_QCOM"))
    return REAL(clCreateBuffer)(context, flags, size, host, status);
  return importDmaBuf(context, flags & ~(cl_mem_flags)CL_MEM_EXT_HOST_PTR_QCOM,
                      ((cl_mem_ion_host_ptr*)host)->ion_filedesc, size, status);
}

static cl_int handOver(cl_command_queue queue, cl_uint count, const cl_mem* list, WAITS) {
  if (count > 0 && !list) return CL_INVALID_VALUE;
  return REAL(clEnqueueMarkerWithWaitList)(queue, waitCount, waits, event);
}

// Not the exported name, which a preloaded library may have taken.
static __typeof__(clImportMemoryARM) importMemory __attribute__((alias("clImportMemoryARM")));

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  if (name && strcmp(name, "clImportMemoryARM") == 0) return importMemory;
  if (name && (strcmp(name, "clEnqueueAcquireExternalMemObjectsKHR") == 0 ||
               strcmp(name, "clEnqueueReleaseExternalMemObjectsKHR") == 0))
    return handOver;
  return REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
}
