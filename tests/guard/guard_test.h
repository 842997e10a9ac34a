#pragma once

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <functional>
#include <thread>

#include "capture/agent/base/readable.h"
#include "capture/agent/guard/guards.h"
#include "model/symbols/elf_file.h"
#include "model/symbols/symbolizer.h"
#include "tests/guard/recorder.h"

namespace bufscope::test {

using agent::Allowed;
using agent::Range;
using agent::Touch;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

inline const std::size_t kPage = getpagesize();

inline char load(const char* address) { return *static_cast<const volatile char*>(address); }
inline void store(char* address, char value = 1) { *static_cast<volatile char*>(address) = value; }

inline void guard(std::uint64_t owner, Range range, Allowed allowed = Allowed::Nothing) {
  const agent::GuardedRange one{range, allowed};
  agent::setGuards(owner, {&one, 1});
}

/// As "rw-".
inline std::string protectionOf(const void* address) {
  std::ifstream maps("/proc/self/maps");
  Range range;
  char dash = 0;
  std::string rest;
  while (maps >> std::hex >> range.begin >> dash >> range.end && std::getline(maps, rest))
    if (range.meets(Range::of(address, 1))) return rest.substr(1, 3);
  return {};
}

/// How a forked child that runs `body` ends, as a shell gives it. 1 if an expectation failed.
inline int statusOf(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    body();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
inline constexpr int kCrashed = 128 + SIGSEGV;

/// Has some pages to guard, and keeps the touches that are told.
class GuardTest : public testing::Test {
 protected:
  static constexpr std::size_t kPages = 64;

  GuardTest() {
    count_ = 0;
    agent::setTouchListener([](const Touch& touch) {
      if (const std::size_t index = count_++; index < touches_.size()) touches_[index] = touch;
    });
  }
  ~GuardTest() override { munmap(memory_, kPages * kPage); }

  static char* map(std::size_t pages, int protection = PROT_READ | PROT_WRITE) {
    return static_cast<char*>(
        mmap(nullptr, pages * kPage, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  }
  char* page(std::size_t index) const { return memory_ + index * kPage; }
  Range pages(std::size_t first, std::size_t count) const {
    return Range::of(page(first), count * kPage);
  }
  void guardAll(Allowed allowed = Allowed::Nothing) const { guard(1, pages(0, kPages), allowed); }

  /// Those since the last call.
  static std::vector<Touch> touches() {
    return {touches_.begin(), touches_.begin() + std::min(count_.exchange(0), touches_.size())};
  }
  /// The same, as "owner 1 stores page 2".
  std::vector<std::string> told() const {
    std::vector<std::string> lines;
    for (const Touch& touch : touches())
      lines.push_back("owner " + std::to_string(touch.owner) +
                      (touch.stores ? " stores" : " loads") + " page " +
                      std::to_string((touch.range.begin - pages(0, 1).begin) / kPage) +
                      (touch.bySystemCall ? " by call" : ""));
    return lines;
  }
  static Frame frameOf(const Touch& touch, std::size_t depth) {
    const RecordedFrame frame = recordedStack(touch.stack).at(depth);
    return Symbolizer()
        .resolve({frame.module, ElfFile::open(frame.module)->buildId()}, frame.offset)
        .back();
  }

 private:
  static inline std::array<Touch, 4096> touches_;
  static inline std::atomic<std::size_t> count_;
  char* memory_ = map(kPages);
};

}  // namespace bufscope::test
