#include <climits>

#include "capture/link/message.h"
#include "model/query/session.h"
#include "tests/remote/board_test.h"

namespace bufscope::test {
namespace {

class FailingLink : public BoardTest {
 protected:
  /// The link is down from before the program's many calls and its release until it has ended.
  Outcome recordAcrossOutage(const Words& options) {
    serve({kErrand, "make", "say", "ready", "await", "go", "noise", "100000", "calls", "50000",
           "release"},
          options);
    Proxy proxy(address());
    Child desktop(recordingFrom(proxy.address()), withToken());
    EXPECT_TRUE(desktop.waitForOutput("ready"));
    proxy.takeDown();
    writeFile(path("go"), "");
    awaitText(boardLog(), "the program ended");
    proxy.bringUp();
    return desktop.wait();
  }
};

TEST_F(FailingLink, CutsAtRandomBytesChangeNothing) {
  // The program is fetched through the cuts too, for its lines.
  serve({testProgram("errand_without_id"), "make", "noise", "20000", "calls", "2000"});
  const Outcome unbroken = connect();
  const Json expected = essenceOf(report());
  ASSERT_EQ(report()["findings"][0]["location"]["line"], lineWith(kErrandSource, "clCreateBuffer"));
  for (unsigned seed = 1; seed <= 3; ++seed) {
    SCOPED_TRACE(seed);
    std::filesystem::remove(session());
    const Proxy proxy(address(), {Harm::Cut, seed});
    const Outcome outcome = run(recordingFrom(proxy.address()), withToken());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GT(proxy.connections(), 20);
    EXPECT_EQ(outcome.out, unbroken.out);
    EXPECT_EQ(essenceOf(report()), expected);
  }
}

using WatchedLink = BoardTest;

TEST_F(WatchedLink, ShowsNoTokenOutputOrBinary) {
  const std::string errand = testProgram("errand_without_id");
  serve({errand, "make", "say", "a private word"});
  Proxy proxy(address());
  EXPECT_EQ(run(recordingFrom(proxy.address()), withToken()).out, "a private word\n");
  // So the program was fetched.
  ASSERT_EQ(report()["findings"][0]["location"]["line"], lineWith(kErrandSource, "clCreateBuffer"));
  const std::string overheard = proxy.overheard();
  const std::string binary = readFile(errand);
  ASSERT_GT(overheard.size(), binary.size());
  for (const std::string& secret : Words{kToken, "private", "errand", "\177ELF", "makeBuffer"})
    EXPECT_EQ(overheard.find(secret), std::string::npos) << secret;
  for (std::size_t at = 0; at + 32 <= binary.size(); at += 32)
    ASSERT_EQ(overheard.find(binary.substr(at, 32)), std::string::npos) << at;
}

TEST_F(WatchedLink, AChangedByteIsRefusedAndTheRunGoesOnWhole) {
  serve({kErrand, "make", "noise", "20000", "calls", "2000"});
  const Outcome untouched = connect();
  const Json expected = essenceOf(report());
  // In a greeting's magic, protocol and text, in the handshake, and in the records.
  const std::vector<std::pair<bool, std::size_t>> places{
      {false, 6}, {false, 13}, {false, 22}, {false, 45}, {false, 150}, {true, 6},
      {true, 13}, {true, 22},  {true, 45},  {true, 150}, {true, 1000}, {true, 9000}};
  for (const auto& [fromServer, position] : places) {
    SCOPED_TRACE(testing::Message() << fromServer << " " << position);
    std::filesystem::remove(session());
    const Proxy proxy(address(), {Harm::Change, 0, position, fromServer});
    const Outcome outcome = run(recordingFrom(proxy.address()), withToken());
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(proxy.connections(), 2);
    EXPECT_EQ(outcome.out, untouched.out);
    EXPECT_EQ(essenceOf(report()), expected);
    if (position >= 1000) {
      EXPECT_THAT(outcome.err, HasSubstr("Bytes were changed on the way"));
    }
  }
}

TEST_F(WatchedLink, AChangedRequestStartsNothing) {
  serve({kErrand, "touch", "ran"});
  std::size_t handshake = 0;
  {
    // A wrong token gets as far as the end of the desktop's handshake.
    Proxy proxy(address());
    run(recordingFrom(proxy.address()), {{"BUFSCOPE_TOKEN", "wrong"}});
    const std::string hello =
        link::encode({link::Type::Hello, link::kMagic, link::kVersion, BUFSCOPE_VERSION});
    handshake = proxy.overheard().find(hello, 1);
  }
  const Proxy proxy(address(), {Harm::Change, 0, handshake + 10, false, INT_MAX});
  const Outcome outcome = run(recordingFrom(proxy.address()), withToken());
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("Bytes were changed on the way"));
  EXPECT_FALSE(std::filesystem::exists(path("ran")));
}

TEST_F(FailingLink, TheProgramRunsOnAndTheSpoolKeepsItAll) {
  const Outcome outcome = recordAcrossOutage({});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("Lost the link"));
  EXPECT_EQ(outcome.out.size(), std::string("ready\n").size() + 100'000);
  const Json json = report();
  EXPECT_EQ(json["capture"]["lost_records"], 0);
  EXPECT_EQ(json["capture"]["calls"], 50'006);
  EXPECT_THAT(json["findings"], IsEmpty());
}

TEST_F(FailingLink, PastTheLimitTheGapIsCountedAndNothingIsBlamed) {
  EXPECT_EQ(recordAcrossOutage({"--spool-limit", "4K"}).status, 2);
  const Json json = report();
  EXPECT_EQ(json["capture"]["unjudged"][0]["subject"], "lost records");
  const int lost = json["capture"]["lost_records"];
  const int calls = json["capture"]["calls"];
  // A call is two records, and the agent writes a few others.
  EXPECT_GT(lost, 0);
  EXPECT_NEAR(calls + lost / 2.0, 50'006, 5);
  EXPECT_THAT(json["capture"]["remarks"].dump(), HasSubstr("--spool-limit"));
  EXPECT_THAT(json["findings"], IsEmpty());

  Session opened(session());
  std::int64_t drawn = 0;
  for (const Span& gap : opened.spans({TrackKind::Gaps}, 0, opened.summary().duration, 0)) {
    EXPECT_LT(gap.start, gap.end);
    drawn += gap.value;
  }
  EXPECT_EQ(drawn, lost);
}

TEST_F(FailingLink, GivingUpKeepsWhatHadArrived) {
  serve({kErrand, "make", "say", "ready", "await", "never"});
  Proxy proxy(address());
  Child desktop(recordingFrom(proxy.address()) + Words{"--reconnect", "1"}, withToken());
  ASSERT_TRUE(desktop.waitForOutput("ready"));
  proxy.takeDown();
  const Outcome outcome = desktop.wait();
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("did not come back in 1 s"));
  EXPECT_EQ(report()["capture"]["complete"], false);
  EXPECT_THAT(faultsIn(report()), IsEmpty());

  // The run that nobody watches makes way for the next.
  Child next(recordingFrom(address()), withToken());
  EXPECT_TRUE(next.waitForOutput("ready"));
}

TEST_F(FailingLink, ARestartedServerIsNotTakenForTheOldOne) {
  const Words program{kErrand, "make", "say", "ready", "await", "never"};
  serve(program);
  Child desktop(recordingFrom(address()), withToken());
  ASSERT_TRUE(desktop.waitForOutput("ready"));
  serve(program);
  const Outcome outcome = desktop.wait();
  EXPECT_THAT(outcome.err, HasSubstr("the run is gone"));
  EXPECT_EQ(outcome.out, "ready\n");
}

}  // namespace
}  // namespace bufscope::test
