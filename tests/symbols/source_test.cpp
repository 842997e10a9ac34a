#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "model/symbols/source_file.h"
#include "model/symbols/variable_name.h"
#include "tests/symbols/scratch_directory.h"
#include "tests/symbols/variable_of.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

class SourceFile : public testing::Test {
 protected:
  std::string write(const std::string& bytes, const std::string& name = "source.c") const {
    std::ofstream(scratch_ / name, std::ios::binary) << bytes;
    return scratch_ / name;
  }

  ScratchDirectory scratch_;
};

TEST_F(SourceFile, ReadsWindowsFilesLikeAnyOther) {
  EXPECT_EQ(readSourceLines(write("a\n\nb\n")), (Lines{"a", "", "b"}));
  EXPECT_EQ(readSourceLines(write("\xef\xbb\xbfx\r\n\r\ny")), (Lines{"x", "", "y"}));
  EXPECT_EQ(readSourceLines(write("")), Lines());
}

TEST_F(SourceFile, ReplacesWhatIsNotUtf8) {
  EXPECT_EQ(
      readSourceLines(write("µs €😀\n\xb5s\n\xc0\x80\n\xed\xa0\x80\n\xf4\x90\x80\x80\n\xe2\x82")),
      (Lines{"µs €😀", "?s", "??", "???", "????", "??"}));
}

TEST_F(SourceFile, CutsLongLinesBetweenCharacters) {
  const std::string start(kMaxSourceLineBytes - 2, 'x');
  EXPECT_EQ(readSourceLines(write(start + "€\n" + start + "µs")), (Lines{start, start + "µ"}));
}

TEST_F(SourceFile, RefusesWhatIsNotSource) {
  ASSERT_EQ(mkfifo((scratch_ / "fifo").c_str(), 0600), 0);
  EXPECT_FALSE(readSourceLines(scratch_ / "fifo"));
  EXPECT_FALSE(readSourceLines(scratch_ / "."));
  EXPECT_FALSE(readSourceLines(scratch_ / "missing"));
  EXPECT_FALSE(readSourceLines(write({'a', '\0', 'b'})));
  EXPECT_FALSE(readSourceLines(write(std::string(kMaxSourceBytes + 1, 'x'))));
}

TEST_F(SourceFile, IsNewerOnlyIfBothExist) {
  const std::string source = write("");
  const std::string module = write("", "app");
  fs::last_write_time(module, fs::last_write_time(source) - std::chrono::seconds(5));
  EXPECT_TRUE(isNewerThan(source, module));
  EXPECT_FALSE(isNewerThan(module, source));
  EXPECT_FALSE(isNewerThan(source, scratch_ / "missing"));
  EXPECT_FALSE(isNewerThan(scratch_ / "missing", module));
}

/// A frame whose file name is the source text itself. In `marked`, @ stands before the frame's
/// column, or $ anywhere on its line if it has no column.
Frame frameIn(std::string marked, const std::string& function = "helper") {
  const std::size_t mark = marked.find_first_of("@$");
  const std::string_view above = std::string_view(marked).substr(0, mark);
  const int line = 1 + static_cast<int>(std::ranges::count(above, '\n'));
  const int column = marked[mark] == '$' ? 0 : static_cast<int>(mark - above.rfind('\n'));
  return {.function = function, .file = marked.erase(mark, 1), .line = line, .column = column};
}

Excerpt excerptOf(const Frame& frame) {
  Excerpt excerpt{.firstLine = 1};
  std::istringstream text(frame.file);
  for (std::string line; std::getline(text, line);) excerpt.lines.push_back(line);
  return excerpt;
}

struct Case {
  const char* name;
  const char* source;
  const char* caller = nullptr;
};

void expectNames(std::initializer_list<Case> cases) {
  for (const Case& each : cases) {
    Stack stack{{frameIn(each.source)}};
    if (each.caller) stack.frames.push_back(frameIn(each.caller, "main"));
    EXPECT_EQ(variableOf(stack, excerptOf), each.name) << each.source;
  }
}

TEST(VariableName, FollowsAssignments) {
  expectNames({
      {"in", "cl_mem in = clCreateBuffer@(c, 0, n, 0, 0);"},
      {"b", "cl_mem a = BUFFER(0), b = @BUFFER(0);"},
      {"ctx->in[i + 1]", "ctx->in[i + 1] = @clCreateBuffer(c);"},
      {"stages.back().out", "this->stages.back().out = @::clCreateBuffer(c);"},
      {"x", "if (!(x = @clCreateBuffer(c))) fail();"},
      {"x", "if (ok) x = (cl_mem)(@clCreateBuffer(c));"},
      {"p", "float *p = static_cast<float*>(@clSVMAlloc(c));"},
      {"x", "x = n > 0 ? @clCreateBuffer(c) : NULL;"},
      {"x", "x = cached(n) ? old[n] : @clCreateBuffer(c);"},
      {"x", "case 1: x = @clCreateBuffer(c); break;"},
      {"x", "@CHECK(err, x = clCreateBuffer(c, &err));"},
      {"x", "x = api->clCreateBuffer@(c);"},
  });
}

TEST(VariableName, ReadsPastLayoutCommentsAndStrings) {
  expectNames({
      {"x", "cl_mem x =  // y =\n  /* z = */ @clCreateBuffer(c,\n  0);"},
      {"x", "puts(\"/* (\\\" y = \"); c = '('; x = @clCreateBuffer(c);"},
      {"x", "it's the end of a comment ( */ x = @clCreateBuffer(c);"},
      {"x", "s = R\"cl(\n\" /* )cl\";\nx = @clCreateBuffer(c);"},
      {"x", "x =\n#if A(\n@clCreateBuffer(c);\n#endif"},
      {"x", "} } x = @clCreateBuffer(c,"},
  });
}

TEST(VariableName, FollowsCppDeclarations) {
  expectNames({
      {"in", "cl::Buffer in(c, 0,\n size(n)@);"},
      {"b", "cl::Buffer a(c), @b{c, 0, n};"},
      {"in", "cl::Buffer in = {c, 0, n@};"},
      {"in", "const auto in = @cl::Buffer(c, 0, n);"},
      {"in", "cl::Buffer in(@clCreateBuffer(c), true);"},
      {"in", "auto in = @std::make_shared<cl::Buffer>(c);"},
      {"in", "cl::Buffer* in = new cl::Buffer(c@);"},
      {"in", "in.reset(new @cl::Buffer(c));"},
      {"in", "@OCL_CHECK(err, cl::Buffer in(c, 0, n, nullptr, &err));"},
      {"out_", "Stage::Stage(int n) : in_(c, n), @out_(c, n) {}"},
      {"in_", "Stage(int n) noexcept\n : n_{n}, in_(@clCreateBuffer(c)) {}"},
      {"out_", "  in_(c, n),\n  @out_(c, n),\n  n_(n) {"},
  });
}

TEST(VariableName, NamesElementsAndFields) {
  expectNames({
      {"pool[]", "pool.push_back(@clCreateBuffer(c));"},
      {"s->pool[]", "s->pool.@emplace_back(c, 0, n);"},
      {"pool[]", "pool.push_back(std::make_unique<cl::Buffer>@(c));"},
      {"frames[1]", "cl_mem frames[] = {BUFFER(0), @BUFFER(0)};"},
      {"frames[0]", "std::array<cl_mem, 2> frames{@BUFFER(0), BUFFER(0)};"},
      {"s.out", "struct stage s = {.in = BUFFER(0), .out = @BUFFER(0)};"},
      {"in", "start({.in = @BUFFER(0)});"},
  });
}

TEST(VariableName, AsksTheCallerOfAHelper) {
  const char* local = "cl_mem helper(int n) {\n cl_mem b = @BUFFER(n);\n free(p);\n return b;\n}";
  const char* pointer = "void helper(int* err, cl_mem* out) {\n if (a) { *out = @BUFFER(0); }\n}";
  expectNames({
      {"x", "return @clCreateBuffer(c);", "cl_mem w = helper(0), x = @helper(1);"},
      {"x", local, "x = @helper(1);"},
      {"x", local, "w = wrap(1, 2); x = $helper(size(n));"},
      {"b", local, "use(@helper(1));"},
      {"b", local},
      {"x", "cl::Buffer @b(c);\nreturn std::move(b);", "auto x = helper@();"},
      {"x", "cl_mem b = @BUFFER(0);\nreturn err ? NULL : b;", "x = helper@();"},
      {"s.in", pointer, "int r = @helper(&err, &s.in);"},
      {"out", pointer, "@HELP(&a, &b);"},
      {"x", "auto helper(cl::Buffer& b) -> int { b = @cl::Buffer(c); }", "@helper(x);"},
      {"x", "void helper(cl_mem* o) { cl_mem b = @BUFFER(0); *o = b; }", "@helper(&x);"},
      {"b", "int helper() { cl_mem b = @BUFFER(0); return use(b); }", "int r = @helper();"},
      {"b", "void helper() { b = @BUFFER(0); }\ncl_mem get() { return b; }", "r = @helper();"},
  });
}

TEST(VariableName, ManagesWithoutAColumn) {
  expectNames({
      {"x", "$x = clCreateBuffer(c, 0, size(n));"},
      {"x", "x = clCreateBuffer(c,\n $0, n);"},
      {"x", "$x = BUFFER(sizeof(int));"},
      {"", "$cl_mem a = BUFFER(0), b = BUFFER(0);"},
  });
}

TEST(VariableName, IsEmptyRatherThanWrong) {
  expectNames({
      {"", "x = wrap(@clCreateBuffer(c));"},
      {"", "err = kernel.setArg(0, @cl::Buffer(c));"},
      {"", "Stage stage(c, @clCreateBuffer(c));"},
      {"", "bool ok = @clCreateBuffer(c) != NULL;"},
      {"", "bool ok = x == @clCreateBuffer(c);"},
      {"", "n = @cl::Buffer(c).getInfo<CL_MEM_SIZE>();"},
      {"", "x = 1; @clCreateBuffer(c);"},
      {"", "x = a ? f(1) : wrap(@BUFFER(0));"},
      {"", "Pair p = {1, @BUFFER(0)};"},
      {"", "return @clCreateBuffer(c);"},
      {"", "int edited@Since = size(n) + 1;"},
      {"", "struct @Stage { cl::Buffer a{c}, b{c}; };"},
      {"", "// x = @clCreateBuffer(c);"},
  });
  EXPECT_EQ(variableOf({}, excerptOf), "");
  EXPECT_EQ(variableOf({{frameIn("x = @f();")}}, [](const Frame&) { return Excerpt(); }), "");

  const Stack throughLibrary{{{.module = "/usr/lib/libclblast.so"}, frameIn("r = @Gemm(a);")}, 1};
  EXPECT_EQ(variableOf(throughLibrary, excerptOf), "");
}

}  // namespace
}  // namespace bufscope
