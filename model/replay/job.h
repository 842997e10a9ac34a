#pragma once

#include <functional>
#include "capture/wire/snapshots.h"

// One launch, as another process can repeat it from the files of a folder.
namespace bufscope {

struct ReplayJob {
  /// What one clCompileProgram, clBuildProgram or clCreateProgramWithIL gets.
  struct Unit {
    std::string file;  ///< Its name is the same only for the same contents.
    std::string options;
    bool isIl = false;
  };
  /// Memories that overlap are parts of one.
  struct Allocation {
    std::uint64_t size = 0;
    bool isSvm = false;  ///< A pointer leads into the middle of it.
  };
  struct Place {
    std::uint32_t allocation = 0;
    std::uint64_t offset = 0;
  };

  /// For the simulator, in place of units: what the program was built from.
  static constexpr const char* kBuildFile = "build.bin";
  /// Of an allocation, before the launch.
  static std::string inputFile(std::size_t allocation);
  /// Of a memory, after it.
  static std::string resultFile(std::size_t memory);

  /// Whether the memory is all that there is in its allocation.
  bool isAlone(std::size_t memory) const;
  /// Then it is the others' parent. NVIDIA keeps sub-buffers in step with that, but not with one
  /// another.
  bool isWhole(std::size_t memory) const {
    return launch.memories[memory].size == allocations[places[memory].allocation].size;
  }
  bool isSvm(std::size_t memory) const { return allocations[places[memory].allocation].isSvm; }

  wire::KeptLaunch launch;
  std::vector<Unit> units;
  std::vector<Allocation> allocations;
  std::vector<Place> places;  ///< One for each of the launch's memories.
};

/// As cl_image_desc has them.
struct ImageShape {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::uint64_t depth = 0;
  std::uint64_t layers = 0;
  bool isOverBuffer = false;
};
ImageShape imageShapeOf(const wire::KeptMemory& image);

std::string encode(const ReplayJob& job);
std::optional<ReplayJob> decodeReplayJob(std::string_view bytes);

/// Where a helper program has its end of the socket.
inline constexpr int kHelperSocket = 3;
/// The first byte of each of its messages. A failure goes on with a clause that says why.
enum class Outcome : char { Done = '+', Failed = '-' };

/// In a helper: greets, and answers each request with what `handle` gives or throws.
void serveRequests(const std::string& greeting,
                   const std::function<std::string(const std::string&)>& handle);
void sendAnswer(Outcome outcome, const std::string& text);
/// "SIGSEGV" or "status 1", for a helper that has ended with that status.
std::string helperEndText(int status);

// Each message is its size and its bytes.
bool sendMessage(int socket, std::string_view message);
/// Empty at the end of the input.
std::optional<std::string> receiveMessage(int socket);

}  // namespace bufscope
