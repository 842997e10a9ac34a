#include "capture/agent/guard/mappings.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include "capture/agent/guard/arena.h"
#include "capture/agent/record/modules.h"

namespace bufscope::agent::guard {
namespace {

constexpr std::size_t kMaxKnown = 4096;
constexpr Mapping kNoMapping{{UINTPTR_MAX, UINTPTR_MAX}};

struct Known {
  ArenaMap<std::uintptr_t, Mapping> byEnd;
  std::uint32_t generation = 0;
};

/// PROCMAP_QUERY, from Linux 6.11.
std::optional<Mapping> query(long maps, std::uintptr_t address) {
  struct Query {
    std::uint64_t size, flags, address, begin, end, permissions;
  };
  constexpr std::uint64_t kCoveringOrNext = 0x10;
  constexpr std::size_t kFullSize = 104;
  Query asked{sizeof asked, kCoveringOrNext, address};
  if (syscall(SYS_ioctl, maps, _IOC(_IOC_READ | _IOC_WRITE, 'f', 17, kFullSize), &asked) != 0)
    return errno == ENOENT ? std::optional(kNoMapping) : std::nullopt;
  // The low bits are those of mprotect.
  return Mapping{{static_cast<std::uintptr_t>(asked.begin), static_cast<std::uintptr_t>(asked.end)},
                 static_cast<int>(asked.permissions & (PROT_READ | PROT_WRITE | PROT_EXEC))};
}

/// Each line begins as "7f00-7f80 rw-p ".
std::optional<Mapping> parse(long maps, std::uintptr_t address) {
  enum class Part { Begin, End, Permissions, Rest } part = Part::Begin;
  // The stack may be a small one.
  static constinit std::array<char, 4096> text{};
  Mapping line;
  long size = 0;
  while ((size = syscall(SYS_read, maps, text.data(), text.size())) > 0) {
    for (const char letter : std::string_view(text.data(), size)) {
      if (letter == '\n') {
        if (line.range.end > address) return line;
        line = {};
        part = Part::Begin;
      } else if (part == Part::Permissions) {
        if (letter == 'r') line.protection |= PROT_READ;
        if (letter == 'w') line.protection |= PROT_WRITE;
        if (letter == 'x') line.protection |= PROT_EXEC;
        if (letter == ' ') part = Part::Rest;
      } else if (part != Part::Rest && (letter == '-' || letter == ' ')) {
        part = part == Part::Begin ? Part::End : Part::Permissions;
      } else if (part != Part::Rest) {
        std::uintptr_t& number = part == Part::Begin ? line.range.begin : line.range.end;
        number = number * 16 + (letter <= '9' ? letter - '0' : letter - 'a' + 10);
      }
    }
  }
  return size == 0 ? std::optional(kNoMapping) : std::nullopt;
}

bool isMainStack(Range range) {
  return range.contains(Range::of(reinterpret_cast<const void*>(getauxval(AT_RANDOM)), 1));
}

}  // namespace

std::optional<Mapping> askKernel(std::uintptr_t address) {
  // Not through libc's functions, where a thread can be cancelled. The main thread may have ended,
  // and then /proc/self has no mappings.
  const long maps = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) return std::nullopt;
  std::optional<Mapping> found = query(maps, address);
  if (!found) found = parse(maps, address);
  syscall(SYS_close, maps);
  return found;
}

std::optional<Mapping> originalMapping(Range range) {
  Known& known = lasting<Known>();
  // The dynamic linker unmaps libraries unseen.
  const std::uint32_t generation = moduleGeneration();
  if (std::exchange(known.generation, generation) != generation || known.byEnd.size() >= kMaxKnown)
    known.byEnd.clear();
  const auto cached = known.byEnd.upper_bound(range.begin);
  if (cached != known.byEnd.end() && cached->second.range.begin <= range.begin)
    return Mapping{cached->second.range.shared(range), cached->second.protection};

  std::optional<Mapping> found = askKernel(range.begin);
  if (!found) return std::nullopt;
  if (found->range.begin > range.begin)
    return Mapping{{range.begin, std::min(found->range.begin, range.end)}};
  if (isMainStack(found->range)) found->protection = PROT_NONE;
  // The kernel may have joined it to a neighbour that only a guard has made the same.
  if ((found->protection & PROT_WRITE) == 0) found->range = found->range.shared(range);
  // malloc opens up its reserves unseen.
  if (found->protection != PROT_NONE) {
    forgetMappings(found->range);
    known.byEnd[found->range.end] = *found;
  }
  return Mapping{found->range.shared(range), found->protection};
}

void forgetMappings(Range range) {
  auto& byEnd = lasting<Known>().byEnd;
  auto each = byEnd.upper_bound(range.begin);
  while (each != byEnd.end() && each->second.range.begin < range.end) each = byEnd.erase(each);
}

}  // namespace bufscope::agent::guard
