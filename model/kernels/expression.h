#pragma once

#include <cstdint>

// Expressions over a launch's scalar arguments and a work-item's ids. They say when a kernel makes
// an access, and where. The numbers are part of the session format.
namespace bufscope {

enum class Op : std::uint8_t {
  Unknown = 0,   ///< Such as a value from memory. So is any that this version does not know.
  Constant = 1,  ///< `a`.
  Argument = 2,  ///< The bytes of argument `a`, from offset `b`.
  WorkItem = 3,  ///< The WorkItemValue `a`, in dimension `b`.

  // From here on `a`, `b` and `c` are earlier nodes.
  FirstIteration = 10,  ///< A loop's variable, which begins as `a`.
  Select = 11,
  Truncate = 12,  ///< Or extend with zeros.
  SignExtend = 13,
  FloatExtend = 14,

  Add = 20,
  Subtract = 21,
  Multiply = 22,
  Divide = 23,
  SignedDivide = 24,
  Remainder = 25,
  SignedRemainder = 26,
  ShiftLeft = 27,
  ShiftRight = 28,
  SignedShiftRight = 29,
  And = 30,
  Or = 31,
  Xor = 32,

  Equal = 40,
  Less = 41,
  SignedLess = 42,
  FloatEqual = 43,
  FloatLess = 44,
};

enum class WorkItemValue : std::uint8_t {
  GlobalId = 0,
  LocalId = 1,
  GroupId = 2,
  GlobalSize = 3,
  LocalSize = 4,
  Groups = 5,
  GlobalOffset = 6,
  Dimensions = 7,
};

/// An index into a kernel's nodes. The first three are always these.
using NodeId = std::uint32_t;
inline constexpr NodeId kFalse = 0;
inline constexpr NodeId kTrue = 1;
inline constexpr NodeId kPerhaps = 2;

struct Node {
  bool hasOperands() const { return op >= Op::FirstIteration; }
  auto operator<=>(const Node&) const = default;  // NOLINT(modernize-use-nullptr)

  Op op{};
  std::uint8_t bits = 1;
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  std::uint64_t c = 0;
};

}  // namespace bufscope
