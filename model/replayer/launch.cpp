#include <fcntl.h>
#include <fmt/format.h>

#include "capture/posix/files.h"
#include "capture/wire/memory_flags.h"
#include "model/replayer/device.h"

namespace bufscope::replayer {
namespace {

using Sizes = std::array<std::size_t, 3>;

Sizes sizesOf(const std::array<std::uint64_t, 3>& values) {
  Sizes sizes{};
  std::ranges::copy(values, sizes.begin());
  return sizes;
}

class Launch {
 public:
  Launch(Device& device, const ReplayJob& job)
      : device_(device), job_(job), allocations_(job.allocations.size()) {}

  /// The latest first: NVIDIA's driver crashes if all go in the order of their creation.
  ~Launch() {
    while (!held_.empty()) held_.pop_back();
  }

  void run() {
    cl_kernel kernel = hold(BUFSCOPE_CL(clCreateKernel)(device_.programOf(job_.units),
                                                        job_.launch.kernel.c_str(), &status_),
                            BUFSCOPE_CL(clReleaseKernel), "creating the kernel");
    for (std::size_t index = 0; index < job_.places.size(); ++index)
      memories_.push_back(createMemory(index));
    for (cl_uint index = 0; index < job_.launch.arguments.size(); ++index)
      check(setArgument(kernel, index), fmt::format("setting argument {}", index));
    const wire::WorkSizes& sizes = job_.launch.sizes;
    const Sizes offset = sizesOf(sizes.offset);
    const Sizes group = sizesOf(sizes.group);
    check(BUFSCOPE_CL(clEnqueueNDRangeKernel)(
              device_.queue(), kernel, sizes.dimensions,
              offset != Sizes() ? offset.data() : nullptr, sizesOf(sizes.global).data(),
              group != Sizes() ? group.data() : nullptr, 0, nullptr, nullptr),
          "the launch");
    check(BUFSCOPE_CL(clFinish)(device_.queue()), "the launch");
    for (std::size_t index = 0; index < memories_.size(); ++index)
      if (!job_.launch.memories[index].isDeclaredInput) writeResult(index);
  }

 private:
  template <typename Handle, typename Release>
  Handle hold(Handle handle, Release release, const char* doing) {
    check(status_, doing);
    held_.emplace_back(handle, release);
    return handle;
  }
  cl_mem hold(cl_mem memory) {
    return hold(memory, BUFSCOPE_CL(clReleaseMemObject), "creating a buffer or an image");
  }
  /// A cl_mem, or SVM.
  void* allocationAt(std::uint32_t index, cl_mem_flags flags = 0) {
    void*& made = allocations_[index];
    if (made != nullptr) return made;
    std::string bytes = readFile(ReplayJob::inputFile(index));
    cl_context context = device_.context();
    if (!job_.allocations[index].isSvm)
      return made = hold(BUFSCOPE_CL(clCreateBuffer)(context, flags | CL_MEM_COPY_HOST_PTR,
                                                     bytes.size(), bytes.data(), &status_));
    made = BUFSCOPE_CL(clSVMAlloc)(context, CL_MEM_READ_WRITE, bytes.size(), 0);
    if (made == nullptr) throw std::runtime_error("it needs SVM, which this device does not give");
    held_.emplace_back(made, [context, release = BUFSCOPE_CL(clSVMFree)](void* pointer) {
      release(context, pointer);
    });
    check(BUFSCOPE_CL(clEnqueueSVMMemcpy)(device_.queue(), CL_TRUE, made, bytes.data(),
                                          bytes.size(), 0, nullptr, nullptr),
          "filling SVM");
    return made;
  }

  cl_mem createImage(const wire::KeptMemory& memory, std::uint32_t allocation, cl_mem_flags flags) {
    const ImageShape shape = imageShapeOf(memory);
    const cl_image_format format{memory.format.order, memory.format.type};
    cl_image_desc description{};
    description.image_type = memory.imageType;
    description.image_width = shape.width;
    description.image_height = shape.height;
    description.image_depth = shape.depth;
    description.image_array_size = shape.layers;
    std::string bytes;
    if (shape.isOverBuffer)
      description.buffer = static_cast<cl_mem>(allocationAt(allocation));
    else
      bytes = readFile(ReplayJob::inputFile(allocation));
    return hold(BUFSCOPE_CL(clCreateImage)(
        device_.context(), flags | (bytes.empty() ? 0 : CL_MEM_COPY_HOST_PTR), &format,
        &description, bytes.empty() ? nullptr : bytes.data(), &status_));
  }

  void* createMemory(std::size_t index) {
    const wire::KeptMemory& memory = job_.launch.memories[index];
    const auto [allocation, offset] = job_.places[index];
    const cl_mem_flags flags = memory.flags & wire::kKernelAccess;
    if (job_.isSvm(index)) return static_cast<char*>(allocationAt(allocation)) + offset;
    if (memory.isImage()) return createImage(memory, allocation, flags);
    if (job_.isAlone(index)) return allocationAt(allocation, flags);
    if (job_.isWhole(index)) return allocationAt(allocation);
    const cl_buffer_region region{static_cast<std::size_t>(offset),
                                  static_cast<std::size_t>(memory.size)};
    return hold(BUFSCOPE_CL(clCreateSubBuffer)(static_cast<cl_mem>(allocationAt(allocation)), flags,
                                               CL_BUFFER_CREATE_TYPE_REGION, &region, &status_));
  }

  cl_int setArgument(cl_kernel kernel, cl_uint index) {
    using enum wire::KeptArgument::Kind;
    const wire::KeptArgument& argument = job_.launch.arguments[index];
    const auto set = BUFSCOPE_CL(clSetKernelArg);
    if (argument.kind == Memory && job_.isSvm(argument.memory))
      return BUFSCOPE_CL(clSetKernelArgSVMPointer)(
          kernel, index, static_cast<char*>(memories_[argument.memory]) + argument.offset);
    if (argument.kind == Memory)
      return set(kernel, index, sizeof(cl_mem),
                 static_cast<const void*>(&memories_[argument.memory]));
    if (argument.kind != Sampler)
      return set(kernel, index, argument.size,
                 argument.kind == Value ? argument.bytes.data() : nullptr);
    const auto [isNormalized, addressing, filter] = argument.sampler;
    cl_sampler sampler = hold(
        BUFSCOPE_CL(clCreateSampler)(device_.context(), isNormalized, addressing, filter, &status_),
        BUFSCOPE_CL(clReleaseSampler), "creating a sampler");
    return set(kernel, index, sizeof(cl_sampler), static_cast<const void*>(&sampler));
  }

  void writeResult(std::size_t index) const {
    const wire::KeptMemory& memory = job_.launch.memories[index];
    auto* handle = static_cast<cl_mem>(memories_[index]);
    cl_command_queue queue = device_.queue();
    std::string bytes(memory.size, '\0');
    check(job_.isSvm(index) ? BUFSCOPE_CL(clEnqueueSVMMemcpy)(queue, CL_TRUE, bytes.data(), handle,
                                                              bytes.size(), 0, nullptr, nullptr)
          : memory.isImage()
              ? BUFSCOPE_CL(clEnqueueReadImage)(queue, handle, CL_TRUE, Sizes().data(),
                                                sizesOf(memory.extent).data(), 0, 0, bytes.data(),
                                                0, nullptr, nullptr)
              : BUFSCOPE_CL(clEnqueueReadBuffer)(queue, handle, CL_TRUE, 0, bytes.size(),
                                                 bytes.data(), 0, nullptr, nullptr),
          "reading its results");
    const posix::Descriptor file(
        open(ReplayJob::resultFile(index).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    if (!posix::writeAll(file.get(), bytes)) posix::throwErrno("its results could not be written");
  }

  Device& device_;
  const ReplayJob& job_;
  cl_int status_ = CL_SUCCESS;
  std::vector<std::shared_ptr<void>> held_;
  std::vector<void*> allocations_;
  std::vector<void*> memories_;
};

}  // namespace

void runLaunch(Device& device, const ReplayJob& job) { Launch(device, job).run(); }

}  // namespace bufscope::replayer
