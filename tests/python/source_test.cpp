// Choosing frames and reading names, for programs that are awkward to run.
#include <gmock/gmock.h>

#include "model/symbols/python_receiver.h"
#include "model/symbols/python_statement.h"
#include "model/symbols/user_frame.h"

namespace bufscope {
namespace {

Frame scriptAt(const std::string& file, const std::string& function = "f") {
  return {.function = function, .file = file, .line = 1, .module = std::string(kScriptModule)};
}

std::string blamedIn(const std::vector<Frame>& frames) {
  const Frame& frame = frames[findUserFrame(frames)];
  return frame.file.empty() ? frame.module : frame.file;
}

const std::string kSite = "/venv/lib/python3.12/site-packages/";

TEST(PythonFrames, TheInnermostOwnOneIsBlamed) {
  const Frame binding{.module = kSite + "pyopencl/_cl.cpython-312.so"};
  const Frame array = scriptAt(kSite + "pyopencl/array.py");
  const Frame app = scriptAt(kSite + "app/run.py");
  const Frame own = scriptAt("/home/me/test_app.py");
  const Frame standard = scriptAt("/usr/lib/python3.12/threading.py");
  const Frame launcher = scriptAt("/venv/bin/app", "<module>");
  EXPECT_EQ(blamedIn({binding, scriptAt("<generated code>"), array, app, own, launcher}), own.file);
  EXPECT_EQ(blamedIn({binding, array, app, launcher}), app.file);
  EXPECT_EQ(blamedIn({binding, array, app, standard}), app.file);
  EXPECT_EQ(blamedIn({binding, app, scriptAt("/home/me/bin/x", "<module>")}), "/home/me/bin/x");
  EXPECT_EQ(blamedIn({binding, array, scriptAt("<string>")}), "<string>");
  EXPECT_EQ(blamedIn({binding, array, standard}), array.file);

  const Frame library{.file = "/src/ocl.cpp", .line = 9, .module = "/opt/lib/libopencv_core.so"};
  EXPECT_EQ(blamedIn({library, {.module = kSite + "cv2/cv2.abi3.so"}, own}), own.file);
  EXPECT_EQ(blamedIn({{.module = "/home/me/fast.so"}, {.module = "/lib/libffi.so.8"}, own}),
            "/home/me/fast.so");
}

TEST(PythonFrames, OnlyTheUsersOwnBinariesWantDebugInformation) {
  for (const char* module : {"/home/me/app", "/home/me/fast.so", "/home/me/python_host"})
    EXPECT_TRUE(wantsDebugInfo({.module = module})) << module;
  for (const char* module : {"/opt/conda/bin/python3.8", "/opt/lib/libpython3.13t.so.1.0",
                             "/usr/lib/libopencv_core.so", "/usr/bin/clpeak", ""})
    EXPECT_FALSE(wantsDebugInfo({.module = module})) << module;
  EXPECT_FALSE(wantsDebugInfo(scriptAt("<string>")));
}

/// For the last line. `running` is the expression there, or empty as before Python 3.11.
std::string nameIn(const std::vector<std::string>& lines, const std::string& running = "") {
  Frame frame = scriptAt("a.py");
  frame.line = static_cast<int>(lines.size());
  if (!running.empty()) {
    frame.column = static_cast<int>(lines.back().find(running)) + 1;
    frame.offset = expressionEnd(frame.line, frame.column + static_cast<int>(running.size()) - 1);
  }
  return pythonReceiverIn(frame, {1, lines}, "", {.returned = true}).name;
}

TEST(PythonNames, ColumnsTellTheCallsOfALineApart) {
  const std::string line = "gray = convert(upload(image), 6)";
  EXPECT_EQ(nameIn({line}, "convert(upload(image), 6)"), "gray");
  EXPECT_EQ(nameIn({line}, "upload(image)"), "");
  EXPECT_EQ(nameIn({line}), "");
  EXPECT_EQ(nameIn({"a, b = make(1), make(2)"}, "make(2)"), "b");
  EXPECT_EQ(nameIn({"a, b = make(1), make(2)"}), "");
  EXPECT_EQ(nameIn({"a, b = make()"}, "make()"), "");
  EXPECT_EQ(nameIn({"c = a + b + 1"}, "a + b"), "");
  EXPECT_EQ(nameIn({"c = a + b + 1"}, "a + b + 1"), "c");
  EXPECT_EQ(nameIn({"c = a + make()"}, "make()"), "");
  EXPECT_EQ(nameIn({"if a == b: self.held['in'] = (make())"}, "make()"), "held[]");
  EXPECT_EQ(nameIn({"total += make()"}, "make()"), "");
  EXPECT_EQ(nameIn({"later = lambda: make()"}, "make()"), "");
  EXPECT_EQ(nameIn({"later = lambda: make()"}), "");
  EXPECT_EQ(nameIn({"later = lambda size=4: make()"}, "make()"), "");
}

TEST(PythonNames, AnExcerptMayStartInAStringOrEndInACall) {
  EXPECT_EQ(nameIn({"  int x = f(a;", "}\"\"\"", "data = cl.Buffer(context, len(x))"}), "data");
  EXPECT_EQ(nameIn({"data = cl.Buffer(context,"}), "");
  EXPECT_EQ(nameIn({"run(1,", "    out=make())"}, "make()"), "");
}

TEST(PythonNames, AFunctionOfOneStatementOnlyPassesItsCallAlong) {
  EXPECT_TRUE(isSolePythonStatement({1, {"def f(a):", "  'Text.'", "  g(a)", "", "f(1)"}}, 3));
  EXPECT_FALSE(isSolePythonStatement({1, {"def f(a):", "  g(a)", "  g(a)"}}, 2));
  EXPECT_FALSE(isSolePythonStatement({1, {"def f(a):", "  g(a)", "f(1)"}}, 3));
}

}  // namespace
}  // namespace bufscope
