#include "capture/agent/memory/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "capture/agent/base/locks.h"
#include "capture/agent/guard/guards.h"

namespace bufscope::agent {
namespace {

constexpr std::size_t kChunk = 4096;
constexpr auto kPoison = [] {
  std::array<std::uint64_t, kChunk / 8> words{};
  words.fill(0xfff5c0de'ffb5c0de);
  return words;
}();

char* at(std::uintptr_t address) { return reinterpret_cast<char*>(address); }

}  // namespace

PagesPtr Pages::make(std::size_t bytes, std::uintptr_t like) { return makeBetween(0, bytes, like); }

PagesPtr Pages::makeBetween(std::size_t margin, std::size_t bytes, std::uintptr_t like) {
  const SyscallScope syscalls;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (bytes == 0 || bytes > SIZE_MAX / 2) return nullptr;
  const std::size_t size = (like % page + bytes + page - 1) / page * page;
  margin = (margin + page - 1) / page * page;
  void* start = mmap(nullptr, size + 2 * margin, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | (margin != 0 ? MAP_NORESERVE : 0), -1, 0);
  if (start == MAP_FAILED) return nullptr;
  const Range whole = Range::of(static_cast<char*>(start) + margin, size);
  madvise(at(whole.begin), size, MADV_HUGEPAGE);  // Faulting each page in costs more than the copy.
  return std::make_shared<Pages>(Range::of(start, size + 2 * margin), whole,
                                 whole.begin + like % page);
}

Pages::~Pages() {
  const SyscallScope syscalls;
  dropGuardsOn(reserved_);
  munmap(at(reserved_.begin), reserved_.size());
}

void Pages::discard() const {
  const SyscallScope syscalls;
  madvise(at(whole_.begin), whole_.size(), MADV_DONTNEED);
}

void copyRows(const Rows& from, const Rows& to, Target kind) {
  const LiftId reading = liftGuards(from.bounds(), Allowed::Loads);
  const LiftId writing = liftGuards(to.bounds(), Allowed::Everything);
  from.forEachRun({0, from.bytes()}, [&](Range run, std::size_t place) {
    char* target = at(to.addressOf(place));
    if (kind == Target::Own) return void(std::memcpy(target, at(run.begin), run.size()));
    for (std::size_t done = 0; done < run.size(); done += kChunk) {
      const std::size_t size = std::min(kChunk, run.size() - done);
      if (std::memcmp(target + done, at(run.begin + done), size) != 0)
        std::memcpy(target + done, at(run.begin + done), size);
    }
  });
  endLift(writing);
  endLift(reading);
}

void poisonRows(const Rows& rows) {
  const LiftId writing = liftGuards(rows.bounds(), Allowed::Everything);
  rows.forEachRun({0, rows.bytes()}, [](Range run, std::size_t /*place*/) {
    for (std::size_t done = 0; done < run.size(); done += kChunk)
      std::memcpy(at(run.begin + done), kPoison.data(), std::min(kChunk, run.size() - done));
  });
  endLift(writing);
}

Range spoiltPoison(Range range) {
  const auto* poison = reinterpret_cast<const char*>(kPoison.data());
  const LiftId reading = liftGuards(range, Allowed::Loads);
  Range spoilt;
  for (std::uintptr_t chunk = range.begin; chunk < range.end; chunk += kChunk) {
    const std::size_t size = std::min<std::size_t>(kChunk, range.end - chunk);
    if (std::memcmp(at(chunk), poison, size) == 0) continue;
    for (std::size_t i = 0; i < size; ++i)
      if (*at(chunk + i) != poison[i]) spoilt = spoilt.joined({chunk + i, chunk + i + 1});
  }
  endLift(reading);
  return spoilt;
}

}  // namespace bufscope::agent
