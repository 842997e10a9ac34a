#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "capture/wire/programs.h"
#include "model/kernels/expression.h"

// What a kernel's code shows of its parameters. Sessions keep this, and not the code, so the
// numbers and the encoding are part of their format.
namespace bufscope {

enum class ParameterKind : std::uint8_t {
  Unknown = 0,
  Value = 1,
  Global = 2,
  Constant = 3,
  Local = 4,
  Image = 5,
  Pipe = 6,
  Opaque = 7,  ///< A sampler or a queue.
};

constexpr bool isMemory(ParameterKind kind) {
  return kind == ParameterKind::Global || kind == ParameterKind::Constant ||
         kind == ParameterKind::Image || kind == ParameterKind::Pipe;
}

enum class NumberKind : std::uint8_t { Unsigned = 0, Signed = 1, Float = 2 };

/// A number in a value, or a vector or an array of them.
struct Member {
  bool operator==(const Member&) const = default;

  std::string name;  ///< "pose.x", or empty if the value is no struct.
  NumberKind kind{};
  std::uint32_t bytes = 0;  ///< Of one number.
  std::uint32_t count = 1;
  std::uint32_t offset = 0;
};

struct ValueLayout {
  bool operator==(const ValueLayout&) const = default;

  std::uint32_t size = 0;       ///< 0 if unknown.
  std::vector<Member> members;  ///< Empty if unknown.
};

struct ParameterFacts {
  bool isMemory() const { return bufscope::isMemory(kind); }

  std::string name;
  std::string type;  ///< "float*", as clGetKernelArgInfo gives it.
  ParameterKind kind{};
  bool isRestrict = false;
  ValueLayout layout;  ///< Of the value, or of what a pointer points to.

  /// All that the kernel does with it is known. Only then does the rest hold.
  bool decided = false;
  // The conditions on which a work-item ...
  NodeId loads = kFalse;
  NodeId usesLoaded = kFalse;  ///< ... does something with a value that it has loaded,
  NodeId usesOld = kFalse;     ///< ... with one that no store of this kernel can have come before,
  NodeId stores = kFalse;
  // The offset of one such access.
  NodeId loadsAt = kPerhaps;
  NodeId storesAt = kPerhaps;
  /// By NumberKind, the condition on which it reads or writes an image's pixels as such.
  std::array<NodeId, 3> imageCalls{};
};

struct KernelFacts {
  /// Each condition of each parameter, for those who renumber nodes.
  static auto conditionsOf(auto& parameter) {
    return std::array{&parameter.loads,         &parameter.usesLoaded,    &parameter.usesOld,
                      &parameter.stores,        &parameter.imageCalls[0], &parameter.imageCalls[1],
                      &parameter.imageCalls[2], &parameter.loadsAt,       &parameter.storesAt};
  }

  std::string name;
  std::vector<ParameterFacts> parameters;
  std::vector<Node> nodes{{Op::Constant, 1, 0}, {Op::Constant, 1, 1}, {Op::Unknown}};
  bool followsPointers = false;  ///< It takes pointers from memory, which may lead anywhere.
};

inline constexpr std::size_t kMaxNodes = 1024;
/// The highest id of a KernelFacts record.
inline constexpr std::size_t kMostKernelFacts = 1 << 14;

std::string encode(const ValueLayout& layout);
/// Unknown if it is damaged.
ValueLayout decodeLayout(std::string_view bytes);

std::string encode(const KernelFacts& facts);
/// Empty if it is damaged.
std::optional<KernelFacts> decodeKernelFacts(std::string_view bytes);

/// What was learnt of one build.
struct ProgramFacts {
  std::optional<wire::UnknownCode> failure;
  std::vector<KernelFacts> kernels;
};

std::string encode(const ProgramFacts& facts);
std::optional<ProgramFacts> decodeProgramFacts(std::string_view bytes);

}  // namespace bufscope
