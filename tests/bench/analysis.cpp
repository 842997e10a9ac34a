// usage: bench_analysis RAW_CAPTURE
// Analyses it into a whole session, as a recording or the window does. Prints its calls and bytes.
#include <fmt/format.h>

#include <cstdio>

#include "model/session/open.h"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const auto session = bufscope::openSession(argv[1]);
  fmt::print("{} {}\n", session->summary().calls, std::filesystem::file_size(session->file()));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench_analysis: %s\n", error.what());
  return 1;
}
