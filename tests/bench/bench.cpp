// Measures what docs/performance.md reports.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "capture/posix/files.h"
#include "tests/bench/measure.h"

namespace bufscope::bench {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsage = R"(usage: ./dev bench [--runs N] [PART...]

  calls launch camera    what a capture costs the program, in N interleaved runs (default 11)
  arguments              the same for setting a scalar argument
  python                 the same for calls from python3, under 2 and under 12 of its frames
  kernels                --check kernels on 300 frames of 1080p, beside oclgrind on one
  scale                  time, size and memory at a million and ten million calls
  shapes                 the same for programs that are hard on the analysis, at two sizes
  window                 the first picture, pans and zooms in ten million calls

With no PART it runs them all. The driver is PoCL, unless OCL_ICD_VENDORS or OCL_ICD_FILENAMES is set.
)";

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
    std::vector<std::pair<std::string, Words>> ways{
        {"plain", {}},
        {"bufscope", recording()},
        {"bufscope --check calls", recording({"--check", "calls"})}};
    if (name == "launch")
      ways.emplace_back("bufscope, no device times", recording({"--device-times", "never"}));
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
    fmt::print("\nshapes, each at a quarter and at full size\n");
    printHeading();
    for (const auto& [name, count] :
         {std::pair("buffers", 400'000), std::pair("leaks", 1'000'000),
          std::pair("threads", 256'000), std::pair("queues", 250'000), std::pair("maps", 1'000'000),
          std::pair("findings", 400'000), std::pair("arguments", 400'000)})
      for (const long part : {count / 4, count}) printCosts(name, part);
  }

  void window() const {
    const Measurement recorded = measure(recording() + load("buffers", 2'500'000));
    fmt::print("\n10 million calls and 100,000 buffers\n  recorder: {:.0f} MiB\n{}",
               recorded.peakMebibytes, measure({own_ / "bench_window", session_}).output);
  }

 private:
  Words load(const std::string& name, long count) const {
    if (name.starts_with("python"))
      return {"python3", PYTHON_LOAD, name.substr(name.find(' ') + 1), std::to_string(count)};
    return {own_ / "bench_load", name, std::to_string(count)};
  }

  Words recording(const Words& options = {}) const {
    return Words{product_ / "bufscope", "record", "-o", session_} + options + Words{"--"};
  }

  static void printHeading() {
    fmt::print("  {:9}{:>10}{:>11}{:>15}{:>16}{:>18}{:>14}\n", "load", "calls", "agent MiB",
               "stream B/call", "session B/call", "analysis calls/s", "analysis MiB");
  }

  /// The analysis is timed apart, from a raw capture, by the processor time that it takes.
  void printCosts(const std::string& name, long count) const {
    const std::string raw = scratch_.path() / "bench.raw";
    const LoadResult plain = resultOf(measure(load(name, count)));
    const LoadResult captured = resultOf(measure(
        Words{product_ / "bufscope-target", "record", "-o", raw, "--"} + load(name, count)));
    const Measurement analysis =
        measure({product_ / "bufscope", "report", raw, "--format", "json", "--fail-on", "never"});
    const std::string key = "\"calls\":";
    const double calls = std::stod(analysis.output.substr(
        analysis.output.find(key, analysis.output.find("\"capture\"")) + key.size(), 20));
    std::string session;
    if (name == "launch") {
      measure(recording() + load(name, count));
      session = fmt::format("{:.1f}", static_cast<double>(fs::file_size(session_)) / calls);
    }
    fmt::print("  {:9}{:10.0f}{:11.1f}{:15.1f}{:>16}{:18.0f}{:14.0f}\n", name, calls,
               captured.peakMebibytes - plain.peakMebibytes,
               static_cast<double>(fs::file_size(raw)) / calls, session,
               calls / analysis.cpuSeconds, analysis.peakMebibytes);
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
  const Words all{"calls",   "arguments", "launch", "camera", "python",
                  "kernels", "scale",     "shapes", "window"};
  if (runs < 1 || std::ranges::any_of(parts, [&](const auto& part) {
        return std::ranges::count(all, part) == 0;
      })) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  if (std::getenv("OCL_ICD_FILENAMES") == nullptr) setenv("OCL_ICD_VENDORS", "pocl.icd", 0);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const Bench bench(runs);
  for (const std::string& part : parts.empty() ? all : parts) {
    if (part == "calls") bench.overhead(part, 1'000'000, "ns a call", 1e9);
    if (part == "arguments") bench.overhead("scalars", 1'000'000, "ns a call", 1e9);
    if (part == "launch") bench.overhead(part, 100'000, "us a launch", 1e6);
    if (part == "camera") bench.overhead(part, 5000, "ms a frame", 1e3);
    if (part == "python")
      for (const char* name : {"python 2", "python 12"})
        bench.overhead(name, 500'000, "ns a call", 1e9);
    if (part == "kernels") bench.kernels();
    if (part == "scale") bench.scale();
    if (part == "shapes") bench.shapes();
    if (part == "window") bench.window();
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
