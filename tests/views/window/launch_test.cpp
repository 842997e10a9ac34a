#include <gmock/gmock.h>

#include <QClipboard>
#include <QComboBox>
#include <QFile>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QTest>
#include <csignal>
#include <fstream>

#include "app/gui/launch/inheritance.h"
#include "app/gui/launch/shell_words.h"
#include "model/data/error.h"
#include "tests/views/window/window_user.h"

namespace bufscope {
namespace {

QString shellOutput(const QString& script) {
  QProcess shell;
  shell.start("sh", {"-c", script});
  shell.waitForFinished(-1);
  return QString::fromUtf8(shell.readAllStandardOutput());
}

TEST(ShellWords, SplitAndQuoteAsAShellDoes) {
  const QString typed = R"( plain "two words" 'it'\''s' '' a\ b "\"\$\n" '\' x"y"z )";
  EXPECT_EQ(splitWords(typed).join('|') + '|', shellOutput("printf '%s|' " + typed));
  EXPECT_EQ(splitWords("$HOME *.c > out"), (QStringList{"$HOME", "*.c", ">", "out"}));
  for (const char* open : {"'a", "\"a", "a\\"}) EXPECT_THROW(splitWords(open), Error);

  const QStringList words{"", "a b", "it's", "$HOME", "*", "~", "#", "a\nb", "é", "`x`;\\"};
  EXPECT_EQ(splitWords(joinWords(words)), words);
  EXPECT_EQ(shellOutput("printf '%s|' " + joinWords(words)), words.join('|') + '|');
}

using LaunchTest = WindowUser;

TEST_F(LaunchTest, SaysWhatIsWrongAndShowsTheCommandLine) {
  QDir(path("")).mkdir("a dir");
  QFile(path("a dir/notes")).open(QIODevice::WriteOnly);
  expectDialogs({[this](QWidget& dialog) {
    const auto refuses = [&](const char* field, const QString& text, const QString& message) {
      type(dialog, field, text);
      EXPECT_TRUE(shows(dialog, message)) << message.toStdString();
      EXPECT_FALSE(named(dialog, "Launch").isEnabled());
    };
    EXPECT_THAT(nameless(dialog), testing::IsEmpty());
    refuses("Program", "sh -c true", "Arguments go in their own field");
    refuses("Directory", path("nowhere"), "There is no directory");
    refuses("Directory", path("a dir"), "There is no program");
    refuses("Program", "notes", "Write ./notes");
    refuses("Program", "./notes", "is not executable");
    type(dialog, "Program", "sh");
    refuses("Environment", "<b>NAME", "NAME=value on each line, not “<b>NAME”");
    type(dialog, "Environment", "GREETING=it's $5");
    refuses("Arguments", "-c 'true", "do not close it");
    type(dialog, "Arguments", "-c \"true; true\"");
    QTest::keyClick(&named(dialog, "Check"), Qt::Key_Up);
    click(dialog, "Emulate a non-coherent driver");

    click(dialog, "Copy the command line");
    EXPECT_EQ(QGuiApplication::clipboard()->text(),
              "cd '" + path("a dir") +
                  "' && GREETING='it'\\''s $5' bufscope run --check calls "
                  "--emulate noncoherent -- sh -c 'true; true'");
    QTest::keyClick(&dialog, Qt::Key_Escape);
  }});
  press(Qt::Key_L, Qt::ControlModifier);
  EXPECT_EQ(window_.workspace().phase(), Workspace::Phase::Empty);
  EXPECT_TRUE(launchHistory().isEmpty());
}

TEST_F(LaunchTest, AFailedRunShowsItsOutputAndCanBeEdited) {
  rememberEnvironment();
  qputenv("SET_BY_QT", "leaked");
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  expectDialogs({[this](QWidget& dialog) {
    type(dialog, "Program", "sh");
    type(dialog, "Arguments",
         R"(-c 'echo "$WORD [$SET_BY_QT]"; pwd; sh -c "kill -PIPE \$\$"; echo "status $?"')");
    type(dialog, "Directory", path(""));
    type(dialog, "Environment", "WORD=<b>hello");
    auto& driver = named<QComboBox>(dialog, "Driver");
    driver.setCurrentIndex(driver.findData("pocl"));
    QTest::keyClick(&named(dialog, "Arguments"), Qt::Key_Return);
  }});
  click("Launch…");
  std::signal(SIGPIPE, before);
  ASSERT_TRUE(eventually([this] { return shows(window_, "Nothing was recorded"); }));
  EXPECT_TRUE(shows(window_, "OpenCL"));
  const std::string output =
      named<QPlainTextEdit>(window_, "The end of its output").toPlainText().toStdString();
  EXPECT_THAT(output, testing::StartsWith("<b>hello []\n" + scratch("").parent_path().string()));
  EXPECT_THAT(output, testing::EndsWith("status " + std::to_string(128 + SIGPIPE)));
  EXPECT_THAT(nameless(window_), testing::IsEmpty());

  expectDialogs({[](QWidget& dialog) {
    EXPECT_EQ(named<QPlainTextEdit>(dialog, "Environment").toPlainText(), "WORD=<b>hello");
    EXPECT_EQ(named<QComboBox>(dialog, "Driver").currentData(), "pocl");
    type(dialog, "Program", EXAMPLE_PROGRAM);
    type(dialog, "Arguments", "--frames 2");
    click(dialog, "Launch");
  }});
  press(Qt::Key_Return);
  awaitSession();
  EXPECT_EQ(overview().summary.exitCode, 0);
  EXPECT_TRUE(overview().summary.keepsOutput);

  // Each program comes back with all that was set for it.
  expectDialogs({[](QWidget& dialog) {
    EXPECT_EQ(named<QLineEdit>(dialog, "Arguments").text(), "--frames 2");
    QTest::keyClick(&named(dialog, "Program"), Qt::Key_Down);
    EXPECT_EQ(named<QComboBox>(dialog, "Program").currentText(), "sh");
    EXPECT_TRUE(named<QLineEdit>(dialog, "Arguments").text().startsWith("-c 'echo"));
    click(dialog, "Cancel");
  }});
  click("Launch…");
}

TEST_F(LaunchTest, AScriptIsGivenToPython) {
  std::ofstream(scratch("app.py")) << "import pyopencl\n";
  expectDialogs({[this](QWidget& dialog) {
    EXPECT_EQ(named<QComboBox>(dialog, "Program").currentText(), "python3");
    EXPECT_EQ(named<QLineEdit>(dialog, "Arguments").text(), path("app.py"));
    type(dialog, "Program", "app.py");
    EXPECT_TRUE(shows(dialog, "write python3 here"));
    click(dialog, "Cancel");
  }});
  drop(path("app.py"));
  awaitReplies();
}

TEST_F(LaunchTest, AFileNeverRunsItsCommandUnseen) {
  const std::filesystem::path file = record(example(2));
  drop(file.c_str());
  awaitSession();
  const auto cancelHaving = [](const QString& arguments, bool cautioned) {
    return [=](QWidget& dialog) {
      EXPECT_EQ(named<QComboBox>(dialog, "Program").currentText(), EXAMPLE_PROGRAM);
      EXPECT_EQ(named<QLineEdit>(dialog, "Arguments").text(), arguments);
      EXPECT_EQ(shows(dialog, "comes from the session's file"), cautioned);
      click(dialog, "Cancel");
    };
  };
  expectDialogs({cancelHaving("--frames 2", true), cancelHaving("", false)});
  click("Run again");
  drop(EXAMPLE_PROGRAM);
  awaitReplies();
  EXPECT_EQ(window_.workspace().run(), nullptr);
  EXPECT_EQ(window_.workspace().file(), file);
}

}  // namespace
}  // namespace bufscope
