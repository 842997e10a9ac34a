// Measures what docs/performance.md reports.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "capture/posix/files.h"
#include "tests/bench/costs.h"
#include "tests/bench/measure.h"

namespace bufscope::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsage = R"(usage: ./dev bench [--runs N] [PART...]

  calls                  what a capture adds to a call, in N interleaved runs (default 11)
  launch camera          the same for launches and for frames
  wrapped python         the same through the C++ bindings, and through ctypes and PyOpenCL
  check                  camera with everything compared, beside reading as many bytes
  kernels                --check kernels on 300 frames of 1080p, beside oclgrind on one
  scale                  time, size and memory at a million and ten million calls
  shapes                 the same for programs that are hard on the analysis
  window                 the first picture, pans and zooms in 10 and 100 million calls
  costs                  instructions, allocations and system calls; fails past their limits

With no PART it runs them all. The driver is PoCL, unless OCL_ICD_VENDORS or OCL_ICD_FILENAMES is set.
)";

/// Distributions package PyOpenCL for this one.
constexpr const char* kPythonOfTheSystem = "/usr/bin/python3";

struct LoadResult {
  double seconds = 0;
  double peakMebibytes = 0;
};

LoadResult resultOf(const Measurement& run) {
  LoadResult result;
  std::istringstream(run.output) >> result.seconds >> result.peakMebibytes;
  result.peakMebibytes /= 1024;
  return result;
}

double numberIn(const std::string& json, const std::string& key) {
  return std::stod(json.substr(json.find('"' + key + "\":") + key.size() + 3, 24));
}

bool isOnPath(const std::string& program) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');)
    if (fs::exists(fs::path(folder) / program)) return true;
  return false;
}

class Bench {
 public:
  explicit Bench(int runs) : runs_(runs) {
    // Warms the kernel cache, and has the device probed once and for all.
    measure(recording() + load("launch", 1000));
  }

  void overhead(const std::string& name, long count, const char* unit, double perSecond) const {
    std::vector<std::pair<std::string, Words>> ways{{"plain", {}}, {"bufscope", recording()}};
    if (name == "camera") ways.emplace_back("--check calls", recording({"--check", "calls"}));
    if (name == "launch")
      for (const char* when : {"always", "never"})
        ways.emplace_back(fmt::format("--device-times {}", when),
                          recording({"--device-times", when}));
    if (isOnPath("cliloader"))
      ways.emplace_back("Intercept Layer", Words{"cliloader", "-q", "-ccl", "-cdt", "--dump-dir",
                                                 scratch_.path() / "peer"});
    std::vector<std::vector<double>> times(ways.size());
    std::vector<std::vector<double>> ratios(ways.size());
    for (int run = 0; run < runs_; ++run) {
      // Each goes first in its turn, so that none always follows the same other.
      for (std::size_t turn = 0; turn < ways.size(); ++turn) {
        const std::size_t way = (turn + run) % ways.size();
        const double seconds = resultOf(measure(ways[way].second + load(name, count))).seconds;
        times[way].push_back(seconds * perSecond / static_cast<double>(count));
        fs::remove_all(scratch_.path() / "peer");
      }
      for (std::size_t way = 0; way < ways.size(); ++way)
        ratios[way].push_back(times[way].back() / times[0].back());
    }
    fmt::print("\n{}: {} rounds, medians and quartiles of {} runs, in {}\n", name, count, runs_,
               unit);
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const Spread time = spreadOf(times[way]);
      const Spread ratio = spreadOf(ratios[way]);
      fmt::print("  {:26}{:9.2f} ({:.2f} to {:.2f})", ways[way].first, time.median, time.low,
                 time.high);
      if (way > 0)
        fmt::print(", adds {:.2f}, {:.3f} times ({:.3f} to {:.3f})",
                   time.median - spreadOf(times[0]).median, ratio.median, ratio.low, ratio.high);
      fmt::print("\n");
    }
  }

  void check() const {
    constexpr long kFrames = 500;
    constexpr double kFrameBytes = 1920 * 1080 * 4;
    std::vector<double> added;
    std::vector<double> ratios;
    double compared = 0;
    for (int run = 0; run < runs_; ++run) {
      const double plain = resultOf(measure(load("camera", kFrames))).seconds;
      const double checked =
          resultOf(measure(recording({"--budget", "100%"}) + load("camera", kFrames))).seconds;
      const double read = resultOf(measure(load("reading", kFrames))).seconds;
      // The four frames that warm it up are in the report too.
      compared =
          numberIn(report(session_).output, "fingerprinted_bytes") / kFrameBytes / (kFrames + 4);
      added.push_back((checked - plain) * 1e3 / kFrames);
      ratios.push_back((checked - plain) / (read - plain));
    }
    const Spread ratio = spreadOf(ratios);
    fmt::print(
        "\ncamera with everything compared: {:.1f} frames' bytes for each frame\n  adds {:.2f} ms, "
        "{:.2f} times ({:.2f} to {:.2f}) what reading five adds\n",
        compared, spreadOf(added).median, ratio.median, ratio.low, ratio.high);
  }

  void kernels() const {
    constexpr long kFrames = 300;
    const double plain = measure(load("filters", kFrames)).seconds;
    const double checked =
        measure(recording({"--check", "kernels"}) + load("filters", kFrames)).seconds;
    fmt::print(
        "\n{} frames of 1080p, through three kernels\n  plain: {:.1f} s\n  --check kernels: {:.1f} "
        "s\n",
        kFrames, plain, checked);
    const std::string report = measure({product_ / "bufscope", "report", session_}).output;
    const std::size_t coverage = report.find("note: Oclgrind");
    fmt::print("{}", report.substr(coverage, report.find("bench_load exited") - coverage));
    if (!isOnPath("oclgrind")) return;
    const double frame = resultOf(measure(Words{"oclgrind"} + load("filters", 1))).seconds;
    fmt::print("  oclgrind: {:.1f} s for one frame, so {:.0f} times as long for all\n", frame,
               frame * kFrames / checked);
  }

  void scale() const {
    fmt::print("\nlaunch, by length\n");
    printHeading();
    for (const long launches : {250'000, 2'500'000}) printCosts("launch", launches);
  }

  void shapes() const {
    fmt::print("\nshapes\n");
    printHeading();
    for (const auto& [name, count] :
         {std::pair("launch", 500'000), std::pair("buffers", 400'000),
          std::pair("leaks", 1'000'000), std::pair("threads", 512'000),
          std::pair("queues", 500'000), std::pair("maps", 1'000'000),
          std::pair("findings", 600'000), std::pair("arguments", 600'000)})
      printCosts(name, count);
  }

  bool costs() const { return checkCosts(own_, product_); }

  void window() const {
    for (const auto& [title, name, count] :
         {std::tuple("10 million calls and 100,000 buffers", "buffers", 2'500'000),
          std::tuple("100 million calls", "launch", 25'000'000)}) {
      const Measurement recorded = measure(recording() + load(name, count));
      fmt::print("\n{}\n  recorder: {:.0f} MiB, done {:.1f} s after a program of {:.1f} s\n{}",
                 title, recorded.peakMebibytes, recorded.seconds - resultOf(recorded).seconds,
                 resultOf(recorded).seconds, measure({own_ / "bench_window", session_}).output);
    }
  }

 private:
  Words load(const std::string& name, long count) const {
    const std::string rounds = std::to_string(count);
    if (name.starts_with("python"))
      return {"python3", BENCH_SOURCES "/load.py", name.substr(name.find(' ') + 1), rounds};
    if (name == "PyOpenCL") return {kPythonOfTheSystem, BENCH_SOURCES "/scripted.py", rounds};
    if (name == "wrapped") return {own_ / "bench_wrapped", rounds};
    return {own_ / "bench_load", name, rounds};
  }

  Measurement report(const std::string& file) const {
    return measure(
        {product_ / "bufscope", "report", file, "--format", "json", "--fail-on", "never"});
  }

  Words recording(const Words& options = {}) const {
    return Words{product_ / "bufscope", "record", "-o", session_} + options + Words{"--"};
  }

  static void printHeading() {
    fmt::print("  {:10}{:>9}{:>7}{:>16}{:>10}{:>24}{:>16}\n", "", "", "agent", "bytes a call",
               "the load", "into a session", "into a report");
    fmt::print("  {:10}{:>9}{:>7}{:>8}{:>8}{:>10}{:>10}{:>8}{:>6}{:>10}{:>6}\n", "load", "calls",
               "MiB", "stream", "session", "calls/s", "calls/s", "cores", "MiB", "calls/s", "MiB");
  }

  /// The analysis is timed apart, from a raw capture. A rate is the median of the runs.
  void printCosts(const std::string& name, long count) const {
    const std::string raw = scratch_.path() / "bench.raw";
    const LoadResult plain = resultOf(measure(load(name, count)));
    const LoadResult captured = resultOf(measure(
        Words{product_ / "bufscope-target", "record", "-o", raw, "--"} + load(name, count)));
    std::vector<double> sessionTimes;
    std::vector<double> reportTimes;
    Measurement session;
    Measurement reported;
    for (int run = 0; run < std::min(runs_, 3); ++run) {
      sessionTimes.push_back((session = measure({own_ / "bench_analysis", raw})).seconds);
      reportTimes.push_back((reported = report(raw)).seconds);
    }
    double calls = 0;
    double sessionBytes = 0;
    std::istringstream(session.output) >> calls >> sessionBytes;
    fmt::print("  {:10}{:9.0f}{:7.1f}{:8.1f}{:8.1f}{:10.0f}{:10.0f}{:8.1f}{:6.0f}{:10.0f}{:6.0f}\n",
               name, calls, captured.peakMebibytes - plain.peakMebibytes,
               static_cast<double>(fs::file_size(raw)) / calls, sessionBytes / calls,
               calls / captured.seconds, calls / spreadOf(sessionTimes).median,
               session.cpuSeconds / session.seconds, session.peakMebibytes,
               calls / spreadOf(reportTimes).median, reported.peakMebibytes);
  }

  int runs_;
  fs::path own_ = posix::programDirectory();
  fs::path product_ = own_ / "../../bin";
  posix::TemporaryDirectory scratch_;
  std::string session_ = scratch_.path() / "bench.bufscope";
};

int run(Words parts) {
  int runs = 11;
  if (parts.size() >= 2 && parts[0] == "--runs") {
    runs = std::atoi(parts[1].c_str());
    parts.erase(parts.begin(), parts.begin() + 2);
  }
  const Words all{"calls",   "launch", "camera", "wrapped", "python", "check",
                  "kernels", "scale",  "shapes", "window",  "costs"};
  if (runs < 1 || std::ranges::any_of(parts, [&](const auto& part) {
        return std::ranges::count(all, part) == 0;
      })) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  if (std::getenv("OCL_ICD_FILENAMES") == nullptr) setenv("OCL_ICD_VENDORS", "pocl.icd", 0);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  setenv("BUFSCOPE_TARGET", (posix::programDirectory() / "../../bin/bufscope-target").c_str(), 0);
  const Bench bench(runs);
  for (const std::string& part : parts.empty() ? all : parts) {
    if (part == "calls")
      for (const char* name : {"calls", "stack", "heap", "scalars"})
        bench.overhead(name, 1'000'000, "ns a call", 1e9);
    if (part == "launch")
      for (const char* name : {"launch", "beside"})
        bench.overhead(name, 200'000, "us a launch", 1e6);
    if (part == "camera") bench.overhead(part, 2000, "ms a frame", 1e3);
    if (part == "wrapped") bench.overhead(part, 200'000, "us a launch", 1e6);
    if (part == "python") {
      for (const char* name : {"python 2", "python 12"})
        bench.overhead(name, 500'000, "ns a call", 1e9);
      bench.overhead("PyOpenCL", 100'000, "us a launch", 1e6);
    }
    if (part == "check") bench.check();
    if (part == "kernels") bench.kernels();
    if (part == "scale") bench.scale();
    if (part == "shapes") bench.shapes();
    if (part == "window") bench.window();
    if (part == "costs" && !bench.costs()) return 1;
  }
  return 0;
}

}  // namespace
}  // namespace bufscope::bench

int main(int argc, char** argv) try {
  return bufscope::bench::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "bench: {}\n", error.what());
  return 1;
}
