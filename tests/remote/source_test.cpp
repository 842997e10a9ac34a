#include "model/remote/module_cache.h"
#include "tests/remote/board_test.h"

namespace bufscope::test {
namespace {

namespace fs = std::filesystem;

std::string buildIdOf(const std::string& file) {
  const std::string notes = run({BUFSCOPE_READELF, "-n", file}, {{"LC_ALL", "C"}}).out;
  const std::size_t start = notes.find("Build ID: ") + 10;
  return notes.substr(start, notes.find('\n', start) - start);
}

class BoardLines : public BoardTest {
 protected:
  void serveStripped() {
    ASSERT_EQ(run({BUFSCOPE_OBJCOPY, "--strip-all", kErrand, path("app")}).status, 0);
    serve({path("app"), "make"});
  }

  void put(const std::string& from, const fs::path& to) const {
    fs::create_directories(to.parent_path());
    fs::copy_file(from, to);
  }

  Json placeWith(const Words& options) const {
    const Outcome outcome = connect(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report()["buffers"][0]["created_at"];
  }

  const int line_ = lineWith(kErrandSource, "clCreateBuffer");
};

TEST_F(BoardLines, ComeFromASysrootAtTheSamePathOrByName) {
  serveStripped();
  EXPECT_EQ(placeWith({})["line"], nullptr);
  put(kErrand, path("image") + path("app"));
  EXPECT_EQ(placeWith({"--sysroot", path("image")})["line"], line_);
  put(kErrand, path("build/out/app"));
  EXPECT_EQ(placeWith({"--sysroot", path("build")})["line"], line_);
}

TEST_F(BoardLines, ComeFromADebugFileByBuildId) {
  serveStripped();
  const std::string id = buildIdOf(kErrand);
  run({BUFSCOPE_OBJCOPY, "--only-keep-debug", kErrand, path("debug")});
  put(path("debug"),
      path("image/usr/lib/debug/.build-id/" + id.substr(0, 2) + "/" + id.substr(2) + ".debug"));
  EXPECT_EQ(placeWith({"--sysroot", path("image")})["line"], line_);
}

TEST_F(BoardLines, NeverComeFromAnotherBuild) {
  serveStripped();
  put(testProgram("errand_without_id"), path("image") + path("app"));
  EXPECT_EQ(placeWith({"--sysroot", path("image")})["line"], nullptr);
}

TEST_F(BoardLines, CanBeAddedToASessionLater) {
  serveStripped();
  connect();
  put(kErrand, path("build/app"));
  const Outcome outcome =
      bufscope({"report", session(), "--format", "json", "--sysroot", path("build")});
  EXPECT_EQ(Json::parse(outcome.out)["buffers"][0]["created_at"]["line"], line_);
}

TEST_F(BoardLines, NameTheSourcesWhereTheyLieHere) {
  serve({kErrand, "make"});
  put(kErrandSource, path("checkout/remote/errand.c"));
  EXPECT_EQ(placeWith({"--source-map", BUFSCOPE_SOURCE_DIR "/tests=" + path("checkout")})["file"],
            fs::canonical(path("checkout/remote/errand.c")).string());
}

TEST_F(BoardLines, OnlyWhatTheProgramLoadedCanBeFetched) {
  const std::string app = fs::canonical(path("")) / "app";
  put(kErrand, app);
  serve({app, "make"});
  RemoteTarget board({.connect = address(), .token = kToken}, {}, {});
  posix::readAll(board.stream());

  ModuleCache cache(board);
  EXPECT_TRUE(readFile(cache.fetch({app, buildIdOf(app)})) == readFile(app));
  EXPECT_EQ(cache.fetch({app, std::string(40, '0')}), "");
  for (const std::string& other : {kErrand, boardLog(), path("./app")}) {
    const RemoteTarget::Piece piece = board.fetch(other, 0, 100);
    EXPECT_EQ(piece.fileSize, 0) << other;
    EXPECT_EQ(piece.bytes, "") << other;
  }
  // Nor what has taken a module's place.
  fs::remove(app);
  writeFile(app, "a secret");
  EXPECT_EQ(board.fetch(app, 0, 100).bytes, "");
}

}  // namespace
}  // namespace bufscope::test
