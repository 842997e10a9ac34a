#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "capture/wire/packing.h"
#include "tests/damage/damage_test.h"

namespace bufscope::test {
namespace {

class Privacy : public DamageTest {
 protected:
  /// The file's bytes, and those of its frames when they are unpacked.
  std::string allOfSession() const {
    std::string bytes = readFile(session());
    Database database(session(), Database::Mode::Read);
    for (Rows rows = database.query("SELECT frame FROM stream"); rows.next();)
      bytes += wire::unpackFrame(rows.take<std::string>()).value();
    return bytes;
  }

  /// Over a link, the program's output travels in the stream.
  Outcome recordServed(const Words& options) const {
    Environment environment = pocl();
    environment["BUFSCOPE_TOKEN"] = posix::randomHex(32);
    const Child server({"sh", "-c", R"(exec "$@" >"$0")", path("greeting"), kTarget, "serve",
                        "--listen", "127.0.0.1:0", "--", "sh", "-c",
                        R"(printf '%s-%s\n' secret output; exec "$0" --frames 2)", kExample},
                       environment);
    std::string greeting;
    await([&] { return (greeting = readFile(path("greeting"))).ends_with(".\n"); });
    fs::remove(path("greeting"));
    const std::size_t start = greeting.find("127.0.0.1:");
    const std::string address = greeting.substr(start, greeting.find(". ", start) - start);
    return bufscope(Words{"record", "-o", session(), "--connect", address} + options, environment);
  }

  static void await(const std::function<bool()>& condition) {
    for (int tries = 0; tries < 6000 && !condition(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  /// Has a temporary folder of its own.
  Environment apart() const {
    fs::create_directory(path("tmp"));
    Environment environment = pocl();
    environment["TMPDIR"] = path("tmp");
    return environment;
  }
  void expectOnlyPrivateFolders() const {
    ASSERT_FALSE(fs::is_empty(path("tmp")));
    for (const auto& entry : fs::directory_iterator(path("tmp")))
      EXPECT_EQ(entry.status().permissions(), fs::perms::owner_all) << entry.path();
  }
};

TEST_F(Privacy, SourceAndOutputAreLeftOutOnRequest) {
  const std::string line = "clEnqueueNDRangeKernel(queue_, denoise_";
  for (const std::string omitted : {"source", "output", "source,output"}) {
    const Outcome outcome = recordServed({"--omit", omitted});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("secret-output\n"));
    const std::string all = allOfSession();
    EXPECT_EQ(all.find(line) != std::string::npos, omitted == "output") << omitted;
    EXPECT_EQ(all.find("secret-output") != std::string::npos, omitted == "source") << omitted;
    const Json json = report();
    EXPECT_EQ(json["capture"]["complete"], true);
    EXPECT_EQ(json["buffers"][0]["name"], "depthFrame_");
    EXPECT_GT(json["findings"][0]["location"]["line"], 0);
  }
}

TEST_F(Privacy, ASignalLeavesNoTemporarySession) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // It waits for a reader of the pipe, with the capture analysed.
    ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
    Child exporting({kBufscope, "export", kSampleCapture, "--format", "csv", "-o", path("pipe")},
                    apart());
    await([&] {
      return std::ranges::any_of(fs::directory_iterator(path("tmp")),
                                 [](const auto& folder) { return !fs::is_empty(folder); });
    });
    expectOnlyPrivateFolders();
    kill(exporting.pid(), signal);
    EXPECT_EQ(exporting.wait().status, 128 + signal);
    EXPECT_TRUE(fs::is_empty(path("tmp")));
    fs::remove(path("pipe"));

    Child checking({kBufscope, "check", "--", "sh", "-c",
                    R"("$0" --frames 2; echo waiting; exec sleep 100)", kExample},
                   apart());
    ASSERT_TRUE(checking.waitForOutput("waiting"));
    expectOnlyPrivateFolders();
    kill(checking.pid(), signal);
    checking.wait();
    EXPECT_TRUE(fs::is_empty(path("tmp")));
  }
}

}  // namespace
}  // namespace bufscope::test
