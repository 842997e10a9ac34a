#include "tests/bench/costs.h"

#include <fmt/format.h>

#include <array>
#include <fstream>
#include <sstream>

#include "capture/posix/files.h"
#include "tests/bench/measure.h"

namespace bufscope::bench {
namespace {

struct Counts {
  double instructions = 0;
  double allocations = 0;
  double systemCalls = 0;
};

struct Limit {
  const char* load;
  long callsPerRound;
  Counts most;
};

// About a fifth above what docs/performance.md gives. A few system calls come with time, not calls.
constexpr std::array kAgentLimits{
    Limit{"calls", 1, {1700, 0.05, 0.1}},
    Limit{"heap", 1, {1850, 0.05, 0.2}},
    Limit{"beside", 4, {3300, 0.4, 0.2}},
    Limit{"maps", 2, {24'000, 20, 3.7}},
};
constexpr std::array kAnalysisLimits{
    Limit{"launch", 4, {13'000, 2.4, 0.2}},
    Limit{"maps", 2, {42'000, 13.5, 0.3}},
};

bool allocates(std::string_view function) {
  return function == "malloc" || function == "calloc" || function == "realloc" ||
         function.starts_with("operator new");
}

Counts readProfile(const std::string& file) {
  Counts counts;
  std::ifstream profile(file);
  bool isAllocator = false;
  std::string callee;
  for (std::string line; std::getline(profile, line);) {
    if (line.starts_with("fn=")) isAllocator = allocates(line.substr(3));
    if (line.starts_with("cfn=")) callee = line.substr(4);
    const double calls = line.starts_with("calls=") ? std::stod(line.substr(6)) : 0;
    if (allocates(callee) && !isAllocator) counts.allocations += calls;
    // Only under Valgrind, which has no vDSO, is that a system call.
    if (callee.starts_with("clock_gettime")) counts.systemCalls -= calls;
    if (line.starts_with("totals:")) {
      double systemCalls = 0;
      std::istringstream(line.substr(7)) >> counts.instructions >> systemCalls;
      counts.systemCalls += systemCalls;
    }
  }
  return counts;
}

bool judge(const char* who, const Limit& limit, Counts with, Counts without, long rounds) {
  const auto calls = static_cast<double>(rounds * limit.callsPerRound);
  const Counts each{(with.instructions - without.instructions) / calls,
                    (with.allocations - without.allocations) / calls,
                    (with.systemCalls - without.systemCalls) / calls};
  const bool holds = each.instructions > 0 && each.instructions <= limit.most.instructions &&
                     each.allocations <= limit.most.allocations &&
                     each.systemCalls <= limit.most.systemCalls;
  fmt::print("  {:10}{:8}{:8.0f} of {:<7.0f}{:7.2f} of {:<7.2f}{:7.2f} of {:<5.2f}{}\n", who,
             limit.load, each.instructions, limit.most.instructions, each.allocations,
             limit.most.allocations, each.systemCalls, limit.most.systemCalls,
             holds ? "" : "  TOO MANY");
  return holds;
}

}  // namespace

bool checkCosts(const std::filesystem::path& benchmarks, const std::filesystem::path& product) {
  constexpr long kRounds = 4000;
  const posix::TemporaryDirectory scratch;
  const std::string profile = scratch.path() / "profile";
  const std::string raw = scratch.path() / "costs.raw";
  const auto count = [&](const Words& around, const Words& command, const char* part) {
    measure(around +
            Words{"valgrind", "--log-file=/dev/null", "--tool=callgrind", "--collect-systime=yes",
                  "--compress-strings=no", "--callgrind-out-file=" + profile} +
            command);
    return readProfile(profile + part);
  };
  // This device runs commands inside the calls, so no thread's luck comes into it either.
  const Words plain{"env", "POCL_DEVICES=basic", "HWLOC_COMPONENTS=-x86"};
  const Words recording = plain + Words{product / "bufscope-target",
                                        "record",
                                        "--no-probe",
                                        "--device-times",
                                        "always",
                                        "-o",
                                        raw,
                                        "--"};
  const auto load = [&](const char* name, long rounds) {
    return Words{benchmarks / "bench_load", name, std::to_string(rounds)};
  };

  fmt::print("\nfor each call, with its limit\n  {:18}{:>12}{:>18}{:>19}\n", "", "instructions",
             "allocations", "system calls");
  // Valgrind's processor is another than the real one, so the driver compiles for it once.
  measure(plain + Words{"valgrind", "--quiet", "--tool=none"} + load("launch", 1));
  bool holds = true;
  for (const Limit& limit : kAgentLimits) {
    const Words rounds =
        Words{"--zero-before=timeRounds", "--dump-after=timeRounds"} + load(limit.load, kRounds);
    holds &=
        judge("agent", limit, count(recording, rounds, ".1"), count(plain, rounds, ".1"), kRounds);
  }
  for (const Limit& limit : kAnalysisLimits) {
    const auto analyse = [&](long rounds) {
      measure(recording + load(limit.load, rounds));
      measure({benchmarks / "bench_analysis", raw});  // Fills the cache of the kernels' facts.
      return count({}, {benchmarks / "bench_analysis", raw}, "");
    };
    holds &= judge("analysis", limit, analyse(6 * kRounds), analyse(kRounds), 5 * kRounds);
  }
  return holds;
}

}  // namespace bufscope::bench
