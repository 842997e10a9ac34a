#include "capture/agent/memory/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "capture/agent/base/locks.h"
#include "capture/agent/guard/guards.h"

namespace bufscope::agent {
namespace {

constexpr std::size_t kChunk = 4096;

char* at(std::uintptr_t address) { return reinterpret_cast<char*>(address); }

}  // namespace

PagesPtr Pages::make(std::size_t bytes, std::uintptr_t like) {
  const SyscallScope syscalls;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (bytes == 0 || bytes > SIZE_MAX / 2) return nullptr;
  const std::size_t size = (like % page + bytes + page - 1) / page * page;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, size, MADV_HUGEPAGE);  // Faulting each page in costs more than the copy.
  const Range whole = Range::of(start, size);
  return std::make_shared<Pages>(whole, whole.begin + like % page);
}

Pages::~Pages() {
  const SyscallScope syscalls;
  dropGuardsOn(whole_);
  munmap(at(whole_.begin), whole_.size());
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
  static constexpr auto kPoison = [] {
    std::array<std::uint64_t, kChunk / 8> words{};
    words.fill(0xfff5c0de'ffb5c0de);
    return words;
  }();
  const LiftId writing = liftGuards(rows.bounds(), Allowed::Everything);
  rows.forEachRun({0, rows.bytes()}, [](Range run, std::size_t /*place*/) {
    for (std::size_t done = 0; done < run.size(); done += kChunk)
      std::memcpy(at(run.begin + done), kPoison.data(), std::min(kChunk, run.size() - done));
  });
  endLift(writing);
}

}  // namespace bufscope::agent
