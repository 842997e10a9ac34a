#include "model/kernels/launch.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace bufscope {
namespace {

__extension__ using Wide = __int128;

constexpr std::uint64_t maskOf(unsigned bits) { return ~std::uint64_t{0} >> (64 - bits); }

/// The values that a node may have, without sign.
struct Bounds {
  static Bounds any(unsigned bits) { return {0, maskOf(bits)}; }
  static Bounds of(std::uint64_t value) { return {value, value}; }
  /// Any, unless both ends wrap around alike.
  static Bounds wrapped(Wide low, Wide high, unsigned bits) {
    if (low >> bits != high >> bits) return any(bits);
    return {static_cast<std::uint64_t>(low) & maskOf(bits),
            static_cast<std::uint64_t>(high) & maskOf(bits)};
  }
  static Bounds truth(bool surely, bool surelyNot) {
    return {surely ? 1U : 0U, surelyNot ? 0U : 1U};
  }

  bool isExact() const { return low == high; }
  std::pair<Wide, Wide> withSign(unsigned bits) const {
    const Wide half = Wide{1} << (bits - 1);
    if (high < half) return {low, high};
    if (low >= half) return {low - 2 * half, high - 2 * half};
    return {-half, half - 1};
  }

  std::uint64_t low = 0;
  std::uint64_t high = 0;
};

std::optional<double> floatOf(Bounds value, unsigned bits) {
  if (!value.isExact() || (bits != 32 && bits != 64)) return std::nullopt;
  return bits == 64 ? std::bit_cast<double>(value.low)
                    : std::bit_cast<float>(static_cast<std::uint32_t>(value.low));
}

Bounds compare(Op op, Bounds a, Bounds b, unsigned bits) {
  if (op == Op::Equal)
    return Bounds::truth(a.isExact() && b.isExact() && a.low == b.low,
                         a.high < b.low || b.high < a.low);
  if (op == Op::Less) return Bounds::truth(a.high < b.low, a.low >= b.high);
  if (op == Op::SignedLess) {
    const auto [aLow, aHigh] = a.withSign(bits);
    const auto [bLow, bHigh] = b.withSign(bits);
    return Bounds::truth(aHigh < bLow, aLow >= bHigh);
  }
  const auto x = floatOf(a, bits);
  const auto y = floatOf(b, bits);
  if (!x || !y) return Bounds::any(1);
  return Bounds::of((op == Op::FloatEqual ? *x == *y : *x < *y) ? 1 : 0);
}

Bounds divide(Op op, Bounds a, Bounds b, unsigned bits) {
  const bool hasSign = op == Op::SignedDivide || op == Op::SignedRemainder;
  const auto [low, high] = hasSign ? a.withSign(bits) : std::pair<Wide, Wide>(a.low, a.high);
  const Wide divisor = hasSign ? b.withSign(bits).first : b.low;
  if (!b.isExact() || divisor <= 0) return Bounds::any(bits);
  if (op == Op::Divide || op == Op::SignedDivide)
    return Bounds::wrapped(low / divisor, high / divisor, bits);
  if (low == high) return Bounds::wrapped(low % divisor, low % divisor, bits);
  return low >= 0 ? Bounds::wrapped(0, divisor - 1, bits) : Bounds::any(bits);
}

Bounds multiply(Bounds a, Bounds b, unsigned bits) {
  if (a.isExact() && b.isExact()) return Bounds::of(a.low * b.low & maskOf(bits));
  std::uint64_t high = 0;
  if (__builtin_mul_overflow(a.high, b.high, &high)) return Bounds::any(bits);
  return Bounds::wrapped(Wide{a.low} * b.low, high, bits);
}

Bounds shift(Op op, Bounds a, Bounds b, unsigned bits) {
  if (!b.isExact() || b.low >= bits) return Bounds::any(bits);
  if (op == Op::ShiftLeft) return multiply(a, Bounds::of(std::uint64_t{1} << b.low), bits);
  if (op == Op::ShiftRight) return {a.low >> b.low, a.high >> b.low};
  const auto [low, high] = a.withSign(bits);
  return Bounds::wrapped(low >> b.low, high >> b.low, bits);
}

Bounds combineBits(Op op, Bounds a, Bounds b, unsigned bits) {
  if (a.isExact() && b.isExact())
    return Bounds::of(op == Op::And ? a.low & b.low : op == Op::Or ? a.low | b.low : a.low ^ b.low);
  if (op == Op::And) return {0, std::min(a.high, b.high)};
  return {op == Op::Or ? std::max(a.low, b.low) : 0, maskOf(bits)};
}

/// Evaluates a kernel's nodes for one work-item in its loops' first iterations, or for all at once.
class Evaluation {
 public:
  Evaluation(const KernelFacts& kernel, const WorkSizes& sizes,
             std::span<const ArgumentValue> arguments)
      : kernel_(kernel), sizes_(sizes), arguments_(arguments), values_(kernel.nodes.size()) {}

  /// `halves` says how far along each dimension the work-item lies, and `steps` how many further.
  void run(std::optional<unsigned> halves, std::array<std::uint64_t, 3> steps = {}) {
    halves_ = halves;
    steps_ = steps;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const Node& node = kernel_.nodes[i];
      const Bounds value = node.hasOperands() ? operation(node) : leaf(node);
      values_[i] = Bounds::wrapped(value.low, value.high, node.bits);
    }
  }

  Bounds operator[](NodeId node) const { return values_[node]; }

 private:
  Bounds argument(const Node& node) const {
    const std::size_t size = (node.bits + 7U) / 8;
    if (node.a >= arguments_.size() || node.a >= kernel_.parameters.size())
      return Bounds::any(node.bits);
    const ArgumentValue& given = arguments_[node.a];
    if (kernel_.parameters[node.a].isMemory() && given.size != 0)
      return given.bytes.find_first_not_of('\0') == std::string::npos
                 ? Bounds::of(0)
                 : Bounds{1, maskOf(node.bits)};
    if (node.b > given.bytes.size() || size > given.bytes.size() - node.b)
      return Bounds::any(node.bits);
    std::uint64_t value = 0;
    std::memcpy(&value, given.bytes.data() + node.b, size);
    return Bounds::of(value);
  }

  Bounds workItem(WorkItemValue which, std::uint64_t dimension) const {
    if (sizes_.dimensions == 0 || dimension >= 3 || sizes_.global[dimension] == 0)
      return Bounds::any(64);
    const std::uint64_t size = sizes_.global[dimension];
    const std::uint64_t group = size == 1 ? 1 : sizes_.group[dimension];
    const bool isUniform = group != 0 && size % group == 0;
    const Bounds item =
        !halves_       ? Bounds{0, size - 1}
        : halves_ == 2 ? Bounds::of(size - 1)
                       : Bounds::of(std::min(size / 2 * *halves_ + steps_[dimension], size - 1));
    switch (which) {
      case WorkItemValue::GlobalId:
        return Bounds::wrapped(Wide{item.low} + sizes_.offset[dimension],
                               Wide{item.high} + sizes_.offset[dimension], 64);
      case WorkItemValue::LocalId:
        return group != 0 ? divide(Op::Remainder, item, Bounds::of(group), 64)
                          : Bounds{0, item.high};
      case WorkItemValue::GroupId:
        return group != 0 ? divide(Op::Divide, item, Bounds::of(group), 64) : Bounds{0, item.high};
      case WorkItemValue::GlobalSize:
        return Bounds::of(size);
      case WorkItemValue::LocalSize:
        return isUniform ? Bounds::of(group) : Bounds{1, size};
      case WorkItemValue::Groups:
        return isUniform ? Bounds::of(size / group) : Bounds{1, size};
      case WorkItemValue::GlobalOffset:
        return Bounds::of(sizes_.offset[dimension]);
      case WorkItemValue::Dimensions:
        return Bounds::of(sizes_.dimensions);
    }
    return Bounds::any(64);
  }

  Bounds leaf(const Node& node) const {
    if (node.op == Op::Constant) return Bounds::of(node.a);
    if (node.op == Op::Argument) return argument(node);
    if (node.op == Op::WorkItem) return workItem(static_cast<WorkItemValue>(node.a), node.b);
    return Bounds::any(node.bits);
  }

  Bounds operation(const Node& node) const {
    const Bounds a = values_[node.a];
    const Bounds b = values_[node.b];
    const unsigned bitsOfA = kernel_.nodes[node.a].bits;
    switch (node.op) {
      case Op::FirstIteration:
        return halves_ ? a : Bounds::any(node.bits);
      case Op::Select: {
        const Bounds c = values_[node.c];
        if (a.isExact()) return a.low != 0 ? b : c;
        return {std::min(b.low, c.low), std::max(b.high, c.high)};
      }
      case Op::Truncate:
        return a;
      case Op::SignExtend:
        return Bounds::wrapped(a.withSign(bitsOfA).first, a.withSign(bitsOfA).second, node.bits);
      case Op::FloatExtend: {
        const auto value = floatOf(a, bitsOfA);
        return value ? Bounds::of(std::bit_cast<std::uint64_t>(*value)) : Bounds::any(node.bits);
      }
      case Op::Add:
        return Bounds::wrapped(Wide{a.low} + b.low, Wide{a.high} + b.high, node.bits);
      case Op::Subtract:
        return Bounds::wrapped(Wide{a.low} - b.high, Wide{a.high} - b.low, node.bits);
      case Op::Multiply:
        return multiply(a, b, node.bits);
      case Op::Divide:
      case Op::SignedDivide:
      case Op::Remainder:
      case Op::SignedRemainder:
        return divide(node.op, a, b, node.bits);
      case Op::ShiftLeft:
      case Op::ShiftRight:
      case Op::SignedShiftRight:
        return shift(node.op, a, b, node.bits);
      case Op::And:
      case Op::Or:
      case Op::Xor:
        return combineBits(node.op, a, b, node.bits);
      case Op::Equal:
      case Op::Less:
      case Op::SignedLess:
      case Op::FloatEqual:
      case Op::FloatLess:
        return compare(node.op, a, b, bitsOfA);
      default:
        return Bounds::any(node.bits);
    }
  }

  const KernelFacts& kernel_;
  const WorkSizes& sizes_;
  std::span<const ArgumentValue> arguments_;
  std::optional<unsigned> halves_;
  std::array<std::uint64_t, 3> steps_{};
  std::vector<Bounds> values_;
};

/// In the order of KernelFacts::conditionsOf.
auto likelihoodsOf(ArgumentAccess& access) {
  return std::array{&access.loads,        &access.usesLoaded,    &access.usesOld,
                    &access.stores,       &access.imageCalls[0], &access.imageCalls[1],
                    &access.imageCalls[2]};
}

}  // namespace

std::vector<std::optional<ArgumentAccess>> accessesOf(const KernelFacts& kernel,
                                                      const WorkSizes& sizes,
                                                      std::span<const ArgumentValue> arguments) {
  std::vector<std::optional<ArgumentAccess>> accesses(kernel.parameters.size());
  Evaluation values(kernel, sizes, arguments);
  // What the first, the middle or the last work-item does is certain. What none can do is never.
  for (const std::optional<unsigned> halves : {std::optional(0U), {}, {1U}, {2U}}) {
    values.run(halves);
    bool isOpen = false;
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      const ParameterFacts& parameter = kernel.parameters[i];
      if (!parameter.decided) continue;
      ArgumentAccess& access = halves == 0 ? accesses[i].emplace() : *accesses[i];
      const auto conditions = KernelFacts::conditionsOf(parameter);
      const auto likelihoods = likelihoodsOf(access);
      for (std::size_t each = 0; each < likelihoods.size(); ++each) {
        Likelihood& likelihood = *likelihoods[each];
        if (halves == 0 && *conditions[each] != kFalse) likelihood = Likelihood::Possible;
        if (likelihood != Likelihood::Possible) continue;
        const Bounds holds = values[*conditions[each]];
        if (holds.low != 0) likelihood = Likelihood::Certain;
        if (holds.high == 0 && !halves) likelihood = Likelihood::Never;
        isOpen |= likelihood == Likelihood::Possible && *conditions[each] != kPerhaps;
      }
      if (halves != 0) continue;
      if (values[parameter.loadsAt].isExact()) access.loadsAt = values[parameter.loadsAt].low;
      if (values[parameter.storesAt].isExact()) access.storesAt = values[parameter.storesAt].low;
    }
    if (!isOpen) break;
  }
  return accesses;
}

std::vector<SampledOffsets> sampleOffsets(const KernelFacts& kernel, const WorkSizes& sizes,
                                          std::span<const ArgumentValue> arguments) {
  constexpr std::uint64_t kAlongRow = 12;
  constexpr std::uint64_t kRows = 3;
  std::vector<SampledOffsets> samples(kernel.parameters.size());
  Evaluation values(kernel, sizes, arguments);
  const auto sample = [&](unsigned halves, std::array<std::uint64_t, 3> steps) {
    values.run(halves, steps);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const ParameterFacts& parameter = kernel.parameters[i];
      if (!parameter.decided) continue;
      if (const Bounds at = values[parameter.loadsAt]; at.isExact())
        samples[i].loads.insert(at.low);
      if (const Bounds at = values[parameter.storesAt]; at.isExact())
        samples[i].stores.insert(at.low);
    }
  };
  for (const unsigned halves : {0U, 1U})
    for (std::uint64_t row = 0; row < (sizes.dimensions > 1 ? kRows : 1); ++row)
      for (std::uint64_t step = 0; step < kAlongRow; ++step) sample(halves, {step, row});
  sample(2, {});
  return samples;
}

}  // namespace bufscope
