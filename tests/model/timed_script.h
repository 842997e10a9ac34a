#pragma once

#include "tests/model/script.h"

namespace bufscope::test {

inline constexpr Time kMs = 1'000'000;

/// A Script with a device whose commands take the time that the test says, so that no test of
/// speed depends on the machine.
class TimedScript : public Script {
 public:
  struct Lane {
    std::uint64_t queue = 0;
    std::uint64_t busyUntil = 0;
  };
  /// What a call asks for, and what the driver does.
  enum class Blocks { No, Yes, AllTheSame };

  explicit TimedScript(Observer* observer = nullptr, Observer* another = nullptr);

  Lane lane();
  std::uint64_t program(Time build, const std::string& options = "");
  std::uint64_t kernel(const std::string& name, Time creation = 0, std::uint64_t program = 0);
  void launch(Lane& lane, std::uint64_t kernel, std::uint64_t buffer, Time duration);
  void read(Lane& lane, std::uint64_t buffer, Time duration, Blocks blocks = Blocks::Yes);
  void mapAndUnmap(Lane& lane, std::uint64_t buffer, Time duration);
  void drain(Lane& lane);

  /// The notes of that rule, after finish().
  std::vector<Finding> notesOf(std::string_view rule) const;

  bool givesTimes = true;

 private:
  struct Running {
    std::uint64_t id = 0;
    std::uint64_t queued = 0;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  void enqueue(Lane& lane, wire::Api api, Fields inputs, Time duration, Blocks blocks);
  void passUntil(std::uint64_t time);
  void tellTimes();

  std::vector<Running> running_;
  std::uint64_t commands_ = 0;
};

}  // namespace bufscope::test
