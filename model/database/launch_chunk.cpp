#include "model/database/launch_chunk.h"

#include <algorithm>
#include <vector>

#include "capture/wire/encoding.h"
#include "model/database/packed.h"

namespace bufscope {
namespace {

// An argument begins with one of these. A decided one adds three times its loads, and its stores.
constexpr std::uint8_t kValueArgument = 0;
constexpr std::uint8_t kUndecidedBuffer = 1;
constexpr std::uint8_t kDecidedBuffer = 2;

void appendDelta(std::string& out, std::uint64_t value, std::uint64_t& previous) {
  std::array<char, wire::kMaxVarint> room;
  out.append(room.data(), wire::putDelta(room.data(), value, previous) - room.data());
}

LaunchInfo::Argument readArgument(wire::ByteReader& in, std::uint64_t& previousBuffer) {
  LaunchInfo::Argument argument;
  const std::uint8_t form = in.byte();
  if (form == kValueArgument) {
    readNumber(in, argument.value.size);
    argument.value.bytes = readText(in);
    return argument;
  }
  argument.buffer = static_cast<BufferId>(in.delta(previousBuffer));
  argument.isDecided = form >= kDecidedBuffer;
  if (!argument.isDecided) return argument;
  argument.loads = static_cast<Likelihood>((form - kDecidedBuffer) / 3 % 3);
  argument.stores = static_cast<Likelihood>((form - kDecidedBuffer) % 3);
  return argument;
}

}  // namespace

void LaunchChunk::addLaunch(CallId call, KernelId kernel, const WorkSizes& sizes,
                            std::size_t arguments) {
  firstCall = isEmpty() ? call : std::min(firstCall, call);
  lastCall = std::max(lastCall, call);
  appendDelta(bytes_, number(call), previousCall_);
  appendNumber(bytes_, kernel);
  appendNumber(bytes_, sizes.dimensions);
  for (std::size_t axis = 0; axis < sizes.dimensions; ++axis)
    for (const auto* each : {&sizes.offset, &sizes.global, &sizes.group})
      appendNumber(bytes_, (*each)[axis]);
  appendNumber(bytes_, arguments);
}

void LaunchChunk::addValue(const ArgumentValue& value) {
  bytes_ += static_cast<char>(kValueArgument);
  appendNumber(bytes_, value.size);
  appendText(bytes_, value.bytes);
}

void LaunchChunk::addBuffer(BufferId buffer, const ArgumentAccess* code) {
  bytes_ += static_cast<char>(code == nullptr ? kUndecidedBuffer
                                              : kDecidedBuffer + 3 * number(code->loads) +
                                                    number(code->stores));
  appendDelta(bytes_, number(buffer), previousBuffer_);
}

std::string LaunchChunk::stored() const { return packBlob(bytes_); }

std::optional<LaunchInfo> readLaunch(std::string_view stored, CallId call) {
  // The launch that fills it may have 4,096 arguments of the largest size.
  constexpr std::size_t kLargestChunk = 2 << 20;
  std::vector<char> room(kLargestChunk);
  std::uint64_t previousCall = 0;
  std::uint64_t previousBuffer = 0;
  for (wire::ByteReader in(unpackBlob(stored, room)); !in.atEnd();) {
    LaunchInfo launch{static_cast<CallId>(in.delta(previousCall))};
    readNumber(in, launch.kernel);
    WorkSizes& sizes = launch.sizes;
    readNumber(in, sizes.dimensions);
    if (sizes.dimensions > sizes.global.size()) refuseDamagedBlob();
    for (std::size_t axis = 0; axis < sizes.dimensions; ++axis)
      for (auto* each : {&sizes.offset, &sizes.global, &sizes.group}) readNumber(in, (*each)[axis]);
    for (std::uint64_t left = in.varint(); left > 0 && !in.failed(); --left)
      launch.arguments.push_back(readArgument(in, previousBuffer));
    if (in.failed()) refuseDamagedBlob();
    if (launch.call == call) return launch;
  }
  return std::nullopt;
}

}  // namespace bufscope
