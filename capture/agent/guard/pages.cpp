#include "capture/agent/guard/pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "capture/agent/base/readable.h"
#include "capture/agent/guard/arena.h"
#include "capture/agent/guard/mappings.h"

namespace bufscope::agent::guard {
namespace {

// A run costs up to two of the 65,530 mappings that a process may have by default, and the program
// needs some too. Past the first limit no more is guarded; only openings lead to the second.
constexpr std::size_t kEnoughRuns = 12'000;
constexpr std::size_t kMaxRuns = 20'000;

struct Run {
  std::uintptr_t end;
  int original;
  int current;
};
struct Runs : ArenaMap<std::uintptr_t, Run> {};

constinit std::uint64_t changes = 0;

int protectionFor(int original, Allowed allowed) {
  if (allowed == Allowed::Nothing) return PROT_NONE;
  if (allowed == Allowed::Everything || (original & PROT_WRITE) == 0) return original;
  return (original & ~PROT_WRITE) | PROT_READ;
}

bool change(Range pages, int protection) {
  ++changes;
  distrustReadablePages();
  return syscall(SYS_mprotect, pages.begin, pages.size(), protection) == 0;
}

bool isUnmapped(std::uintptr_t page) {
  unsigned char resident = 0;
  return syscall(SYS_mincore, page, pageSize(), &resident) != 0 && errno == ENOMEM;
}

bool restore(Range pages, int original) {
  if (change(pages, original)) return true;
  // mprotect stops at the first hole.
  bool restored = true;
  for (std::uintptr_t page = pages.begin; page < pages.end; page += pageSize())
    if (!change({page, page + pageSize()}, original) && !isUnmapped(page)) restored = false;
  return restored;
}

Runs::iterator runAt(Runs& runs, std::uintptr_t address) {
  auto run = runs.upper_bound(address);
  if (run == runs.begin()) return runs.end();
  return (--run)->second.end > address ? run : runs.end();
}

void splitAt(Runs& runs, std::uintptr_t address) {
  const auto run = runAt(runs, address);
  if (run == runs.end() || run->first == address) return;
  runs.emplace(address, run->second);
  run->second.end = address;
}

void joinAt(Runs& runs, std::uintptr_t address) {
  const auto second = runs.find(address);
  if (second == runs.end() || second == runs.begin()) return;
  Run& first = std::prev(second)->second;
  if (first.end != address || first.original != second->second.original ||
      first.current != second->second.current)
    return;
  first.end = second->second.end;
  runs.erase(second);
}

/// `pages` are all in one run, or all in none.
Protected alter(Runs& runs, Range pages, int original, int wanted) {
  const bool changed = change(pages, wanted);
  if (!changed) {
    forgetMappings(pages);
    // If they were in no run and this fails too, it is where the first attempt stopped.
    if (!restore(pages, original) && runAt(runs, pages.begin) != runs.end())
      return Protected::Stuck;
  }
  splitAt(runs, pages.begin);
  splitAt(runs, pages.end);
  runs.erase(pages.begin);
  if (changed && wanted != original) {
    runs.emplace(pages.begin, Run{pages.end, original, wanted});
    joinAt(runs, pages.end);
    joinAt(runs, pages.begin);
  }
  return changed || wanted == original ? Protected::AsAsked : Protected::Less;
}

}  // namespace

std::uintptr_t pageSize() { return getpagesize(); }

Range pagesInside(Range range) {
  const std::uintptr_t within = pageSize() - 1;
  if (range.isEmpty() || range.size() <= within) return {};
  return {(range.begin + within) & ~within, range.end & ~within};
}

Range pagesMeeting(Range range) {
  const std::uintptr_t within = pageSize() - 1;
  if (range.isEmpty()) return {};
  return {range.begin & ~within, (std::min(range.end, ~within) + within) & ~within};
}

Protected protectPages(Range pages, Allowed allowed) {
  Runs& runs = lasting<Runs>();
  Protected outcome = Protected::AsAsked;
  for (Range part = pages; !part.isEmpty(); part = {part.end, pages.end}) {
    int original = PROT_NONE;
    int current = PROT_NONE;
    if (const auto run = runAt(runs, part.begin); run != runs.end()) {
      if (runs.size() >= kMaxRuns) return Protected::Stuck;
      part.end = std::min(part.end, run->second.end);
      original = run->second.original;
      current = run->second.current;
    } else {
      if (const auto next = runs.upper_bound(part.begin); next != runs.end())
        part.end = std::min(part.end, next->first);
      if (allowed == Allowed::Everything) continue;
      const auto mapping = runs.size() < kEnoughRuns ? originalMapping(part) : std::nullopt;
      if (!mapping) {
        outcome = Protected::Less;
        continue;
      }
      part = mapping->range;
      original = current = mapping->protection;
    }
    const int wanted = protectionFor(original, allowed);
    if (wanted != current) outcome = std::max(outcome, alter(runs, part, original, wanted));
    if (outcome == Protected::Stuck) break;
  }
  return outcome;
}

void restoreAllPages() {
  Runs& runs = lasting<Runs>();
  // If mappings have run out, the first round frees some for the second.
  for (int round = 0; round < 2; ++round)
    std::erase_if(runs, [](const auto& run) {
      return restore({run.first, run.second.end}, run.second.original);
    });
  runs.clear();
}

std::optional<int> protectionUnderGuard(std::uintptr_t address) {
  Runs& runs = lasting<Runs>();
  const auto run = runAt(runs, address);
  return run != runs.end() ? std::optional(run->second.original) : std::nullopt;
}

std::uint64_t protectionChanges() { return changes; }

}  // namespace bufscope::agent::guard
