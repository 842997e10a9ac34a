// What becomes of a script's lines, with Debian's Python.
#include "capture/wire/scripts.h"
#include "model/database/sqlite.h"
#include "tests/fuzz/records.h"
#include "tests/python/python_test.h"

namespace bufscope::test {
namespace {

const std::string kQuoted = "left.unmap(pointer)  # first";

class Scripts : public BoardTest {
 protected:
  void SetUp() override {
    NEEDS(std::filesystem::exists(kDebianPython), "Python");
    writeFile(script(), readFile(kScripts + "mistakes.py"));
  }

  std::string script() const { return path("app.py"); }
  Outcome recordScript(const Words& arguments, const Words& options = {}) const {
    return record(Words{kDebianPython, script()} + arguments, withMinicl(),
                  options + Words{"--no-probe"});
  }
  std::string rawCapture() const {
    run({kTarget, "record", "--no-probe", "-o", path("raw"), "--", kDebianPython, script(),
         "twice"},
        withMinicl());
    return path("raw");
  }
  std::string textOf(const std::string& file, const Words& options = {}) const {
    return bufscope(Words{"report", file} + options).out;
  }
};

TEST_F(Scripts, ALibrarysBuffersAreNamedAfterItsCallAndItsPoolIsItsOwn) {
  NEEDS(run({kDebianPython, "-c", "import cv2"}).status == 0, "OpenCV");
  Environment environment = pocl();
  environment.insert(
      {{"OPENCV_OPENCL_DEVICE", ":CPU:"}, {"OPENCV_OPENCL_BUFFERPOOL_LIMIT", "64MB"}});
  record({kDebianPython, kScripts + "opencv_pool.py"}, environment);
  const Json json = report();
  std::set<std::string> names;
  for (const Json& buffer : json["buffers"]) names.insert(buffer["name"].get<std::string>());
  EXPECT_THAT(names, ElementsAre("cv2.UMat(image)", "cv2.resize()", "gray"));
  EXPECT_THAT(labelsOfRule(json, "alive-at-exit"), testing::IsEmpty());
  // Debian's Python is not position-independent, and has glibc's allocator all the same.
  EXPECT_THAT(json["capture"]["unjudged"].dump(), testing::Not(testing::HasSubstr("heap arrays")));
}

TEST_F(Scripts, PyOpenClsFramesAreSkipped) {
  NEEDS(run({kDebianPython, "-c", "import pyopencl"}).status == 0, "PyOpenCL");
  record({kDebianPython, kScripts + "mapped_view.py"});
  const Json json = report();
  EXPECT_THAT(labelsOfRule(json, "kernel-on-mapped-buffer"), ElementsAre("launch"));
  EXPECT_THAT(json["findings"][0]["fix"].get<std::string>(), testing::HasSubstr(".base.release()"));
  Words names;
  for (const Json& buffer : json["buffers"]) {
    names.push_back(buffer["name"]);
    EXPECT_EQ(labelAt(buffer["created_at"]), names.back());
  }
  EXPECT_THAT(names, ElementsAre("data", "values", "doubled"));
}

TEST_F(Scripts, TheUsersOwnExtensionIsBlamedAndTheScriptNamesItsBuffer) {
  recordScript({"extension", testProgram("libpython_extension.so")});
  const Json json = report();
  EXPECT_EQ(json["findings"][0]["location"]["function"], "unmapWrongly");
  EXPECT_THAT(textOf(session()),
              testing::ContainsRegex("called from .*app.py:[0-9]+, in extension"));
  EXPECT_EQ(json["buffers"][0]["name"], "handle");
}

TEST_F(Scripts, SarifDiffAndSuppressionsFollowLinesThatMove) {
  recordScript({"twice"});
  const Json sarif = Json::parse(textOf(session(), {"--format", "sarif"}));
  const Json region = sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"];
  EXPECT_EQ(region["startLine"], lineWith(script(), kQuoted));
  EXPECT_THAT(region["snippet"]["text"], HasSubstr(kQuoted));
  std::filesystem::rename(session(), path("before"));

  std::string text = readFile(script());
  writeFile(script(), "\n\n" + text.replace(text.find(kQuoted), kQuoted.size(), "pass"));
  recordScript({"twice"});
  const Json diff =
      Json::parse(bufscope({"diff", path("before"), session(), "--format", "json"}).out);
  EXPECT_THAT(diff["new"], IsEmpty());
  ASSERT_EQ(diff["fixed"].size(), 1U);
  EXPECT_EQ(diff["fixed"][0]["location"]["line"], region["startLine"]);

  bufscope({"report", session(), "--generate-suppressions", "app.supp"});
  EXPECT_THAT(readFile(path("app.supp")), HasSubstr("file=app.py function=twice buffer=right"));
  const Json left =
      Json::parse(textOf(path("before"), {"--suppress", "app.supp", "--format", "json"}));
  ASSERT_THAT(faultsIn(left), ElementsAre("bad-unmap"));
  EXPECT_EQ(left["findings"][0]["location"]["line"], region["startLine"]);
}

TEST_F(Scripts, ASessionThatIsAnalysedAfreshNeedsNoScript) {
  recordScript({"twice"});
  const std::string before = textOf(session());
  EXPECT_THAT(before, HasSubstr(kQuoted));
  const Json buffers = report()["buffers"];
  std::filesystem::remove(script());
  EXPECT_EQ(textOf(session(), {"--sysroot", path("")}), before);
  Database(session(), Database::Mode::Write).run("DROP TABLE findings");
  EXPECT_THAT(textOf(session()), HasSubstr(kQuoted));
  EXPECT_EQ(report()["buffers"], buffers);
}

TEST_F(Scripts, OmittedSourceIsNowhereInTheSession) {
  recordScript({"twice"}, {"--omit", "source"});
  EXPECT_THAT(readFile(session()), Not(HasSubstr(kQuoted)));
  EXPECT_EQ(report()["buffers"][0]["name"], "left");
}

TEST_F(Scripts, OnlyTheTextThatRanIsQuoted) {
  const std::string raw = rawCapture();
  EXPECT_THAT(textOf(raw), HasSubstr(kQuoted));
  std::filesystem::create_directory(path("copy"));
  std::filesystem::copy_file(script(), path("copy/app.py"));
  writeFile(script(), readFile(script()) + "# edited\n");
  EXPECT_THAT(textOf(raw), testing::AllOf(Not(HasSubstr(kQuoted)), HasSubstr("has changed")));
  EXPECT_THAT(textOf(raw, {"--source-map", path("") + "=" + path("copy")}), HasSubstr(kQuoted));

  recordScript({"edit"});
  EXPECT_THAT(textOf(session()), testing::AllOf(Not(HasSubstr(kQuoted)), HasSubstr("has changed")));
}

TEST_F(Scripts, ACaptureCannotQuoteAFileThatItOnlyNames) {
  const fuzz::Records real = fuzz::recordsOfCapture(readFile(rawCapture()));
  std::string secret;
  for (int line = 0; line < 50; ++line) secret += "password = 1\n";
  wire::ScriptDigest digest;
  digest.add(secret);
  const auto quotes = [&](const std::string& file, std::uint64_t claimed) {
    fuzz::Records records = real;
    for (fuzz::OwnedRecord& record : records) {
      if (record.kind != wire::Kind::ScriptLine || !record.text.starts_with(script())) continue;
      record.text.replace(0, script().size(), path(file));
      record.values.back() = claimed;
    }
    writeFile(path("crafted"), fuzz::captureOf({fuzz::plainOf(records)}));
    return textOf(path("crafted")).find("password") != std::string::npos;
  };
  writeFile(path("settings.py"), secret);
  writeFile(path("key"), secret);
  std::filesystem::create_symlink(path("key"), path("link.py"));
  EXPECT_TRUE(quotes("settings.py", digest.value()));
  EXPECT_FALSE(quotes("settings.py", 1));
  EXPECT_FALSE(quotes("key", digest.value()));
  EXPECT_FALSE(quotes("link.py", digest.value()));
}

TEST_F(Scripts, ABoardSendsItsScript) {
  // In each process this path leads elsewhere, so the desktop has no such file.
  const std::string there = "/proc/self/cwd/tool";
  writeFile(path("tool"), "#!/usr/bin/env python3\n" + readFile(script()));
  serveWith({kTarget}, {"--no-probe", "--", kDebianPython, there, "twice"}, withMinicl());
  ASSERT_EQ(connect().status, 0);
  const Json json = report();
  EXPECT_EQ(json["findings"][0]["location"]["file"], there);
  EXPECT_EQ(json["buffers"][0]["name"], "left");
  EXPECT_THAT(textOf(session()), HasSubstr(kQuoted));
}

TEST_F(Scripts, AForkedChildSaysItsLinesAgain) {
  recordScript({"fork"});
  const Json json = report();
  ASSERT_THAT(labelsOfRule(json, "failed-call"), ElementsAre("fork"));
  EXPECT_THAT(textOf(session()), HasSubstr("[failed-call] (2 times)"));
}

TEST_F(Scripts, EndlessGeneratedCodeIsShownAtItsCaller) {
  recordScript({"generate"});
  EXPECT_EQ(labelAt(report()["buffers"][0]["created_at"]), "generate");
  EXPECT_THAT(textOf(session()), HasSubstr("more lines of Python"));
  EXPECT_LT(Database(session(), Database::Mode::Write).value<int>("SELECT count(*) FROM addresses"),
            2200);
}

TEST_F(Scripts, OneThatLocksItsOwnFileKeepsTheLock) {
  EXPECT_EQ(recordScript({"lock"}).out, "still locked\n");
}

}  // namespace
}  // namespace bufscope::test
