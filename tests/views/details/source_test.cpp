#include <gmock/gmock.h>
#include <sys/stat.h>

#include "tests/views/details/files.h"
#include "tests/views/details/pane_test.h"
#include "views/source/editor.h"
#include "views/source/syntax.h"

namespace bufscope {
namespace {

using testing::HasSubstr;
using SourcePaneTest = PaneTest;
using SourceFilesTest = ExampleRun;

TEST_F(SourcePaneTest, ABoardsFileIsLocatedOnceAndOpenedInTheEditor) {
  const std::filesystem::path local = scratch("-my $(work) {line}") / "board_program.c";
  std::filesystem::create_directory(local.parent_path());
  std::filesystem::copy_file(BOARD_SOURCE, local);
  const std::filesystem::path editor = scratch("editor");
  putBytes(editor, "#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$0.part\" && mv \"$0.part\" \"$0.got\"\n");
  std::filesystem::permissions(editor, std::filesystem::perms::owner_all);

  open({BOARD_PROGRAM, "busy_buffer"});
  EXPECT_THAT(shownText(), HasSubstr("/board/app/board_program.c is not on this machine"));
  press(Qt::Key_F4);
  click(named("locateSourceButton"));
  chooseFile("locateSourceDialog", local);
  EXPECT_THAT(shownText(), HasSubstr("This is today's file"));
  EXPECT_THAT(sourceLine(), HasSubstr("ADD(queue, whole"));

  type("editorCommand", "{file}");
  QTest::keyClick(named("editorCommand"), Qt::Key_Return);
  EXPECT_THAT(shownText(), HasSubstr("must begin with the editor's program"));
  EXPECT_FALSE(savedEditor());
  type("editorCommand", QString(editor.c_str()) + " +{line} {file}");
  QTest::keyClick(named("editorCommand"), Qt::Key_Return);
  const auto expectOpenedAt = [&](const StopButton* step) {
    ASSERT_TRUE(eventually([this] { return std::filesystem::exists(scratch("editor.got")); }));
    EXPECT_EQ(bytesIn(scratch("editor.got")),
              "+" + std::to_string(step->stop().frame->line) + '\n' +
                  std::filesystem::canonical(local).string() + '\n');
    std::filesystem::remove(scratch("editor.got"));
  };
  expectOpenedAt(row("busy_buffer"));

  reopen();
  click(row("mapped for writing"));
  EXPECT_THAT(sourceLine(), HasSubstr("MAP(whole"));
  click(named("openInEditorButton"));
  expectOpenedAt(row("mapped for writing"));
}

TEST_F(SourceFilesTest, OnlyRegularTextFilesAreFoundAndNoneIsRun) {
  const std::string folder = std::filesystem::canonical(scratch(""));
  const auto find = [&folder](const std::string& file) {
    return findSource({.file = file, .line = 1}, folder.c_str()).path.toStdString();
  };
  ASSERT_EQ(mkfifo(scratch("pipe.c").c_str(), 0600), 0);
  putBytes(scratch("binary.c"), {'a', '\0'});
  putBytes(scratch("--help.c"), "int x;\n");
  for (const char* name : {"pipe.c", "binary.c", "missing.c", "."})
    EXPECT_EQ(find(name), "") << name;
  EXPECT_EQ(find("--help.c"), folder + "/--help.c");

  rememberLocation("/board/src/other.c", (folder + "/other.c").c_str());
  EXPECT_EQ(find("/board/src/./--help.c"), folder + "/--help.c");
  EXPECT_EQ(find("/board/src--help.c"), "");
  forgetLocations();
  EXPECT_EQ(find("/board/src/--help.c"), "");

  putBytes(scratch("run.desktop"), "[Desktop Entry]\n");
  putBytes(scratch("script.c"), "#!/bin/sh\n");
  for (const char* name : {"run.desktop", "script.c"})
    EXPECT_THAT(startEditor({}, scratch(name).c_str(), 1).toStdString(), HasSubstr("might run"));
  EXPECT_THAT(startEditor("true {file}", "--help.c", 1).toStdString(), HasSubstr("not a regular"));
  EXPECT_THAT(editorProblem("sh -c \"vi {file}\"").toStdString(), HasSubstr("of its own"));
}

TEST(SyntaxTest, ColoursAnExcerptAndFindsTheEndOfACall) {
  const QStringList lines{"if */ return clFinish(\")\", // (", "  CL_TRUE, x1, 12);", "next();"};
  const auto kinds = classifySyntax(lines);
  const auto kindOf = [&](int line, const char* text) {
    return kinds[line][lines[line].indexOf(text)];
  };
  EXPECT_EQ(kindOf(0, "if"), Syntax::Comment);
  EXPECT_EQ(kindOf(0, "return"), Syntax::Keyword);
  EXPECT_EQ(kindOf(0, "clFinish"), Syntax::OpenCl);
  EXPECT_EQ(kindOf(0, ")"), Syntax::Literal);
  EXPECT_EQ(kindOf(1, "1,"), Syntax::Plain);
  EXPECT_EQ(kindOf(1, "12"), Syntax::Literal);
  EXPECT_EQ(endOfCall(lines, kinds, 0), 1);
}

TEST(SyntaxTest, ColoursPythonFromInsideALongString) {
  const QStringList lines{R"(int for; """)", "def f(): return cl.Buffer(a // 2, '#')  # if ("};
  const auto kinds = classifySyntax(lines, Language::Python);
  const auto kindOf = [&](int line, const char* text) {
    return kinds[line][lines[line].indexOf(text)];
  };
  EXPECT_EQ(kindOf(0, "for"), Syntax::Literal);
  EXPECT_EQ(kindOf(1, "def"), Syntax::Keyword);
  EXPECT_EQ(kindOf(1, "Buffer"), Syntax::OpenCl);
  EXPECT_EQ(kindOf(1, "//"), Syntax::Plain);
  EXPECT_EQ(kindOf(1, "#"), Syntax::Literal);
  EXPECT_EQ(kindOf(1, "if"), Syntax::Comment);
}

}  // namespace
}  // namespace bufscope
