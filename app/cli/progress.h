#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace bufscope {

/// A line on stderr, if that is a terminal, for work that turns out to take long. It is wiped when
/// this goes.
class Progress {
 public:
  explicit Progress(std::string doing);
  Progress(const Progress&) = delete;
  ~Progress();

  void show(const std::string& amount);
  /// Valid while this lives.
  std::function<void(double fraction)> inPercent();

 private:
  std::string doing_;
  bool isTerminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

class Session;
struct OpenOptions;
/// openSession(), with progress.
std::shared_ptr<Session> openShowingProgress(const std::string& file, OpenOptions options);

}  // namespace bufscope
