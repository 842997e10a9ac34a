// usage: bench_analysis RAW_CAPTURE
// Analyses it into a whole session, as a recording or the window does.
#include <cstdio>

#include "model/session/open.h"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  std::printf("%llu\n",
              static_cast<unsigned long long>(bufscope::openSession(argv[1])->summary().calls));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_analysis: %s\n", error.what());
  return 1;
}
