#pragma once

#include "model/database/sqlite.h"
#include "model/report/report.h"
#include "model/session/open.h"
#include "tests/fuzz/records.h"
#include "tests/support/product.h"

namespace bufscope::test {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline const std::string kSampleSession = BUFSCOPE_SOURCE_DIR "/tests/samples/session-1.bufscope";
inline const std::string kSampleCapture = BUFSCOPE_SOURCE_DIR "/tests/samples/stream-1.raw";
inline constexpr std::uint64_t kSampleCalls = 112;

/// The text of the Error that `job` throws.
template <typename Job>
std::string refusalOf(Job job) {
  try {
    job();
  } catch (const Error& error) {
    return error.what();
  }
  return "no refusal";
}

class DamageTest : public ProductTest {
 protected:
  /// Makes session() a session of the current version.
  void derive(const std::string& from = kSampleSession) const {
    const auto opened = openSession(from);
    fs::remove(session());
    writeFile(session(), "");
    Database(opened->file(), Database::Mode::Read).copyTo(session());
  }
  void alter(const std::string& sql) const {
    Database(session(), Database::Mode::Write).execute(sql.c_str());
  }
  std::string refusal() const {
    return refusalOf([this] { openSession(session()); });
  }
};

}  // namespace bufscope::test
