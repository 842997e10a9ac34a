#include <sys/socket.h>
#include <sys/stat.h>

#include <csignal>

#include "capture/link/channel.h"
#include "tests/remote/board_test.h"

namespace bufscope::test {
namespace {

using link::Type;

const Words kTidyErrand{kErrand, "make", "say", "hello", "release"};

std::string hello(std::uint64_t version = link::kVersion, const std::string& text = "9.8.7") {
  return link::encode({Type::Hello, link::kMagic, version, text});
}

class Serving : public BoardTest {
 protected:
  /// All that the server says to these bytes, until it hangs up.
  std::string answerTo(const std::string& bytes) const {
    const posix::Descriptor socket = connectTo(address());
    send(socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    std::string answer;
    for (char byte = 0; read(socket.get(), &byte, 1) == 1;) answer += byte;
    return answer;
  }

  /// All that it says to one who has the token, until it hangs up.
  std::string answerTo(const link::Message& request) const {
    link::Channel channel(connectTo(address()), link::Role::Inspector, kToken);
    channel.send(request);
    std::string answer;
    while (!channel.isBroken()) {
      pollfd waiting = channel.interest();
      poll(&waiting, 1, -1);
      channel.exchange();
      while (const auto message = channel.next()) answer += message->text;
    }
    EXPECT_TRUE(channel.isSecure());
    return answer;
  }

  void expectServed() const {
    const Outcome outcome = connect();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, "hello\n");
  }
};

TEST_F(Serving, TheCommandThatItPrintsWorks) {
  const Child board(loggedTo(boardLog(), Words{kTarget, "serve", "--listen", "0", "--no-probe",
                                               "--", kErrand, "say", "hello", "exit", "7"}),
                    {{"BUFSCOPE_TOKEN", ""}});
  awaitText(boardLog(), "Only this machine can connect");
  const std::string printed = readFile(boardLog());
  const std::size_t start = printed.find("BUFSCOPE_TOKEN=");
  std::string command = printed.substr(start, printed.find('\n', start) - start);
  ASSERT_THAT(command, testing::MatchesRegex("BUFSCOPE_TOKEN=[0-9a-f]{32} bufscope run "
                                             "--connect 127\\.0\\.0\\.1:[0-9]+"));
  command.replace(command.find("bufscope run"), 12, R"("$0" record -o "$1")");
  const Outcome outcome = run({"sh", "-c", command, kBufscope, session()});
  EXPECT_EQ(outcome.status, 7) << outcome.err;
  EXPECT_EQ(outcome.out, "hello\n");
}

TEST_F(Serving, GivesTheReportOfALocalRunEachTime) {
  const Words program{kErrand, "make", "calls", "100"};
  record(program, {}, {"--no-probe"});
  const Json local = essenceOf(report());
  ASSERT_THAT(report()["findings"], Not(IsEmpty()));
  serve(program);
  for (int runs = 0; runs < 2; ++runs) {
    std::filesystem::remove(session());
    EXPECT_EQ(connect().status, 0);
    EXPECT_EQ(essenceOf(report()), local);
  }
}

TEST_F(Serving, SnapshotsWaitForTheLinkAndCostNoCalls) {
  Environment environment = pocl();
  environment["VARIANT"] = "1";
  serveWith(
      {kTarget},
      {"--no-probe", "--spool-limit", "2M", "--", testProgram("snapshot_programs"), "same_weights"},
      environment);
  const Outcome outcome = connect({"--snapshots", "all"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json json = report();
  EXPECT_EQ(json["capture"]["lost_records"], 0);
  ASSERT_EQ(json["snapshots"].size(), 8);
  for (const Json& launch : json["snapshots"]) EXPECT_EQ(launch["buffers"][0]["before"], true);
}

TEST_F(Serving, TheDesktopPicksTheCheckLevelAndNothingElse) {
  serve(kTidyErrand, {"--check", "calls"});
  connect();
  EXPECT_EQ(report()["capture"]["check"], "calls");
  connect({"--check", "access"});
  EXPECT_EQ(report()["capture"]["check"], "access");
  EXPECT_EQ(report()["capture"]["emulated"], true);
  EXPECT_THAT(connect({"--", "true"}).err, HasSubstr("the program is the one that"));
  EXPECT_THAT(answerTo(link::Message{Type::Bridge, 1, 1, "true"}),
              HasSubstr("it asked for no run"));
}

TEST_F(Serving, KernelsOfABoardAreSimulatedOnTheDesktop) {
  NEEDS(hasSimulator(), "Oclgrind");
  serve({testProgram("kernel_steps"), "kernel void set(global int* a) { a[get_global_id(0)] = 1; }",
         "new 60", "run set 16 0 b0"});
  connect({"--check", "kernels"});
  EXPECT_EQ(faultsIn(report()), Words{"kernel-out-of-bounds"});
}

TEST_F(Serving, CtrlCOnTheDesktopStopsTheProgram) {
  serve({kErrand, "make", "say", "ready", "await", "never"});
  for (int runs = 0; runs < 2; ++runs) {
    Child desktop(recordingFrom(address()), withToken());
    ASSERT_TRUE(desktop.waitForOutput("ready"));
    kill(desktop.pid(), SIGINT);
    EXPECT_EQ(desktop.wait().status, 128 + SIGINT);
    EXPECT_EQ(report()["program"]["signal"], SIGINT);
  }
}

TEST_F(Serving, ASecondInspectorIsToldOfTheFirst) {
  serve({kErrand, "say", "ready", "await", "go"});
  Child first(recordingFrom(address()), withToken());
  ASSERT_TRUE(first.waitForOutput("ready"));
  EXPECT_THAT(bufscope({"check", "--connect", address()}, withToken()).err,
              HasSubstr("another inspector is connected"));
  writeFile(path("go"), "");
  EXPECT_EQ(first.wait().status, 0);
}

TEST_F(Serving, OnceEndsItAfterOneRun) {
  serve(kTidyErrand, {"--once"});
  expectServed();
  EXPECT_EQ(server().wait().status, 0);
  EXPECT_THAT(connect().err, HasSubstr("Is `bufscope-target serve` running there?"));
}

TEST_F(Serving, ProbesTheBoardsDriver) {
  serveWith({kTarget}, {"--", kErrand, "touch", "ran"}, pocl());
  Environment desktop = withToken();
  desktop["OCL_ICD_VENDORS"] = path("no drivers here");
  const Outcome outcome = bufscope({"probe", "--connect", address()}, desktop);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Portable Computing Language"));
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

TEST_F(Serving, AWrongTokenRunsNothing) {
  serve({kErrand, "touch", "ran"});
  for (const std::string& guess : {std::string("open"), kToken + kToken}) {
    const Outcome outcome = run(recordingFrom(address()), {{"BUFSCOPE_TOKEN", guess}});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("the token is wrong"));
  }
  answerTo(hello() + link::encode({Type::Start, 1}));
  EXPECT_THAT(readFile(boardLog()), HasSubstr("the token is wrong"));
  EXPECT_THAT(run(recordingFrom(address()), {{"BUFSCOPE_TOKEN", ""}}).err,
              HasSubstr("needs the token"));
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
  EXPECT_FALSE(std::filesystem::exists(session()));
}

TEST_F(Serving, HangsUpOnGarbageAndOversizedMessages) {
  serve(kTidyErrand);
  EXPECT_EQ(answerTo("GET / HTTP/1.1\r\n\r\n"), "");
  EXPECT_EQ(answerTo(link::encode({Type::Start, 1})), "");
  EXPECT_EQ(answerTo(hello(link::kVersion, std::string(link::kMaxGreeting + 1, 'x'))), "");
  EXPECT_EQ(answerTo(link::Message{Type::Start, 1, 0, std::string(link::kMaxRequest + 1, 'x')}),
            "");
  expectServed();
}

TEST_F(Serving, IdleConnectionsBlockNobodyAndAreDropped) {
  serve(kTidyErrand);
  std::vector<posix::Descriptor> idle;
  for (std::size_t i = 0; i < 200; ++i) {
    idle.push_back(connectTo(address()));
    send(idle.back().get(), hello().data(), i % hello().size(), MSG_NOSIGNAL);
  }
  expectServed();
  for (const posix::Descriptor& socket : idle) {
    char byte = 0;
    EXPECT_LE(read(socket.get(), &byte, 1), 0);
  }
}

TEST_F(Serving, AnOlderDesktopIsRefusedThoughItHasTheToken) {
  serve({kErrand, "touch", "ran"});
  EXPECT_EQ(
      answerTo(hello(2, std::string("0.1.0") + '\0' + kToken) + link::encode({Type::Start, 1})),
      hello(link::kVersion, BUFSCOPE_VERSION));
  awaitText(boardLog(), "bufscope 0.1.0 speaks protocol 2, and bufscope-target " BUFSCOPE_VERSION);
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

/// What the desktop says of a server that answers with `bytes`. That must not learn the token.
std::string complaintAbout(const std::string& bytes) {
  const Port port;
  listen(port.socket.get(), 1);
  Child desktop({kBufscope, "check", "--connect", port.address()}, {{"BUFSCOPE_TOKEN", kToken}});
  std::thread server([&] {
    while (const posix::Descriptor peer{accept(port.socket.get(), nullptr, nullptr)}) {
      posix::writeAll(peer.get(), bytes);
      EXPECT_THAT(posix::readAll(peer.get()), Not(HasSubstr(kToken)));
    }
  });
  const Outcome outcome = desktop.wait();
  shutdown(port.socket.get(), SHUT_RDWR);
  server.join();
  EXPECT_EQ(outcome.status, 2);
  return outcome.err;
}

TEST_F(Serving, AnOlderBoardIsRefusedWithTheUpgradeStep) {
  EXPECT_THAT(complaintAbout(hello(2, "0.1.0")),
              HasSubstr("bufscope-target 0.1.0 (protocol 2), and this is bufscope " BUFSCOPE_VERSION
                        " (protocol 3). Put the bufscope-target of this version on the board"));
}

TEST_F(Serving, TheDesktopTakesNothingOutsideTls) {
  EXPECT_THAT(complaintAbout(hello() + link::encode({Type::Data, 0, 0, "BUFSCOPE"})),
              HasSubstr("the token is wrong"));
}

TEST_F(Serving, TheDesktopKnowsAnotherKindOfServer) {
  EXPECT_THAT(complaintAbout("SSH-2.0-OpenSSH\r\n"),
              HasSubstr("does not answer as bufscope-target does"));
}

TEST_F(Serving, TheTokenAndTheSpoolArePrivate) {
  namespace fs = std::filesystem;
  const mode_t mask = umask(0);
  serveWith({kTarget},
            {"--token-file", path("token"), "--no-probe", "--", "sh", "-c",
             R"(env; exec "$0" say ready await go)", kErrand},
            {{"TMPDIR", path("")}});
  umask(mask);
  const fs::perms ownerOnly = fs::perms::owner_read | fs::perms::owner_write;
  EXPECT_EQ(fs::status(path("token")).permissions(), ownerOnly);

  Child desktop(recordingFrom(address()) + Words{"--token-file", path("token")});
  ASSERT_TRUE(desktop.waitForOutput("ready"));
  int spools = 0;
  for (const auto& open :
       fs::directory_iterator("/proc/" + std::to_string(server().pid()) + "/fd")) {
    std::error_code closed;
    const std::string name = fs::read_symlink(open, closed);
    if (name.find("bufscope-spool") == std::string::npos) continue;
    ++spools;
    EXPECT_THAT(name, testing::EndsWith("(deleted)"));
    EXPECT_EQ(fs::status(open).permissions(), ownerOnly);
  }
  EXPECT_EQ(spools, 1);
  writeFile(path("go"), "");
  EXPECT_THAT(desktop.wait().out, Not(HasSubstr(kToken)));
  EXPECT_THAT(readFile(boardLog()), Not(HasSubstr(readFile(path("token")).substr(0, 32))));
}

}  // namespace
}  // namespace bufscope::test
