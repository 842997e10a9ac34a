#include "model/data/wording.h"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace bufscope {

std::string_view nameOf(Severity severity) {
  constexpr std::array kNames{"note", "warning", "error"};
  return kNames.at(number(severity));
}

std::string_view nameOf(Evidence evidence) {
  constexpr std::array kNames{"inferred", "observed", "measured"};
  return kNames.at(number(evidence));
}

std::string_view nameOf(BufferKind kind) {
  constexpr std::array kNames{"buffer", "sub-buffer", "image", "pipe",
                              "import", "svm",        "usm",   "managed"};
  return kNames.at(number(kind));
}

std::string bytesText(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array kUnits{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1023.5; ++unit) amount /= 1024;
  std::string digits = fmt::format("{:.{}f}", amount, amount < 100 ? 1 : 0);
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  return digits + " " + kUnits.at(unit);
}

std::string durationText(Time nanoseconds) {
  const auto amount = static_cast<double>(nanoseconds);
  const double size = amount < 0 ? -amount : amount;
  if (size < 1e3) return fmt::format("{} ns", nanoseconds);
  if (size < 999.95e3) return fmt::format("{:.1f} µs", amount / 1e3);
  if (size < 999.95e6) return fmt::format("{:.1f} ms", amount / 1e6);
  return fmt::format("{:.2f} s", amount / 1e9);
}

std::string_view nameOf(Verdict verdict) {
  return verdict == Verdict::Yes ? "yes" : verdict == Verdict::No ? "no" : "unknown";
}

std::string copiesText(const ZeroCopy& copies) {
  const char* about = copies.isEstimated ? "about " : "";
  return fmt::format("{}{}{}", about, bytesText(copies.copiedBytes),
                     copies.copyTime > 0 ? " in " + durationText(copies.copyTime) : "");
}

std::string countText(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", countText(count), noun, count == 1 ? "" : plural);
}

std::string inLowerCase(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string listText(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::string statusText(std::int64_t status) {
  // clang-format off
  constexpr std::array kOutcomes{
      "SUCCESS", "DEVICE_NOT_FOUND", "DEVICE_NOT_AVAILABLE", "COMPILER_NOT_AVAILABLE",
      "MEM_OBJECT_ALLOCATION_FAILURE", "OUT_OF_RESOURCES", "OUT_OF_HOST_MEMORY",
      "PROFILING_INFO_NOT_AVAILABLE", "MEM_COPY_OVERLAP", "IMAGE_FORMAT_MISMATCH",
      "IMAGE_FORMAT_NOT_SUPPORTED", "BUILD_PROGRAM_FAILURE", "MAP_FAILURE",
      "MISALIGNED_SUB_BUFFER_OFFSET", "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
      "COMPILE_PROGRAM_FAILURE", "LINKER_NOT_AVAILABLE", "LINK_PROGRAM_FAILURE",
      "DEVICE_PARTITION_FAILED", "KERNEL_ARG_INFO_NOT_AVAILABLE"};
  constexpr std::array kInvalid{
      "VALUE", "DEVICE_TYPE", "PLATFORM", "DEVICE", "CONTEXT", "QUEUE_PROPERTIES", "COMMAND_QUEUE",
      "HOST_PTR", "MEM_OBJECT", "IMAGE_FORMAT_DESCRIPTOR", "IMAGE_SIZE", "SAMPLER", "BINARY",
      "BUILD_OPTIONS", "PROGRAM", "PROGRAM_EXECUTABLE", "KERNEL_NAME", "KERNEL_DEFINITION",
      "KERNEL", "ARG_INDEX", "ARG_VALUE", "ARG_SIZE", "KERNEL_ARGS", "WORK_DIMENSION",
      "WORK_GROUP_SIZE", "WORK_ITEM_SIZE", "GLOBAL_OFFSET", "EVENT_WAIT_LIST", "EVENT", "OPERATION",
      "GL_OBJECT", "BUFFER_SIZE", "MIP_LEVEL", "GLOBAL_WORK_SIZE", "PROPERTY", "IMAGE_DESCRIPTOR",
      "COMPILER_OPTIONS", "LINKER_OPTIONS", "DEVICE_PARTITION_COUNT", "PIPE_SIZE", "DEVICE_QUEUE",
      "SPEC_ID"};
  // clang-format on
  constexpr std::int64_t kFirstInvalid = -30;
  if (status <= 0 && status > -std::ssize(kOutcomes))
    return fmt::format("CL_{}", kOutcomes.at(-status));
  if (status <= kFirstInvalid && status > kFirstInvalid - std::ssize(kInvalid))
    return fmt::format("CL_INVALID_{}", kInvalid.at(kFirstInvalid - status));
  if (status == -1001) return "CL_PLATFORM_NOT_FOUND_KHR";
  return fmt::format("error {}", status);
}

std::string signalText(int signal) {
  // Linux numbers these alike on x86 and ARM.
  constexpr std::array kNames{"HUP",  "INT",  "QUIT", "ILL",  "TRAP", "ABRT", "BUS", "FPE",
                              "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM"};
  if (signal < 1 || signal > std::ssize(kNames)) return fmt::format("signal {}", signal);
  return fmt::format("SIG{}", kNames.at(signal - 1));
}

std::string_view nameOf(Grain grain) {
  constexpr std::array kNames{"",       "coarse-grained", "fine-grained", "host",
                              "shared", "device",         "fallback"};
  return kNames.at(number(grain));
}

std::string kindText(const BufferInfo& buffer) {
  if (buffer.grain == Grain::Fallback) return "fallback memory";
  if (buffer.kind < BufferKind::Svm) return std::string(nameOf(buffer.kind));
  const char* family = buffer.kind == BufferKind::Svm   ? "SVM"
                       : buffer.kind == BufferKind::Usm ? "USM"
                                                        : "managed memory";
  return buffer.grain == Grain::None ? family : fmt::format("{} {}", nameOf(buffer.grain), family);
}

bool hasTellingName(const QueueInfo& queue) {
  return !queue.name.empty() && queue.name != "queue" && queue.name != "queue_";
}

std::string queueText(const QueueInfo& queue) {
  return fmt::format("queue {}{}", number(queue.id),
                     hasTellingName(queue) ? " (" + queue.name + ")" : "");
}

std::vector<std::string> flagNames(std::uint64_t flags) {
  // Bit 6 and those past 12 mean different things to different vendors.
  constexpr std::array<std::string_view, 13> kNames{"READ_WRITE",
                                                    "WRITE_ONLY",
                                                    "READ_ONLY",
                                                    "USE_HOST_PTR",
                                                    "ALLOC_HOST_PTR",
                                                    "COPY_HOST_PTR",
                                                    "",
                                                    "HOST_WRITE_ONLY",
                                                    "HOST_READ_ONLY",
                                                    "HOST_NO_ACCESS",
                                                    "SVM_FINE_GRAIN_BUFFER",
                                                    "SVM_ATOMICS",
                                                    "KERNEL_READ_AND_WRITE"};
  std::vector<std::string> names;
  for (std::size_t bit = 0; bit < 64; ++bit) {
    if ((flags >> bit & 1) == 0) continue;
    const bool known = bit < kNames.size() && !kNames.at(bit).empty();
    names.push_back(known ? std::string(kNames.at(bit)) : fmt::format("BIT_{}", bit));
  }
  return names;
}

std::string_view baseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string placeText(const Frame& frame) {
  if (!frame.file.empty()) return fmt::format("{}:{}", baseName(frame.file), frame.line);
  if (frame.module.empty()) return fmt::format("{:#x}", frame.offset);
  return fmt::format("{}+{:#x}", baseName(frame.module), frame.offset);
}

}  // namespace bufscope
