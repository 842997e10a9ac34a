#pragma once

#include "capture/wire/api.h"
#include "model/stream/frames.h"
#include "tests/support/product.h"

namespace bufscope::test {

using Counts = std::map<std::string, int>;

inline Environment operator+(Environment first, const Environment& second) {
  for (const auto& [name, value] : second) first[name] = value;
  return first;
}

/// Hands each record of a raw capture to `visit`, as the agent wrote it.
inline void readRaw(const std::string& file,
                    const std::function<void(const wire::Record&)>& visit) {
  const std::string bytes = readFile(file);
  std::size_t at = 0;
  FrameReader reader(
      [&](void* into, std::size_t size) {
        const std::size_t copied = bytes.copy(static_cast<char*>(into), size, at);
        at += copied;
        return copied;
      },
      file);
  while (const auto frame = reader.next()) EXPECT_TRUE(wire::decodeFrame(*frame, visit));
}

class CaptureTest : public ProductTest {
 protected:
  std::string raw() const { return path("test.raw"); }

  /// Records `program` into raw(), and expects the output and status that it has on its own.
  Outcome capture(const Words& program, const Environment& environment = pocl(),
                  const Words& options = {}) const {
    const Outcome plain = run(program, environment, path(""));
    Outcome recorded = run(Words{kTarget, "record", "-o", raw()} + options + Words{"--"} + program,
                           environment, path(""));
    EXPECT_EQ(recorded.out, plain.out);
    EXPECT_EQ(recorded.status, plain.status) << recorded.err;
    EXPECT_NE(plain.status, 99) << "the program's own check failed: " << plain.err;
    return recorded;
  }

  /// By function.
  Counts calls() const {
    Counts counts;
    readRaw(raw(), [&counts](const wire::Record& record) {
      if (record.kind != wire::Kind::CallBegin) return;
      const char* name = wire::infoOf(static_cast<wire::Api>(record.code)).name;
      ++counts[name != nullptr ? name : std::string(record.text)];
    });
    return counts;
  }

  /// The report, which is expected to be whole and to find no fault.
  Json cleanReport(const std::string& file) const {
    Json json = report(file);
    EXPECT_EQ(faultsIn(json), Words()) << json["findings"].dump(1);
    EXPECT_EQ(json["capture"]["lost_records"], 0);
    EXPECT_EQ(json["capture"]["complete"], true);
    return json;
  }
};

}  // namespace bufscope::test
