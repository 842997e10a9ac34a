#include "app/cli/progress.h"

#include <unistd.h>

#include <cstdio>

#include "model/session/open.h"

namespace bufscope {

using namespace std::chrono_literals;

Progress::Progress(std::string doing)
    : doing_(std::move(doing)),
      isTerminal_(tcgetpgrp(STDERR_FILENO) == getpgrp()),
      next_(std::chrono::steady_clock::now() + 500ms) {}

Progress::~Progress() {
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::show(const std::string& amount) {
  const auto now = std::chrono::steady_clock::now();
  if (!isTerminal_ || now < next_) return;
  next_ = now + 100ms;
  shown_ = true;
  std::fprintf(stderr, "\rbufscope: %s, %s\033[K", doing_.c_str(), amount.c_str());
}

std::function<void(double)> Progress::inPercent() {
  return [this](double fraction) { show(std::to_string(static_cast<int>(100 * fraction)) + "%"); };
}

std::shared_ptr<Session> openShowingProgress(const std::string& file, OpenOptions options) {
  Progress progress("analysing");
  options.progress = progress.inPercent();
  return openSession(file, options);
}

}  // namespace bufscope
