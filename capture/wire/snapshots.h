#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "capture/wire/image_format.h"

// What a capture says of a launch that is kept with its contents. The numbers and the encoding are
// part of the file format.
namespace bufscope::wire {

/// Contents travel and are stored in chunks of this size, each known by its hash.
inline constexpr std::size_t kChunkBytes = 32 << 10;
inline constexpr std::size_t kHashBytes = 16;
/// Of one argument.
inline constexpr std::uint64_t kMaxKeptBytes = 1 << 30;
inline constexpr std::size_t kMaxSnapshots = 100'000;

constexpr std::uint64_t chunksIn(std::uint64_t bytes) {
  return (bytes + kChunkBytes - 1) / kChunkBytes;
}

/// What a Contents record holds.
enum class SnapshotPart : std::uint8_t { Before = 0, After = 1, Code = 2 };

enum SnapshotFlags : std::uint8_t {
  kTransient = 1,  ///< Only --check kernels needs it, and no session keeps its contents.
  kSimulated = 2,
};

/// Why a launch, or one of its arguments, was not kept.
enum class NotKept : std::uint8_t {
  None = 0,
  SizeLimit = 1,
  TooMany = 2,
  NoMemory = 3,
  TooLarge = 4,
  Unreadable = 5,  ///< A pipe, USM, or memory that the driver would not read.
  CommandBuffer = 6,
  ManySizes = 7,
};

struct WorkSizes {
  bool operator==(const WorkSizes&) const = default;

  std::uint32_t dimensions = 0;  ///< 0 if they are unknown.
  std::array<std::uint64_t, 3> offset{};
  std::array<std::uint64_t, 3> global{1, 1, 1};
  std::array<std::uint64_t, 3> group{};  ///< 0 where the driver chooses.
};

struct KeptMemory {
  bool isImage() const { return imageType != 0; }

  std::uint64_t handle = 0;
  std::uint64_t storage = 0;  ///< The same for objects that are parts of one.
  std::uint64_t origin = 0;   ///< In that storage.
  std::uint64_t size = 0;     ///< An image's rows have no padding.
  std::uint64_t flags = 0;    ///< cl_mem_flags.
  std::uint64_t address = 0;  ///< Of SVM, which is kept whole.
  std::uint32_t imageType = 0;
  ImageFormat format;
  std::array<std::uint64_t, 3> extent{};  ///< Width; height or a 1D array's layers; the third.
  bool isDeclaredInput = false;           ///< Then it is not read again after the launch.
  NotKept notKept{};
};

struct KeptArgument {
  enum class Kind : std::uint8_t {
    Unset = 0,
    Value = 1,
    NoValue = 2,  ///< Local memory, or a null pointer.
    Memory = 3,
    Sampler = 4,
    ForeignPointer = 5,  ///< Into memory that no OpenCL call has allocated.
  };

  bool operator==(const KeptArgument&) const = default;

  Kind kind{};
  std::uint64_t size = 0;
  std::string bytes;
  std::uint32_t memory = 0;  ///< Among the launch's.
  std::uint64_t offset = 0;  ///< Of a pointer into it.
  /// Normalized coordinates, addressing mode and filter mode.
  std::array<std::uint32_t, 3> sampler{};
};

struct KeptLaunch {
  std::string kernel;
  WorkSizes sizes;
  std::vector<KeptArgument> arguments;
  std::vector<KeptMemory> memories;  ///< With those that clSetKernelExecInfo has named.
};

struct Record;
/// Of a call that launches a kernel.
WorkSizes workSizesOf(const Record& inputs, bool isTask);

std::string encode(const KeptLaunch& launch);
/// Empty if it is damaged, or contradicts itself.
std::optional<KeptLaunch> decodeKeptLaunch(std::string_view bytes);

}  // namespace bufscope::wire
