#pragma once

#include "capture/wire/record.h"

// The property lists of calls that create an object.
namespace bufscope::wire {

// Of cl_arm_import_memory. Older headers lack these.
inline constexpr std::uint64_t kArmType = 0x40B2;
inline constexpr std::uint64_t kArmHost = 0x40B3;
inline constexpr std::uint64_t kArmDmaBuf = 0x40B4;
inline constexpr std::uint64_t kArmProtected = 0x40B5;
inline constexpr std::uint64_t kArmConsistency = 0x41E3;

/// The value of `key`. A `step` of 1 also finds a key at an odd place.
inline std::optional<std::uint64_t> propertyOf(const Record& inputs, std::uint64_t key,
                                               std::size_t step = 2) {
  for (std::size_t i = 0; const auto found = inputs.find(Field::Property, i); i += step)
    if (*found == key) return inputs.find(Field::Property, i + 1);
  return std::nullopt;
}

inline std::uint64_t armImportType(const Record& inputs) {
  return propertyOf(inputs, kArmType).value_or(kArmHost);
}

}  // namespace bufscope::wire
