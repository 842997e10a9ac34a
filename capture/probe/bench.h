#pragma once

#include "capture/probe/driver.h"
#include "capture/probe/host_memory.h"
#include "capture/probe/plan.h"

// The device's side of an experiment. Each step has finished when it returns, and throws
// std::runtime_error if the driver refuses it.
namespace bufscope::probe {

void check(cl_int status);

/// For the functions that return an object and take a place for the status last.
template <typename Function, typename... Arguments>
auto make(Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto made = function(arguments..., &status);
  check(made == nullptr && status == CL_SUCCESS ? CL_OUT_OF_RESOURCES : status);
  return made;
}

/// A context with the probe's kernels. It lasts as long as the process.
struct Bench {
  explicit Bench(const Driver& found);

  bool offers(const MemoryConfig& config) const;
  /// Enqueues a kernel that does nothing of use, for a time that grows with `effort`. This step
  /// alone does not wait. `scratch` is a buffer of at least two marks.
  cl_event keepBusy(cl_mem scratch, std::uint64_t effort) const;

  Driver driver;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  cl_kernel bufferKernel = nullptr;
  /// The same again. NVIDIA takes no buffer for an argument that has once been shared memory.
  cl_kernel svmKernel = nullptr;
  cl_mem seen = nullptr;  ///< Where kernels leave the marks that they read.
  // Null on a device without images.
  cl_kernel imageKernel = nullptr;
  cl_mem spareImage = nullptr;  ///< For the argument that a launch does not use.
  cl_device_svm_capabilities svm = 0;
  /// clImportMemoryARM, or null.
  cl_mem(CL_API_CALL* importMemory)(cl_context, cl_mem_flags, const std::intptr_t*, void*,
                                    std::size_t, cl_int*) = nullptr;
};

struct Mapping {
  char* begin = nullptr;
  char* end = nullptr;
  Places places{};
};

/// A configuration, made on a bench.
class Subject {
 public:
  Subject(const Bench& bench, const MemoryConfig& config);
  Subject(const Subject&) = delete;
  ~Subject();

  /// Under CL_MEM_USE_HOST_PTR, or of an import.
  const char* array() const { return array_; }

  /// An import needs no map and may refuse one, so there these only give its array.
  Mapping map(cl_map_flags flags);
  /// Maps the end of a buffer, from `offset` on.
  char* mapTail(cl_map_flags flags, std::size_t offset);
  void unmap(void* pointer);

  /// `seed` is not 0.
  void kernelWrites(std::uint8_t seed) { launch(seed); }
  Marks kernelReads() { return launch(0); }

 private:
  Marks launch(cl_uint seed);

  const Bench& bench_;
  const Driver& driver_;
  MemoryConfig config_;
  char* array_ = nullptr;
  char* svm_ = nullptr;
  cl_mem memory_ = nullptr;  ///< Null for SVM.
};

}  // namespace bufscope::probe
