#include "tests/bench/measure.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "capture/posix/files.h"
#include "capture/posix/spawn.h"
#include "capture/wire/clock.h"

namespace bufscope::bench {
namespace {

/// wait4() would count its children in, and so the program that it records.
double peakOf(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("VmHWM:")) return std::stod(line.substr(6)) / 1024;
  return 0;
}

}  // namespace

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Measurement measure(const Words& command) {
  auto [ours, theirs] = posix::makePipe();
  const std::uint64_t start = wire::now();
  const pid_t child = posix::spawn(command, {.descriptors = {{theirs.get(), STDOUT_FILENO}}});
  theirs.reset();
  Measurement result;
  for (std::string bytes(1 << 16, 0);;) {
    pollfd output{ours.get(), POLLIN, 0};
    const bool ready = poll(&output, 1, 20) > 0;
    result.peakMebibytes = std::max(result.peakMebibytes, peakOf(child));
    const ssize_t size = ready ? read(ours.get(), bytes.data(), bytes.size()) : 0;
    if (ready && size <= 0) break;
    result.output.append(bytes.data(), size);
  }
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0)
    throw std::runtime_error(fmt::format("{} has failed", fmt::join(command, " ")));
  result.seconds = static_cast<double>(wire::now() - start) / 1e9;
  for (const timeval& time : {usage.ru_utime, usage.ru_stime})
    result.cpuSeconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  return result;
}

Spread spreadOf(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t last = samples.size() - 1;
  return {(samples[last / 2] + samples[(last + 1) / 2]) / 2, samples[last / 4],
          samples[last - last / 4]};
}

}  // namespace bufscope::bench
