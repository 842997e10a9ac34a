#include "model/rules/phrases.h"

#include <fmt/format.h>

#include <array>

#include "model/track/object_table.h"

namespace bufscope {

std::string named(const Memory& memory) {
  return memory.info.hasOwnName ? fmt::format("'{}'", memory.info.name) : "the " + memory.info.name;
}

std::string named(const Object& object) {
  if (object.type == ObjectType::Memory) return named(static_cast<const Memory&>(object));
  if (object.type == ObjectType::Queue) return queueText(static_cast<const Queue&>(object).info);
  if (object.type == ObjectType::Kernel) {
    if (const auto& signature = static_cast<const Kernel&>(object).signature)
      return fmt::format("the kernel '{}'", signature->name);
  }
  return fmt::format("the {}", nameOf(object.type));
}

std::string named(const Command& command) {
  return command.kernel ? fmt::format("kernel '{}'", command.name()) : std::string(command.name());
}

std::string_view verbOf(const Command& command, const Use& use) {
  if (use.writes()) return use.access == Access::Write ? "writes" : "may write";
  if (use.code) return use.code->loads == Likelihood::Certain ? "reads" : "may read";
  return command.isKernels(use) ? "uses" : "reads";
}

std::string rangeText(const Memory& memory, const Region& region) {
  if (memory.image || region.rows > 1 || region.slices > 1)
    return region.bytes() >= memory.info.bytes ? "all" : "a rectangle";
  if (region == memory.whole()) return "all";
  return fmt::format("bytes {} to {}", region.offset - memory.origin,
                     region.end() - memory.origin - 1);
}

std::string parameterText(const Command& command, const Use& use) {
  if (use.parameter == Use::kNoParameter) return "an argument";
  if (command.kernel && use.parameter < command.kernel->parameters.size() &&
      !command.kernel->parameters[use.parameter].name.empty())
    return fmt::format("parameter '{}'", command.kernel->parameters[use.parameter].name);
  return fmt::format("argument {}", use.parameter);
}

std::string unknownCodeText(const Command& command, const Use& use) {
  return fmt::format(" What {} does with {} is unknown.", named(command),
                     parameterText(command, use));
}

std::string_view releaseFunctionOf(ObjectType type) {
  constexpr std::array<std::string_view, kObjectTypes> kFunctions{
      "clReleaseContext", "clReleaseCommandQueue",    "clReleaseMemObject",
      "clReleaseProgram", "clReleaseKernel",          "clReleaseEvent",
      "clReleaseSampler", "clReleaseCommandBufferKHR"};
  return kFunctions.at(number(type));
}

const Memory* asAllocation(const Object& object) {
  if (object.type != ObjectType::Memory) return nullptr;
  const auto& memory = static_cast<const Memory&>(object);
  return memory.isAllocation() ? &memory : nullptr;
}

std::string_view releaseFunctionOf(const Object& object) {
  const Memory* memory = asAllocation(object);
  if (memory == nullptr) return releaseFunctionOf(object.type);
  if (memory->info.kind == BufferKind::Managed) return "omp_free";
  return memory->info.kind == BufferKind::Usm ? "clMemBlockingFreeINTEL" : "clSVMFree";
}

std::string_view unmapFunctionOf(const Memory& memory) {
  return memory.isAllocation() ? "clEnqueueSVMUnmap" : "clEnqueueUnmapMemObject";
}

std::string capitalised(std::string text) {
  const bool isFunction = text.starts_with("cl") || text.starts_with("omp_");
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z' && !isFunction) text[0] += 'A' - 'a';
  return text;
}

}  // namespace bufscope
