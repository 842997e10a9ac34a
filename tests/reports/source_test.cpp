#include "tests/reports/small_program.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class QuotedSource : public SmallProgramTest {
 protected:
  std::string rawCaptureOf(const std::string& program) const {
    run({kTarget, "record", "-o", path("raw"), "--", program}, pocl());
    return path("raw");
  }
};

TEST_F(QuotedSource, IsNeverAFileThatIsNoSource) {
  writeFile(path("id_rsa"), "the secret\n");
  std::filesystem::create_symlink(path("id_rsa"), path("link.c"));
  for (const std::string& named : {path("id_rsa"), path("link.c")}) {
    const std::string raw =
        rawCaptureOf(build("app", "#line 1 \"" + named + "\"\n" + leakOn("left")));
    const std::string text = bufscope({"report", raw}).out;
    EXPECT_THAT(text, HasSubstr("event-leak"));
    EXPECT_THAT(text, Not(HasSubstr("the secret")));
  }
}

TEST_F(QuotedSource, ComesOnlyFromTheBinaryThatRan) {
  const std::string raw = rawCaptureOf(build("app", leakOn("left"), {"-g", "-Wl,--build-id=none"}));
  build("app", leakOn("left"));
  EXPECT_THAT(bufscope({"report", raw}).out, Not(HasSubstr("camera.c")));
}

TEST_F(QuotedSource, IsLeftOutOnceTheFileHasChanged) {
  const std::string raw = rawCaptureOf(build("app", leakOn("left")));
  writeFile(path("app/src/camera.c"), "\n\nanother line\n");
  std::filesystem::last_write_time(
      path("app/src/camera.c"),
      std::filesystem::last_write_time(path("app/app")) + std::chrono::seconds(5));
  const std::string text = bufscope({"report", raw}).out;
  EXPECT_THAT(text, HasSubstr("camera.c:3"));
  EXPECT_THAT(text, HasSubstr("is newer than the program"));
  for (const char* format : {"text", "sarif"})
    EXPECT_THAT(bufscope({"report", raw, "--format", format}).out, Not(HasSubstr("another line")));
}

}  // namespace
}  // namespace bufscope::test
