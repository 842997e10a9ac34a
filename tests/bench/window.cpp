// usage: bench_window SESSION
// Times the real window at 1920 by 1080, from a wish until its answer has been drawn.
#include <fmt/format.h>
#include <sys/resource.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QSettings>
#include <QTemporaryDir>
#include <algorithm>
#include <cmath>
#include <random>

#include "app/gui/appearance.h"
#include "app/gui/main_window.h"
#include "views/timeline/timeline_view.h"

namespace bufscope {
namespace {

/// Until each query has been answered, and what it changed has been painted.
void drawAll(Document& document) {
  do {
    QApplication::processEvents(document.runner().idle() ? QEventLoop::AllEvents
                                                         : QEventLoop::WaitForMoreEvents);
    QApplication::sendPostedEvents();
  } while (!document.runner().idle());
}

double millisecondsOf(const QElapsedTimer& timer) {
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// Zooms in and out by the keys' step, from the whole run to single calls, and pans in between.
void timeMoves(const char* what, TimelineView& timeline) {
  std::mt19937 random(1);
  std::vector<double> times;
  const auto whole = static_cast<double>(timeline.run().to);
  double length = whole;
  double centre = whole / 2;
  double zoom = 1 / 1.5;
  for (int move = 0; move < 400; ++move) {
    if (move % 2 == 0) {
      length = std::clamp(length * zoom, 2e4, whole);
      if (length == 2e4 || length == whole) zoom = 1 / zoom;
    } else {
      centre += length * std::uniform_real_distribution(-0.5, 0.5)(random);
    }
    centre = std::clamp(centre, length / 2, whole - length / 2);
    QElapsedTimer timer;
    timer.start();
    timeline.showRange({std::llround(centre - length / 2), std::llround(centre + length / 2)});
    drawAll(timeline.document());
    times.push_back(millisecondsOf(timer));
  }
  std::sort(times.begin(), times.end());
  fmt::print(
      "  pan or zoom, {}: {:.1f} ms median, {:.1f} ms at the 95th percentile, {:.1f} ms at worst\n",
      what, times[times.size() / 2], times[times.size() * 95 / 100], times.back());
}

int run(int argc, char** argv) {
  QElapsedTimer timer;
  timer.start();
  const QTemporaryDir settings;
  qputenv("XDG_CONFIG_HOME", settings.path().toLocal8Bit());
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  setUpAppearance();
  MainWindow window;
  window.resize(1920, 1080);
  window.show();
  window.openFile(argv[1]);
  drawAll(window.document());
  if (window.workspace().phase() != Workspace::Phase::Showing) return 1;
  fmt::print("  first picture: {:.0f} ms\n", millisecondsOf(timer));

  auto& timeline = *window.findChild<TimelineView*>();
  timeMoves("buffers folded", timeline);
  const std::vector<BufferInfo>& buffers = window.document().overview()->buffers;
  window.document().reveal(Selection{.buffer = buffers.at(buffers.size() / 2).id});
  drawAll(window.document());
  timeMoves("buffers shown", timeline);

  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("  window: {} MiB\n", usage.ru_maxrss >> 10);
  return 0;
}

}  // namespace
}  // namespace bufscope

int main(int argc, char** argv) { return argc == 2 ? bufscope::run(argc, argv) : 2; }
