#pragma once

#include <string>
#include <vector>

namespace bufscope::bench {

using Words = std::vector<std::string>;
Words operator+(Words first, const Words& second);

struct Measurement {
  std::string output;
  double seconds = 0;
  double cpuSeconds = 0;     ///< With that of its children.
  double peakMebibytes = 0;  ///< Of the process alone.
};

/// Throws std::runtime_error if the command fails.
Measurement measure(const Words& command);

struct Spread {
  double median;
  double low;  ///< This and `high` are the quartiles.
  double high;
};
Spread spreadOf(std::vector<double> samples);

}  // namespace bufscope::bench
