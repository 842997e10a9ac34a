#include "model/simulator/arguments.h"

#include <fcntl.h>

#include "capture/posix/files.h"

namespace bufscope::simulator {
namespace {

std::uint32_t samplerBits(const std::array<std::uint32_t, 3>& sampler) {
  const auto [isNormalized, addressing, filter] = sampler;
  const std::uint32_t mode = addressing == CL_ADDRESS_CLAMP_TO_EDGE ? CLK_ADDRESS_CLAMP_TO_EDGE
                             : addressing == CL_ADDRESS_CLAMP       ? CLK_ADDRESS_CLAMP
                             : addressing == CL_ADDRESS_REPEAT      ? CLK_ADDRESS_REPEAT
                             : addressing == CL_ADDRESS_NONE        ? CLK_ADDRESS_NONE
                                                                    : CLK_ADDRESS_MIRRORED_REPEAT;
  return mode | (isNormalized != 0 ? CLK_NORMALIZED_COORDS_TRUE : 0) |
         (filter == CL_FILTER_LINEAR ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST);
}

oclgrind::Image imageAt(std::size_t address, const wire::KeptMemory& memory) {
  const ImageShape shape = imageShapeOf(memory);
  oclgrind::Image image{address, {memory.format.order, memory.format.type}, {}};
  image.desc.image_type = memory.imageType;
  image.desc.image_width = shape.width;
  image.desc.image_height = std::max<std::size_t>(shape.height, 1);
  image.desc.image_depth = std::max<std::size_t>(shape.depth, 1);
  image.desc.image_array_size = std::max<std::size_t>(shape.layers, 1);
  return image;
}

template <typename T>
std::string bytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

Arguments::Arguments(oclgrind::Context& context, const ReplayJob& job, oclgrind::Kernel& kernel)
    : job_(job), allocations_(job.allocations.size()) {
  for (std::size_t index = 0; index < allocations_.size(); ++index) {
    const posix::Descriptor file(open(ReplayJob::inputFile(index).c_str(), O_RDONLY | O_CLOEXEC));
    std::string& bytes = allocations_[index];
    bytes.resize(job.allocations[index].size);
    if (posix::readUpTo(file.get(), bytes.data(), bytes.size()) != bytes.size())
      throw std::runtime_error("its buffers' contents could not be read");
  }
  oclgrind::Memory* global = context.getGlobalMemory();
  for (std::size_t index = 0; index < job.places.size(); ++index) {
    const auto [allocation, offset] = job.places[index];
    const std::size_t address = global->createHostBuffer(
        job.launch.memories[index].size, &allocations_[allocation][offset], CL_MEM_USE_HOST_PTR);
    addresses_.push_back(address);
    held_.emplace_back(nullptr, [global, address](void*) { global->deallocateBuffer(address); });
  }
  if (kernel.getNumArguments() != job.launch.arguments.size())
    throw std::runtime_error("the driver and Clang find different arguments in its source");
  for (unsigned index = 0; index < kernel.getNumArguments(); ++index) set(kernel, index);
}

void Arguments::set(oclgrind::Kernel& kernel, unsigned index) {
  using enum wire::KeptArgument::Kind;
  const wire::KeptArgument& argument = job_.launch.arguments[index];
  const unsigned space = kernel.getArgumentAddressQualifier(index);
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
    return kernel.setArgument(index, {static_cast<unsigned>(argument.size), 1, nullptr});

  const llvm::StringRef type = kernel.getArgumentTypeName(index);
  const bool isImage = argument.kind == Memory && job_.launch.memories[argument.memory].isImage();
  const bool takesImage = kernel.getArgumentAccessQualifier(index) != CL_KERNEL_ARG_ACCESS_NONE;
  std::string bytes = argument.bytes;
  if (argument.kind == Sampler)
    bytes = bytesOf(std::uint64_t{samplerBits(argument.sampler)});
  else if (isImage)
    bytes = bytesOf(reinterpret_cast<std::uintptr_t>(&images_.emplace_back(
        imageAt(addresses_[argument.memory], job_.launch.memories[argument.memory]))));
  else if (argument.kind == Memory)
    bytes = bytesOf(addresses_[argument.memory] + argument.offset);
  else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
    bytes = bytesOf(std::size_t{0});
  if (bytes.size() != kernel.getArgumentSize(index) || isImage != takesImage ||
      (argument.kind == Sampler) != (type == "sampler_t") ||
      (argument.kind == Memory && space == CL_KERNEL_ARG_ADDRESS_PRIVATE))
    throw std::runtime_error("argument " + std::to_string(index) + " does not fit its parameter");
  kernel.setArgument(index, {static_cast<unsigned>(bytes.size()), 1,
                             reinterpret_cast<unsigned char*>(bytes.data())});
}

}  // namespace bufscope::simulator
