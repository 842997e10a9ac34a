// The image formats of the OpenCL specification, by their numbers.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace bufscope::wire {

struct ChannelOrder {
  std::string_view name;
  std::uint8_t channels = 0;  ///< 0 where drivers disagree, or the order is unknown.
};

enum class ChannelNumber : std::uint8_t { Unknown, Unorm, Snorm, Signed, Unsigned, Float };

struct ChannelType {
  std::string_view name;
  ChannelNumber number{};
  std::uint8_t bytes = 0;
  bool isPacked = false;  ///< `bytes` holds all channels.
};

struct ImageFormat {
  constexpr ChannelOrder channelOrder() const {
    constexpr std::uint32_t kFirst = 0x10B0;
    constexpr auto kOrders = std::to_array<ChannelOrder>(
        {{"CL_R", 1},    {"CL_A", 1},    {"CL_RG", 2},    {"CL_RA", 2},        {"CL_RGB"},
         {"CL_RGBA", 4}, {"CL_BGRA", 4}, {"CL_ARGB", 4},  {"CL_INTENSITY", 1}, {"CL_LUMINANCE", 1},
         {"CL_Rx"},      {"CL_RGx"},     {"CL_RGBx"},     {"CL_DEPTH", 1},     {"CL_DEPTH_STENCIL"},
         {"CL_sRGB"},    {"CL_sRGBx"},   {"CL_sRGBA", 4}, {"CL_sBGRA", 4},     {"CL_ABGR", 4}});
    return order - kFirst < kOrders.size() ? kOrders[order - kFirst] : ChannelOrder();
  }

  constexpr ChannelType channelType() const {
    using enum ChannelNumber;
    constexpr std::uint32_t kFirst = 0x10D0;
    constexpr auto kTypes = std::to_array<ChannelType>({{"CL_SNORM_INT8", Snorm, 1},
                                                        {"CL_SNORM_INT16", Snorm, 2},
                                                        {"CL_UNORM_INT8", Unorm, 1},
                                                        {"CL_UNORM_INT16", Unorm, 2},
                                                        {"CL_UNORM_SHORT_565", Unorm, 2, true},
                                                        {"CL_UNORM_SHORT_555", Unorm, 2, true},
                                                        {"CL_UNORM_INT_101010", Unorm, 4, true},
                                                        {"CL_SIGNED_INT8", Signed, 1},
                                                        {"CL_SIGNED_INT16", Signed, 2},
                                                        {"CL_SIGNED_INT32", Signed, 4},
                                                        {"CL_UNSIGNED_INT8", Unsigned, 1},
                                                        {"CL_UNSIGNED_INT16", Unsigned, 2},
                                                        {"CL_UNSIGNED_INT32", Unsigned, 4},
                                                        {"CL_HALF_FLOAT", Float, 2},
                                                        {"CL_FLOAT", Float, 4},
                                                        {"CL_UNORM_INT24", Unorm, 4, true},
                                                        {"CL_UNORM_INT_101010_2", Unorm, 4, true}});
    return type - kFirst < kTypes.size() ? kTypes[type - kFirst] : ChannelType();
  }

  /// 0 if only the driver knows.
  constexpr std::uint32_t elementSize() const {
    const ChannelType each = channelType();
    return each.isPacked ? each.bytes : each.bytes * channelOrder().channels;
  }

  bool operator==(const ImageFormat&) const = default;

  std::uint32_t order = 0;
  std::uint32_t type = 0;
};

}  // namespace bufscope::wire
