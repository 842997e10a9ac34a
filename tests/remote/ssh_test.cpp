#include <csignal>

#include "model/remote/bundle.h"
#include "tests/remote/board_test.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

/// Where the system has none, ./dev test unpacks one.
const char* const kSshd = access("/usr/sbin/sshd", X_OK) == 0 ? "/usr/sbin/sshd"
                                                              : BUFSCOPE_BUILD_DIR
                              "/unpacked/openssh-server/sshd";

const char* const kDropbear = BUFSCOPE_BUILD_DIR "/unpacked/dropbear-bin/usr/sbin/dropbear";
const char* const kBusyBox = BUFSCOPE_BUILD_DIR "/unpacked/busybox-static/busybox";

void writeScript(const std::string& file, const std::string& text) {
  writeFile(file, "#!/bin/sh\n" + text);
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
}

/// A real server on loopback. Neither side reads the user's own keys or configuration.
class SshTest : public ProductTest {
 protected:
  void makeKey(const std::string& name) const {
    ASSERT_EQ(run({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path(name)}).status, 0);
  }

  void startServer(const Words& command, const Environment& environment, const std::string& sign,
                   const std::string& hostKey) {
    writeFile(path("known"), "board " + hostKey);
    writeFile(path("ssh_config"),
              "HostName 127.0.0.1\nHostKeyAlias board\nPort " + port_.number + "\nIdentityFile " +
                  path("user") + "\nUserKnownHostsFile " + path("known") +
                  "\nIdentitiesOnly yes\nBatchMode yes\nKexAlgorithms curve25519-sha256\n");
    // ssh finds its configuration by the password file, so no variable can move it.
    std::filesystem::create_directory(path("bin"));
    writeScript(path("bin/ssh"), "echo $$ >" + path("ssh.pid") + "\nPATH=${PATH#*:} exec ssh -F " +
                                     path("ssh_config") + " \"$@\"\n");
    server_.emplace(loggedTo(path("server.log"), command), environment);
    awaitText(path("server.log"), sign);
  }

  std::string address() const { return port_.address(); }
  Environment desktop() const {
    const char* folders = std::getenv("PATH");
    return {{"PATH", path("bin") + ":" + (folders != nullptr ? folders : "/usr/bin")}};
  }
  Words recording(const Words& program, const Words& options = {}) const {
    return Words{kBufscope, "record", "-o", session(), "--no-probe", "--ssh", "board"} + options +
           Words{"--"} + program;
  }

  void expectResumption() const {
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

 private:
  Port port_;
  std::optional<Child> server_;
};

class Ssh : public SshTest {
 protected:
  void SetUp() override {
    NEEDS(access(kSshd, X_OK) == 0, "sshd");
    // Its service makes this at boot, and a container has no boot.
    if (geteuid() == 0) std::filesystem::create_directories("/run/sshd");
    makeKey("host");
    makeKey("user");
    writeFile(path("sshd_config"),
              "ListenAddress " + address() + "\nHostKey " + path("host") + "\nAuthorizedKeysFile " +
                  path("user.pub") + "\nSetEnv XDG_CACHE_HOME=" + path("cache") +
                  " OCL_ICD_VENDORS=pocl.icd" +
                  "\nPidFile none\nStrictModes no\nAuthenticationMethods publickey\n");
    startServer({kSshd, "-D", "-e", "-f", path("sshd_config")},
                {{"LD_PRELOAD", testProgram("libsshd_accounts.so")}}, "Server listening",
                readFile(path("host.pub")));
  }
};

/// A login as Buildroot makes it: Dropbear, and no tool but BusyBox's. Debian's BusyBox has more
/// options than Buildroot's, and its shell runs its own tools whatever the PATH. So with that shell
/// all is real, and with the system's, `tar` is a stand-in that refuses what Buildroot's lacks.
class SmallBoard : public SshTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    namespace fs = std::filesystem;
    NEEDS(fs::exists(kDropbear) && fs::exists(kBusyBox), "Dropbear and BusyBox");
    fs::create_directories(path("home/.ssh"));
    for (const char* folder : {"home", "home/.ssh"})
      fs::permissions(path(folder), fs::perms::owner_all);
    fs::create_directory(path("tools"));
    for (const char* tool : {"cat", "dd", "head", "id", "mkdir", "mv", "rm", "uname"})
      fs::create_symlink(kBusyBox, path("tools/") + tool);
    fs::create_symlink(GetParam() ? kBusyBox : "/bin/sh", path("tools/sh"));
    writeScript(path("tools/tar"), std::string("case $1 in *[zm]*) exit 1;; esac\nexec ") +
                                       kBusyBox + " tar \"$@\"\n");
    writeScript(path("login"),
                "export PATH=" + path("tools") + "\nexec sh -c \"$SSH_ORIGINAL_COMMAND\"\n");
    makeKey("user");
    writeFile(path("home/.ssh/authorized_keys"),
              "command=\"" + path("login") + "\" " + readFile(path("user.pub")));
    fs::permissions(path("home/.ssh/authorized_keys"), fs::perms::owner_read);

    const std::string made = run({fs::path(kDropbear).parent_path() / "../bin/dropbearkey", "-t",
                                  "ed25519", "-f", path("host")})
                                 .out;
    const std::size_t key = made.find("ssh-ed25519");
    ASSERT_NE(key, std::string::npos) << made;
    startServer(
        {kDropbear, "-F", "-E", "-s", "-P", path("pid"), "-r", path("host"), "-p", address()},
        {{"LD_PRELOAD", testProgram("libsshd_accounts.so")}, {"LOGIN_HOME", path("home")}},
        "Not backgrounding", made.substr(key, made.find('\n', key) + 1 - key));
  }
};

TEST_P(SmallBoard, TheBundleIsCopiedOnceAndARunResumes) {
  const Words errand{kErrand, "make", "say", "it's $HOME"};
  const Outcome first = run(recording(errand), desktop());
  EXPECT_EQ(first.status, 0) << first.err << readFile(path("server.log"));
  EXPECT_EQ(first.out, "it's $HOME\n");
  EXPECT_THAT(first.err, HasSubstr("Copying bufscope-target"));
  EXPECT_EQ(report()["buffers"][0]["created_at"]["line"],
            lineWith(kErrandSource, "clCreateBuffer"));
  EXPECT_TRUE(std::filesystem::exists(path("home/.cache/bufscope")));
  EXPECT_EQ(run(recording(errand), desktop()).err, "");
  expectResumption();
}

INSTANTIATE_TEST_SUITE_P(, SmallBoard, testing::Bool(), [](const auto& each) {
  return each.param ? "BusyBoxShell" : "BuildrootTar";
});

TEST_F(Ssh, KernelsOfABoardAreSimulatedOnTheDesktop) {
  NEEDS(hasSimulator(), "Oclgrind");
  EXPECT_EQ(run(recording({testProgram("kernel_steps"),
                           "kernel void set(global int* a) { a[get_global_id(0)] = 1; }", "new 60",
                           "run set 16 0 b0"},
                          {"--check", "kernels"}),
                desktop())
                .status,
            0);
  EXPECT_EQ(faultsIn(report()), Words{"kernel-out-of-bounds"});
}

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

TEST_F(Ssh, ResumesWhenSshIsKilled) { expectResumption(); }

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
  EXPECT_EQ(architectureOf("aarch64", false), "aarch64");
  EXPECT_EQ(architectureOf("aarch64", true), "armhf");
  EXPECT_EQ(architectureOf("armv7l", true), "armhf");
  EXPECT_EQ(architectureOf("armv6l", true), "armv6l");
}

}  // namespace
}  // namespace bufscope::test
