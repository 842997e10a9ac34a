#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What the guards under test have recorded.
namespace bufscope::test {

struct RecordedFrame {
  std::string module;
  std::uint64_t offset = 0;
};

std::vector<RecordedFrame> recordedStack(std::uint32_t id);
std::vector<std::string> recordedRemarks();

}  // namespace bufscope::test
