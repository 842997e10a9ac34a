#include "tests/reports/small_program.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class HtmlReport : public SmallProgramTest {
 protected:
  /// The page as Python's parser sees it: its elements and attributes, its text, and that of each
  /// picture.
  Json parse(const std::string& page) const {
    writeFile(path("page.html"), page);
    const Outcome parsed = run(
        {"python3", BUFSCOPE_SOURCE_DIR "/tests/reports/programs/read_html.py", path("page.html")});
    if (parsed.status != 0) throw std::runtime_error(parsed.err);
    return Json::parse(parsed.out);
  }
};

TEST_F(HtmlReport, HasEachFindingWithItsStepsSourceAndPicture) {
  const Outcome checked = bufscope({"check", "--format", "html", "--report-file", "out.html", "-o",
                                    session(), "--", kExample, "--frames", "20"});
  EXPECT_EQ(checked.status, 1);
  const Json page = parse(readFile(path("out.html")));
  const std::string text = page["text"];
  const Json findings = report()["findings"];
  for (const Json& finding : findings) {
    for (const char* part : {"title", "message", "fix", "drivers", "rule"})
      EXPECT_THAT(text, HasSubstr(finding[part].get<std::string>()));
    for (const Json& step : finding["related"])
      EXPECT_THAT(text, HasSubstr(step["role"].get<std::string>()));
  }
  EXPECT_THAT(text, HasSubstr("clEnqueueNDRangeKernel(queue_, denoise_"));
  EXPECT_THAT(text, HasSubstr("These checks cannot see"));
  EXPECT_EQ(page["pictures"].size(), findings.size());
}

TEST_F(HtmlReport, HasTheWholeTimelineWithoutASession) {
  run({kTarget, "record", "-o", path("raw"), "--", kExample, "--frames", "4"}, pocl());
  bufscope(
      {"check", "--format", "html", "--report-file", "out.html", "--", kExample, "--frames", "4"});
  for (const std::string& page :
       {bufscope({"report", "raw", "--format", "html"}).out, readFile(path("out.html"))}) {
    const std::string picture = parse(page)["pictures"].at(0);
    for (const char* drawn : {"Main thread", "queue 1", "mapped to invalidate", "denoise reads"})
      EXPECT_THAT(picture, HasSubstr(drawn));
  }
}

TEST_F(HtmlReport, KeepsCapturedTextAsText) {
  const std::string name = "</svg><img src=x onerror=\"a('{}')\">&lt;";
  const std::string comment = "// </pre><script>alert(1)</script>";
  const std::string file = capture("<i>", comment + "\n" + leakOn("left"), {"-g"}, name + "\xff");
  const std::string html = bufscope({"report", file, "--format", "html"}).out;
  const Json page = parse(html);
  EXPECT_THAT(page["text"].get<std::string>(),
              testing::AllOf(HasSubstr(name + "\uFFFD"), HasSubstr(comment), HasSubstr("<i>/app")));
  for (const char* element : {"img", "script", "i", "link"})
    EXPECT_THAT(page["elements"], Not(testing::Contains(element)));
  for (const char* attribute : {"src", "onerror"})
    EXPECT_THAT(page["attributes"], Not(testing::Contains(attribute)));
  EXPECT_THAT(html, Not(HasSubstr("://")));
}

TEST_F(HtmlReport, ListsWhatIsSuppressedAndOpensTrimmedSessions) {
  writeFile(path("known.supp"), "rule=event-leak # the vendor's\n");
  const Outcome outcome = bufscope({"report", capture("leaky", leakOn("left")), "--format", "html",
                                    "--suppress", "known.supp", "--fail-on", "warning"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(parse(outcome.out)["text"].get<std::string>(),
              testing::AllOf(HasSubstr("1 suppressed"), HasSubstr("the vendor's")));
  for (const char* sample : {"trimmed-1", "trimmed-2"}) {
    const std::string file =
        BUFSCOPE_SOURCE_DIR "/tests/samples/" + std::string(sample) + ".bufscope";
    EXPECT_THAT(
        parse(bufscope({"report", file, "--format", "html"}).out)["text"].get<std::string>(),
        HasSubstr("dropped for --max-size"));
  }
}

}  // namespace
}  // namespace bufscope::test
