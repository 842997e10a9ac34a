#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/creation.h"
#include "tests/agent/stand_in_recorder.h"

namespace bufscope::test {

inline constexpr std::size_t kBytes = 64 << 10;
using Bytes = std::vector<char>;

/// One in-order queue of a stand-in driver, called through the agent's hooks. The driver works on
/// the host's memory, and runs commands only when it is waited for. For one thread.
class StandInQueue {
 public:
  using Kernel = std::function<void(std::span<char>)>;

  StandInQueue();
  StandInQueue(const StandInQueue&) = delete;
  ~StandInQueue();

  /// Of kBytes, over `array` if there is one.
  cl_mem buffer(char* array = nullptr);
  void launch(
      cl_mem buffer, const Kernel& kernel = [](std::span<char>) {});
  void write(cl_mem buffer, const char* from, bool blocks);
  /// Gives the status. The driver refuses more than kBytes.
  cl_int read(cl_mem buffer, char* into, bool blocks, std::size_t size = kBytes);
  char* map(cl_mem buffer, cl_map_flags flags, bool blocks = true);
  void unmap(cl_mem buffer, char* mappedRegion);
  void finish();
  /// The driver runs all that is enqueued, and the program does not know.
  void runUnseen();

  struct State;

 private:
  std::unique_ptr<State> state_;
};

inline void fillWithOnes(std::span<char> bytes) { std::ranges::fill(bytes, 1); }

/// A run with one checker and no other.
template <typename T, auto... Arguments>
class Alone : public testing::Test {
 protected:
  Alone() {
    agent::checkers().clear();
    agent::checkers().add<T>(Arguments...);
    forgetRecords();
  }

  Bytes array_ = Bytes(kBytes);
  Bytes host_ = Bytes(kBytes);
  StandInQueue queue_;
};

/// Stands in for the emulation: it calls all memory shadowed, and copies nothing.
struct StandInShadowing : agent::Checker {
  StandInShadowing() { agent::checkers().needEveryLaunch = true; }

  void beforeCreate(agent::Creation& creation) override { creation.shadowed = true; }
  void placeMappedRegion(agent::Enqueue& map, agent::MappedRegion& /*mapped region*/) override {
    map.command->staged = true;
  }
};

}  // namespace bufscope::test
