#pragma once

#include <bit>
#include <cstring>

#include "model/kernels/snapshot_info.h"
#include "model/kernels/value_text.h"

namespace bufscope {

/// One number of each element: a vector's component, a struct's member or an image's channel.
struct Component {
  bool operator==(const Component&) const = default;
  bool isFloat() const { return kind == NumberKind::Float; }

  std::uint64_t bitsIn(const char* element) const {
    switch (bytes) {
      case 1:
        return load<std::uint8_t>(element);
      case 2:
        return load<std::uint16_t>(element);
      case 4:
        return load<std::uint32_t>(element);
      default:
        return load<std::uint64_t>(element);
    }
  }
  double valueOf(std::uint64_t bits) const {
    if (kind == NumberKind::Unsigned) return static_cast<double>(bits);
    if (isFloat() && bytes == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return numberAt(kind, {reinterpret_cast<const char*>(&bits), bytes});
  }
  double valueIn(const char* element) const { return valueOf(bitsIn(element)); }
  /// With as many digits as tell it from its neighbours.
  std::string textOf(std::uint64_t bits) const {
    return numberText(kind, {reinterpret_cast<const char*>(&bits), bytes});
  }

  std::string name;  ///< "x", "pose.y", or empty if the element is one number.
  NumberKind kind{};
  std::uint32_t bytes = 1;
  std::uint32_t offset = 0;
  bool isNormalized = false;  ///< A channel that kernels write as a float.

 private:
  template <typename T>
  T load(const char* element) const {
    T value;
    std::memcpy(&value, element + offset, sizeof value);
    return value;
  }
};

/// How the bytes of a buffer are read.
struct ValueType {
  bool operator==(const ValueType&) const = default;
  std::uint64_t countIn(std::uint64_t bytes) const {
    return (bytes - std::min(bytes, start)) / size;
  }
  std::uint64_t offsetOf(std::uint64_t index) const { return start + index * size; }

  std::string name = "uchar";
  std::uint32_t size = 1;
  std::vector<Component> components{{}};  ///< Never empty. Padding has none.
  std::vector<Member> members;            ///< Of a struct.
  std::uint64_t start = 0;                ///< Of the first element, where a pointer leads into SVM.
  bool isKnown = true;                    ///< Otherwise these are plain bytes.
};

/// Plain bytes if the layout is unknown.
ValueType typeFrom(std::string name, const ValueLayout& layout);
/// Of "float4" and its like. Plain bytes for any other name.
ValueType typeNamed(std::string_view name);
/// By the image's format, or by the parameter that the memory is given to.
ValueType typeOf(const SnapshotInfo& snapshot, std::size_t memory);

/// "[12]", "[12].y", or for an image "(3, 7).r".
std::string elementText(const wire::KeptMemory& memory, const ValueType& type, std::uint64_t index,
                        std::size_t component);

}  // namespace bufscope
