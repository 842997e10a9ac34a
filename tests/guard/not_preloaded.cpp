// Without libbufscope-guard.so nothing is guarded, and that is said once.
#include <unistd.h>

#include <array>

#include "capture/agent/guard/guards.h"
#include "tests/guard/recorder.h"

int main() {
  using namespace bufscope::agent;
  static std::array<char, 1 << 18> array;
  const GuardedRange all{Range::of(array.data(), array.size()), Allowed::Nothing};
  setGuards(1, {&all, 1});
  setGuards(2, {&all, 1});
  if (getentropy(&array[array.size() / 2], 16) != 0) return 1;
  const auto remarks = bufscope::test::recordedRemarks();
  return remarks.size() == 1 && remarks[0].find("preloaded") != std::string::npos ? 0 : 2;
}
