#include "tests/verdicts/verdict_test.h"

namespace bufscope::test {
namespace {

using Children = VerdictTest;

TEST_F(Children, AreFollowedWhateverEnvironmentTheyGet) {
  for (const char* way :
       {"execve", "execvp", "execle", "execlp", "fexecve", "posix_spawn", "system", "popen"}) {
    EXPECT_EQ(record({testProgram("launcher"), way, kPrograms, "mistake"}).status, 0) << way;
    EXPECT_THAT(faultsIn(report()), ElementsAre("kernel-on-mapped-buffer")) << way;
  }
}

TEST_F(Children, KeepTheirOwnVariables) {
  const Outcome outcome =
      record({"sh", "-c", R"("$0" correct; env -i A=1 LD_PRELOAD=libm.so.6 env)", kPrograms});
  EXPECT_THAT(outcome.out, HasSubstr("A=1\n"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("LD_PRELOAD=[^\n]*agent[^\n]*:libm.so.6\n"));
  EXPECT_THAT(outcome.out, Not(HasSubstr("HOME=")));
}

TEST_F(Children, AreFollowedIntoAnotherNetworkNamespace) {
  if (run({"unshare", "-rn", "true"}).status != 0) GTEST_SKIP() << "namespaces are not allowed";
  EXPECT_EQ(check({"unshare", "-rn", kPrograms, "mistake"}).status, 1);
  EXPECT_THAT(faultsIn(report()), ElementsAre("kernel-on-mapped-buffer"));
}

TEST_F(Children, OneThatCannotBeFollowedIsNoPass) {
  const Words script{"sh", "-c", R"("$0" correct; "$1" execve "$0" slow)", kPrograms,
                     testProgram("static_launcher")};
  const Outcome outcome = check(script);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(lastLineOf(outcome.err), HasSubstr("a process that was not followed"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("nothing lost")));
  EXPECT_EQ(record(script).status, 2);
  EXPECT_EQ(record(script, pocl(), {"--allow-incomplete"}).status, 0);
}

TEST_F(Children, OneThatUsesNoOpenClIsNoConcern) {
  const Outcome outcome = check({"sh", "-c", R"("$0" correct; "$1" execve /bin/sleep 0.3)",
                                 kPrograms, testProgram("static_launcher")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(unjudgedIn(report()), IsEmpty());
}

}  // namespace
}  // namespace bufscope::test
