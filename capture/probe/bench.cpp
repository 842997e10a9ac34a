#include "capture/probe/bench.h"

#include <sys/mman.h>

#include <algorithm>
#include <stdexcept>

#include "capture/probe/driver_words.h"

namespace bufscope::probe {
namespace {

// One work item for each mark, which it reads if the seed is 0 and else writes. Each kernel does
// both, since compiling them is most of the probe's time. `rounds` is there to take time.
constexpr const char* kSource = R"(
kernel void mark_buffer(global uchar* seen, uint seed, uint last, uint rounds, global uchar* data) {
  uint mark = get_global_id(0) % 16, at = mark * last / 15, noise = get_global_id(0);
  for (uint i = 0; i < rounds; ++i) noise = noise * noise + (noise >> 7) + i;
  if (rounds != 0) at = noise % (last + 1);
  for (uint i = 0; i < 4; ++i)
    if (seed == 0) seen[4 * mark + i] = data[at + i];
    else data[at + i] = (uchar)(seed + 3 * (4 * mark + i));
}
#ifdef WITH_IMAGES
constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
kernel void mark_image(global uchar4* seen, uint seed, read_only image2d_t source,
                       write_only image2d_t target, int last_x, int last_y) {
  int mark = get_global_id(0);
  int2 at = (int2)(mark * last_x / 15, mark * last_y / 15);
  uint first = seed + 12 * mark;
  if (seed == 0) {
    uint4 pixel = read_imageui(source, exact, at);
    seen[mark] = (uchar4)((uchar)pixel.x, (uchar)pixel.y, (uchar)pixel.z, (uchar)pixel.w);
  } else {
    write_imageui(target, at, (uint4)(first, first + 3, first + 6, first + 9) & 255u);
  }
}
#endif
)";
static_assert(kMarkCount == 16 && kMarkBytes == 4 && kMarkBytes == kPixelBytes);

constexpr cl_image_format kFormat{CL_RGBA, CL_UNSIGNED_INT8};
constexpr cl_uint kDataArgument = 4;
/// Groups of one are the quickest to compile for a CPU.
constexpr std::size_t kGroup = 1;
/// CL_CONTEXT_SHOW_DIAGNOSTICS_INTEL, and all its levels.
constexpr cl_context_properties kShowDiagnostics = 0x4106;
constexpr cl_context_properties kAllDiagnostics = 0xff;

template <typename... Values>
void setArguments(const Driver& driver, cl_kernel kernel, Values... values) {
  cl_uint index = 0;
  (check(driver.clSetKernelArg(kernel, index++, sizeof values, &values)), ...);
}

std::size_t spread(std::size_t mark, std::size_t last) { return mark * last / (kMarkCount - 1); }

/// Addresses are never given out twice: a driver may let go of an array some time after the
/// release, and may remember what it has pinned.
char* freshArray(const MemoryConfig& config) {
  void* pages = mmap(nullptr, config.bytes + config.alignment, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) posix::throwErrno("cannot allocate an array");
  return static_cast<char*>(pages) + config.alignment % 4096;
}

}  // namespace

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

Bench::Bench(const Driver& found) : driver(found) {
  const bool hints = driver.hasExtension("cl_intel_driver_diagnostics");
  const std::array<cl_context_properties, 5> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(driver.platform),
      hints ? kShowDiagnostics : 0, kAllDiagnostics, 0};
  context = make(driver.clCreateContext, properties.data(), 1, &driver.device,
                 hints ? DriverWords::notify : nullptr, nullptr);
  queue = make(driver.clCreateCommandQueue, context, driver.device, 0);
  seen = make(driver.clCreateBuffer, context, CL_MEM_READ_WRITE, sizeof(Marks), nullptr);

  cl_bool hasImages = CL_FALSE;
  driver.clGetDeviceInfo(driver.device, CL_DEVICE_IMAGE_SUPPORT, sizeof hasImages, &hasImages,
                         nullptr);
  const auto build = [this](const char* options) {
    const char* source = kSource;
    cl_program program = make(driver.clCreateProgramWithSource, context, 1, &source, nullptr);
    const cl_int status =
        driver.clBuildProgram(program, 1, &driver.device, options, nullptr, nullptr);
    return status == CL_SUCCESS ? program : nullptr;
  };
  cl_program program = hasImages != CL_FALSE ? build("-DWITH_IMAGES") : nullptr;
  if (program != nullptr) {
    imageKernel = driver.clCreateKernel(program, "mark_image", nullptr);
    spareImage =
        driver.clCreateImage2D(context, CL_MEM_READ_WRITE, &kFormat, 16, 16, 0, nullptr, nullptr);
  } else {
    program = build("");
  }
  if (program == nullptr) check(CL_BUILD_PROGRAM_FAILURE);
  bufferKernel = make(driver.clCreateKernel, program, "mark_buffer");
  svmKernel = make(driver.clCreateKernel, program, "mark_buffer");

  // The loader has the functions whether or not the driver does, so the device is asked.
  if (driver.clSVMAlloc == nullptr ||
      driver.clGetDeviceInfo(driver.device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm,
                             nullptr) != CL_SUCCESS)
    svm = 0;
  for (const char* extension : {"cl_arm_import_memory_host", "cl_arm_import_memory"})
    if (void* function = driver.extensionFunction(extension, "clImportMemoryARM"))
      importMemory = reinterpret_cast<decltype(importMemory)>(function);
}

bool Bench::offers(const MemoryConfig& config) const {
  if (config.isImport()) return importMemory != nullptr;
  if (config.allocator == wire::Allocator::FineSvm)
    return (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
  if (config.isSvm()) return (svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) != 0;
  return !config.isImage() || (imageKernel != nullptr && spareImage != nullptr);
}

cl_event Bench::keepBusy(cl_mem scratch, std::uint64_t effort) const {
  // llvmpipe cuts a longer loop short, so more work items take over.
  const std::uint64_t rounds = std::min<std::uint64_t>(effort, 1 << 15);
  const auto items = static_cast<std::size_t>(kMarkCount * (effort / rounds));
  setArguments(driver, bufferKernel, seen, cl_uint{0}, static_cast<cl_uint>(kMarkBytes),
               static_cast<cl_uint>(rounds), scratch);
  cl_event event = nullptr;
  check(driver.clEnqueueNDRangeKernel(queue, bufferKernel, 1, nullptr, &items, &kGroup, 0, nullptr,
                                      &event));
  return event;
}

Subject::Subject(const Bench& bench, const MemoryConfig& config)
    : bench_(bench), driver_(bench.driver), config_(config) {
  if (config.isSvm()) {
    const cl_svm_mem_flags grain =
        config.allocator == wire::Allocator::FineSvm ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
    svm_ = static_cast<char*>(
        driver_.clSVMAlloc(bench.context, CL_MEM_READ_WRITE | grain, config.bytes, 0));
    if (svm_ == nullptr) check(CL_OUT_OF_RESOURCES);
    return;
  }
  if (config.isImport()) {
    array_ = freshArray(config);
    // An import may need the pages to be there.
    std::fill_n(array_, config.bytes, 0);
    memory_ =
        make(bench.importMemory, bench.context, CL_MEM_READ_WRITE, nullptr, array_, config.bytes);
    return;
  }
  if ((config.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0)
    array_ = freshArray(config);
  const cl_mem_flags flags = config.flags | CL_MEM_READ_WRITE;
  memory_ = config.isImage()
                ? make(driver_.clCreateImage2D, bench.context, flags, &kFormat, config.width,
                       config.height(), 0, array_)
                : make(driver_.clCreateBuffer, bench.context, flags, config.bytes, array_);
}

Subject::~Subject() {
  if (memory_ != nullptr) driver_.clReleaseMemObject(memory_);
  driver_.clFinish(bench_.queue);
  if (svm_ != nullptr) driver_.clSVMFree(bench_.context, svm_);
  if (array_ == nullptr) return;
  // Gives back the memory, and keeps the addresses.
  const std::size_t lead = config_.alignment % 4096;
  madvise(array_ - lead, lead + config_.bytes, MADV_DONTNEED);
}

Mapping Subject::map(cl_map_flags flags) {
  Mapping mapping;
  if (!config_.isImage()) {
    mapping.begin = mapTail(flags, 0);
    for (std::size_t i = 0; i < kMarkCount; ++i)
      mapping.places[i] = mapping.begin + spread(i, config_.bytes - kMarkBytes);
  } else {
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> region{config_.width, config_.height(), 1};
    std::size_t rowPitch = 0;
    std::size_t slicePitch = 0;
    mapping.begin = static_cast<char*>(make(driver_.clEnqueueMapImage, bench_.queue, memory_,
                                            CL_TRUE, flags, origin.data(), region.data(), &rowPitch,
                                            &slicePitch, 0, nullptr, nullptr));
    for (std::size_t i = 0; i < kMarkCount; ++i)
      mapping.places[i] = mapping.begin + spread(i, region[1] - 1) * rowPitch +
                          spread(i, region[0] - 1) * kPixelBytes;
  }
  mapping.end = mapping.places.back() + kMarkBytes;
  return mapping;
}

char* Subject::mapTail(cl_map_flags flags, std::size_t offset) {
  if (config_.isImport()) return array_ + offset;
  if (config_.isSvm()) {
    check(driver_.clEnqueueSVMMap(bench_.queue, CL_TRUE, flags, svm_ + offset,
                                  config_.bytes - offset, 0, nullptr, nullptr));
    return svm_ + offset;
  }
  return static_cast<char*>(make(driver_.clEnqueueMapBuffer, bench_.queue, memory_, CL_TRUE, flags,
                                 offset, config_.bytes - offset, 0, nullptr, nullptr));
}

void Subject::unmap(void* pointer) {
  if (config_.isSvm())
    check(driver_.clEnqueueSVMUnmap(bench_.queue, pointer, 0, nullptr, nullptr));
  else if (!config_.isImport())
    check(driver_.clEnqueueUnmapMemObject(bench_.queue, memory_, pointer, 0, nullptr, nullptr));
  check(driver_.clFinish(bench_.queue));
}

Marks Subject::launch(cl_uint seed) {
  cl_kernel kernel = config_.isImage() ? bench_.imageKernel
                     : config_.isSvm() ? bench_.svmKernel
                                       : bench_.bufferKernel;
  if (config_.isImage()) {
    setArguments(driver_, kernel, bench_.seen, seed, seed == 0 ? memory_ : bench_.spareImage,
                 seed == 0 ? bench_.spareImage : memory_, static_cast<cl_int>(config_.width - 1),
                 static_cast<cl_int>(config_.height() - 1));
  } else {
    setArguments(driver_, kernel, bench_.seen, seed,
                 static_cast<cl_uint>(config_.bytes - kMarkBytes), cl_uint{0});
    check(config_.isSvm()
              ? driver_.clSetKernelArgSVMPointer(kernel, kDataArgument, svm_)
              : driver_.clSetKernelArg(kernel, kDataArgument, sizeof(cl_mem), &memory_));
  }
  check(driver_.clEnqueueNDRangeKernel(bench_.queue, kernel, 1, nullptr, &kMarkCount, &kGroup, 0,
                                       nullptr, nullptr));
  // After a write too, since Rusticl 22.3's clFinish can return early.
  Marks marks{};
  check(driver_.clEnqueueReadBuffer(bench_.queue, bench_.seen, CL_TRUE, 0, marks.size(),
                                    marks.data(), 0, nullptr, nullptr));
  check(driver_.clFinish(bench_.queue));
  return marks;
}

}  // namespace bufscope::probe
