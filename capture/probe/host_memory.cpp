#include "capture/probe/host_memory.h"

#include <fcntl.h>

#include <vector>

namespace bufscope::probe {

Marks marksOf(std::uint8_t seed) {
  Marks marks{};
  for (std::size_t i = 0; i < marks.size(); ++i) marks[i] = static_cast<std::uint8_t>(seed + 3 * i);
  return marks;
}

HostMemory::HostMemory() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) posix::throwErrno("cannot make a pipe");
  readEnd_ = posix::Descriptor(ends[0]);
  writeEnd_ = posix::Descriptor(ends[1]);
}

bool HostMemory::copy(void* to, const void* from) const {
  constexpr auto kWhole = static_cast<ssize_t>(kMarkBytes);
  if (::write(writeEnd_.get(), from, kMarkBytes) == kWhole &&
      ::read(readEnd_.get(), to, kMarkBytes) == kWhole)
    return true;
  std::array<char, kMarkBytes> leftOver{};
  posix::readUpTo(readEnd_.get(), leftOver.data(), leftOver.size());
  return false;
}

std::optional<Marks> HostMemory::read(const Places& places) const {
  Marks marks{};
  for (std::size_t i = 0; i < kMarkCount; ++i)
    if (!copy(&marks[i * kMarkBytes], places[i])) return std::nullopt;
  return marks;
}

bool HostMemory::write(const Places& places, const Marks& marks) const {
  for (std::size_t i = 0; i < kMarkCount; ++i)
    if (!copy(places[i], &marks[i * kMarkBytes])) return false;
  return true;
}

void evict([[maybe_unused]] const Places& places) {
  // A mark may straddle two lines.
#if defined(__x86_64__)
  for (const char* place : places)
    asm volatile("mfence; clflush (%0); clflush (%1); mfence" ::"r"(place),
                 "r"(place + kMarkBytes - 1)
                 : "memory");
#elif defined(__aarch64__)
  for (const char* place : places)
    asm volatile("dc civac, %0; dc civac, %1; dsb sy" ::"r"(place), "r"(place + kMarkBytes - 1)
                 : "memory");
#else
  // With no instruction for it, crowd them out: this is several times a board's last cache.
  static std::vector<char> crowd(8 << 20);
  volatile char* bytes = crowd.data();
  for (std::size_t i = 0; i < crowd.size(); i += 32) bytes[i] = static_cast<char>(bytes[i] + 1);
#endif
}

}  // namespace bufscope::probe
