// Runs until it is interrupted, and then frees all that it holds. The first argument says what it
// keeps from each frame, the second for how many frames, and the third after how many it ends.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "tests/wrapped/programs/toolkit.h"

static volatile std::sig_atomic_t stopping = 0;

int main(int argc, char** argv) {
  const std::string keeps = argc > 1 ? argv[1] : "nothing";
  const int keptFrames = argc > 2 ? std::atoi(argv[2]) : 1 << 30;
  const int lastFrame = argc > 3 ? std::atoi(argv[3]) : 1 << 30;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stopping = 1; });

  Runtime runtime;
  const Buffer input(runtime, 1 << 19);
  const Buffer output(runtime);
  Buffer staging(runtime);
  std::vector<Buffer> history;
  std::vector<cl_event> events;
  std::vector<cl_sampler> samplers;
  int maps = 0;
  copy(runtime, input, output);
  finish(runtime);

  for (int frame = 0; stopping == 0 && frame < lastFrame; ++frame) {
    const std::string now = frame < keptFrames ? keeps : "nothing";
    if (now == "buffers" || now == "batches") history.emplace_back(runtime, 1 << 20);  // keeps buffers
    if (now == "batches" && history.size() == 12) history.clear();
    if (now == "events") events.push_back(mark(runtime));  // keeps events
    if (now == "maps") staging.map(), ++maps;
    if (now == "samplers") samplers.push_back(clCreateSampler(runtime.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, nullptr));  // keeps samplers
    // The first stays in use, and no kernel runs.
    clear(runtime, history.empty() ? output : history.front());
    finish(runtime);
    if (frame % 10 == 0) std::printf("frame %d of %d\n", frame, getpid());
    std::fflush(stdout);
    usleep(25'000);
  }
  if (argc > 4) _exit(0);

  while (maps-- > 0) staging.unmap();
  for (cl_event event : events) clReleaseEvent(event);
  for (cl_sampler sampler : samplers) clReleaseSampler(sampler);
}
