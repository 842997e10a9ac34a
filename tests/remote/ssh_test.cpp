#include <csignal>

#include "model/remote/bundle.h"
#include "tests/remote/board_test.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

/// Where the system has none, ./dev test unpacks one.
const char* const kSshd =
    access("/usr/sbin/sshd", X_OK) == 0 ? "/usr/sbin/sshd" : BUFSCOPE_BUILD_DIR "/sshd/sshd";

/// A real sshd on loopback. Neither side reads the user's own keys or configuration.
class Ssh : public ProductTest {
 protected:
  void SetUp() override {
    NEEDS(access(kSshd, X_OK) == 0, "sshd");
    // Its service makes this at boot, and a container has no boot.
    if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
    for (const char* key : {"host", "user"})
      ASSERT_EQ(run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path(key)}).status, 0);
    writeFile(path("sshd_config"),
              "ListenAddress " + port_.address() + "\nHostKey " + path("host") +
                  "\nAuthorizedKeysFile " + path("user.pub") +
                  "\nSetEnv XDG_CACHE_HOME=" + path("cache") + " OCL_ICD_VENDORS=pocl.icd" +
                  "\nPidFile none\nStrictModes no\nAuthenticationMethods publickey\n");
    writeFile(path("known"), "board " + readFile(path("host.pub")));
    writeFile(path("ssh_config"),
              "HostName 127.0.0.1\nHostKeyAlias board\nPort " + port_.number + "\nIdentityFile " +
                  path("user") + "\nUserKnownHostsFile " + path("known") +
                  "\nIdentitiesOnly yes\nBatchMode yes\nKexAlgorithms curve25519-sha256\n");
    // ssh finds its configuration by the password file, so no variable can move it.
    std::filesystem::create_directory(path("bin"));
    writeFile(path("bin/ssh"), "#!/bin/sh\necho $$ >" + path("ssh.pid") +
                                   "\nPATH=${PATH#*:} exec ssh -F " + path("ssh_config") +
                                   " \"$@\"\n");
    std::filesystem::permissions(path("bin/ssh"), std::filesystem::perms::owner_all);
    sshd_.emplace(loggedTo(path("sshd.log"), {kSshd, "-D", "-e", "-f", path("sshd_config")}),
                  Environment{{"LD_PRELOAD", testProgram("libsshd_as_nobody.so")}});
    awaitText(path("sshd.log"), "Server listening");
  }

  Environment desktop() const {
    const char* folders = std::getenv("PATH");
    return {{"PATH", path("bin") + ":" + (folders != nullptr ? folders : "/usr/bin")}};
  }
  Words recording(const Words& program, const Words& options = {}) const {
    return Words{kBufscope, "record", "-o", session(), "--no-probe", "--ssh", "board"} + options +
           Words{"--"} + program;
  }

 private:
  Port port_;
  std::optional<Child> sshd_;
};

TEST_F(Ssh, ArgumentsArriveUnchangedAndTheBundleIsCopiedOnce) {
  Words program{kErrand, "make"};
  std::string said;
  for (const char* word : {"two  words", "", "$HOME `id` $(id) *", "it's \"so\" \\", "a;b|c>d&",
                           "--help", "line\nbreak", "größe"}) {
    program.insert(program.end(), {"say", word});
    said += word + std::string("\n");
  }
  const Outcome first = run(recording(program), desktop());
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(first.out, said);
  EXPECT_THAT(first.err, HasSubstr("Copying bufscope-target"));
  EXPECT_EQ(report()["program"]["argv"], Json(program));
  EXPECT_EQ(report()["buffers"][0]["created_at"]["line"],
            lineWith(kErrandSource, "clCreateBuffer"));

  std::filesystem::create_directory(path("a folder"));
  const Outcome second =
      run(recording({kErrand, "touch", "here", "exit", "5"}, {"--directory", path("a folder")}),
          desktop());
  EXPECT_EQ(second.status, 5);
  EXPECT_EQ(second.err, "");
  EXPECT_TRUE(std::filesystem::exists(path("a folder/here")));
}

TEST_F(Ssh, AnotherBuildIsCopiedAgain) {
  const std::filesystem::path bundle = path("bundle");
  std::filesystem::create_directories(bundle / "lib/bufscope");
  std::filesystem::create_directory_symlink(BUFSCOPE_BUILD_DIR "/bin", bundle / "bin");
  Environment environment = desktop();
  environment["BUFSCOPE_BUNDLE"] = bundle;
  for (const char* build : {"old", "new"}) {
    writeFile(bundle / "lib/bufscope/libbufscope-agent.so", build);
    EXPECT_THAT(run(recording({kErrand}), environment).err, HasSubstr("Copying bufscope-target"));
  }
}

TEST_F(Ssh, ResumesWhenSshIsKilled) {
  Child recorder(recording({kErrand, "make", "say", "ready", "await", path("go"), "calls", "1000",
                            "say", "done", "release"}),
                 desktop());
  ASSERT_TRUE(recorder.waitForOutput("ready"));
  kill(std::stoi(readFile(path("ssh.pid"))), SIGKILL);
  writeFile(path("go"), "");
  const Outcome outcome = recorder.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "ready\ndone\n");
  EXPECT_THAT(outcome.err, HasSubstr("The link is back"));
  EXPECT_EQ(report()["capture"]["calls"], 1006);
  EXPECT_EQ(report()["capture"]["complete"], true);
}

TEST_F(Ssh, CtrlCReachesTheProgram) {
  Child recorder(recording({kErrand, "say", "ready", "await", path("never")}), desktop());
  ASSERT_TRUE(recorder.waitForOutput("ready"));
  kill(-recorder.pid(), SIGINT);
  const Outcome outcome = recorder.wait();
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_THAT(outcome.err, Not(HasSubstr("Lost the link")));
}

TEST_F(Ssh, ExplainsFailures) {
  const auto complaintOf = [this](const Words& command) {
    const Outcome outcome = run(command, desktop());
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  };
  EXPECT_THAT(complaintOf(recording({"./missing"})), HasSubstr("cannot run ./missing"));
  EXPECT_THAT(complaintOf(recording({kErrand}, {"--directory", path("nowhere")})),
              HasSubstr("cannot enter"));
  EXPECT_THAT(complaintOf(recording({kErrand}, {"--spool-limit", "1"})),
              HasSubstr("board refused: --spool-limit cannot be '1'"));
  EXPECT_THAT(complaintOf({kBufscope, "probe", "--ssh=-V"}), HasSubstr("is not a destination"));
  writeFile(path("user.pub"), "");
  EXPECT_THAT(complaintOf(recording({kErrand})), HasSubstr("ssh-copy-id"));
  writeFile(path("known"), "");
  EXPECT_THAT(complaintOf(recording({kErrand})), HasSubstr("accept the board's key"));
}

TEST(BoardArchitecture, FollowsTheProgramsAndNotTheKernel) {
  EXPECT_EQ(architectureOf("aarch64", "64"), "aarch64");
  EXPECT_EQ(architectureOf("aarch64", ""), "aarch64");
  EXPECT_EQ(architectureOf("aarch64", "32"), "armhf");
  EXPECT_EQ(architectureOf("armv7l", ""), "armhf");
  EXPECT_EQ(architectureOf("armv6l", "32"), "armv6l");
}

}  // namespace
}  // namespace bufscope::test
