#include <sys/stat.h>

#include "model/database/inspection.h"
#include "model/session/analysis.h"
#include "tests/damage/damage_test.h"

namespace bufscope::test {
namespace {

constexpr std::size_t kPageBytes = 4096;

std::string bigEndian(std::size_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

/// An inner page of a table's tree, all of whose hundred children are one page.
std::string pageOver(std::size_t child) {
  constexpr std::size_t kCells = 100;
  std::string pointers;
  std::string cells;
  const std::size_t firstCell = kPageBytes - 5 * kCells;
  for (std::size_t cell = 0; cell < kCells; ++cell) {
    pointers += bigEndian(firstCell + cells.size(), 2);
    cells += bigEndian(child, 4) + bigEndian(cell + 1, 1);
  }
  std::string page = bigEndian(5, 1) + bigEndian(0, 2) + bigEndian(kCells, 2) +
                     bigEndian(firstCell, 2) + bigEndian(0, 1) + bigEndian(child, 4) + pointers;
  page.resize(firstCell);
  return page + cells;
}

class MailedSession : public DamageTest {
 protected:
  void SetUp() override {
    derive();
    good_ = findingsIn(*openSession(session()));
  }

  static std::string findingsIn(Session& opened) {
    std::string json;
    writeJsonReport(Report(opened), [&json](std::string_view piece) { json += piece; });
    return Json::parse(json)["findings"].dump();
  }
  /// Gives the remarks.
  Words expectAnalysedAfresh() const {
    const auto opened = openSession(session());
    EXPECT_NE(opened->file(), session());
    EXPECT_EQ(findingsIn(*opened), good_);
    return opened->summary().remarks;
  }

  std::size_t rootOf(const std::string& table) const {
    return Database(session(), Database::Mode::Read)
        .value<std::size_t>("SELECT rootpage FROM sqlite_master WHERE name = ?", table)
        .value();
  }
  /// The table's first page of rows then comes 10^12 times.
  void multiplyRowsOf(const std::string& table) const {
    const std::size_t root = (rootOf(table) - 1) * kPageBytes;
    std::string bytes = readFile(session());
    bytes += bytes.substr(root, kPageBytes);
    for (int level = 0; level < 5; ++level) bytes += pageOver(bytes.size() / kPageBytes);
    bytes.replace(root, kPageBytes, pageOver(bytes.size() / kPageBytes));
    bytes.replace(28, 4, bigEndian(bytes.size() / kPageBytes, 4));
    writeFile(session(), bytes);
  }

  static std::map<std::string, std::string> contentsOf(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::directory_iterator(folder))
      files[entry.path().filename()] = readFile(entry.path());
    return files;
  }
  /// As this user, and as another who may write neither the files nor their folder.
  void expectOpensUntouched(const fs::path& file) const {
    const fs::path folder = file.parent_path();
    const auto before = contentsOf(folder);
    EXPECT_EQ(findingsIn(*openSession(file)), good_);
    EXPECT_TRUE(contentsOf(folder) == before);

    for (const auto& entry : fs::directory_iterator(folder)) chmod(entry.path().c_str(), 0444);
    chmod(path("").c_str(), 0755);
    chmod(folder.c_str(), 0555);
    const auto openAsNobody = [&] {
      constexpr uid_t kNobody = 65534;
      if (geteuid() == 0 && setuid(kNobody) == 0) unsetenv("TMPDIR");
      const bool same = findingsIn(*openSession(file)) == good_;
      _exit(same ? 0 : 1);
    };
    EXPECT_EXIT(openAsNobody(), testing::ExitedWithCode(0), "");
    chmod(folder.c_str(), 0755);
  }
  fs::path copyInto(const std::string& folder, const Words& suffixes) const {
    fs::create_directory(path(folder));
    std::string copy = path(folder + "/a ?#%20.bufscope");
    for (const std::string& suffix : suffixes) fs::copy_file(session() + suffix, copy + suffix);
    return copy;
  }

  std::string good_;
};

TEST_F(MailedSession, AUsersOwnTablesIndexesAndViewsDoNotCount) {
  alter(
      "CREATE TABLE notes(x, y AS (x + 1)); CREATE INDEX mine ON commands(duration * 2);"
      "CREATE VIEW slow AS SELECT * FROM commands; ANALYZE; VACUUM");
  const auto opened = openSession(session());
  EXPECT_EQ(opened->file(), session());
  EXPECT_EQ(findingsIn(*opened), good_);
}

TEST_F(MailedSession, ADerivedTableThatIsNotOursIsNeverRead) {
  for (const char* change :
       {"DROP TABLE remarks; CREATE TABLE remarks(position INTEGER PRIMARY KEY,"
        "text TEXT AS (upper('its own'))); INSERT INTO remarks VALUES(1)",
        "DROP TABLE remarks; CREATE TABLE remarks(position INTEGER PRIMARY KEY);"
        "INSERT INTO remarks VALUES(1); ALTER TABLE remarks ADD text TEXT DEFAULT 'ITS OWN'",
        "DROP TABLE remarks; CREATE VIEW remarks AS SELECT 1 AS position, 'ITS OWN' AS text"}) {
    derive();
    alter(change);
    EXPECT_THAT(expectAnalysedAfresh(), IsEmpty()) << change;
  }
}

TEST_F(MailedSession, AKeptTableThatIsNotOursIsNeverRead) {
  alter(
      "ALTER TABLE source_lines DROP text; ALTER TABLE source_lines ADD text TEXT AS ('ITS OWN')");
  const auto opened = openSession(session());
  EXPECT_THAT(textReport(Report(*opened), false), Not(HasSubstr("ITS OWN")));
  EXPECT_THAT(opened->summary().remarks, Contains(HasSubstr("has cost names or lines")));

  alter("ALTER TABLE stream RENAME frame TO old; ALTER TABLE stream ADD frame BLOB AS (old)");
  EXPECT_THAT(refusal(), HasSubstr("its table stream is missing, or has been changed"));
}

TEST_F(MailedSession, SharedPagesGiveNoEndlessRows) {
  multiplyRowsOf("arguments");
  multiplyRowsOf("labels");
  Session unchecked(session());
  EXPECT_THAT(refusalOf([&] { unchecked.summary(); }), HasSubstr("than a file of its size"));
  EXPECT_THAT(refusalOf([&] { unchecked.labelsWith("absent"); }), HasSubstr("more work"));
  EXPECT_THAT(expectAnalysedAfresh(), Contains(HasSubstr("was analysed afresh")));
}

TEST_F(MailedSession, AStreamThatRepeatsEndsThere) {
  alter("DELETE FROM stream WHERE id > 1");
  Database(session(), Database::Mode::Write)
      .run("UPDATE stream SET frame = ?", Blob{fuzz::frameOf({{wire::Kind::Tick}})});
  alter("UPDATE session SET analysis_version = 0; VACUUM");
  multiplyRowsOf("stream");
  EXPECT_THAT(refusal(), HasSubstr("the session file is cut or broken there"));
}

TEST_F(MailedSession, ALargeFileHasItsFindingsCheckedToo) {
  alter("CREATE TABLE ballast(x); INSERT INTO ballast VALUES(zeroblob(17000000))");
  std::string bytes = readFile(session());
  bytes[(rootOf("findings") - 1) * kPageBytes] = 99;
  writeFile(session(), bytes);
  EXPECT_NE(openSession(session())->file(), session());
  EXPECT_THAT(report()["capture"]["remarks"].dump(), HasSubstr("was analysed afresh"));
}

TEST_F(MailedSession, HugeValuesAndCountsAreRefused) {
  alter(
      "UPDATE span_chunks SET level = 1000000000 + rowid; UPDATE findings SET fix = "
      "zeroblob(9000000)");
  Session unchecked(session());
  EXPECT_THAT(refusalOf([&] {
                unchecked.spans({TrackKind::ThreadCalls, 1}, 0, kOpenEnd, 0);
              }),
              HasSubstr("timeline is damaged"));
  EXPECT_THAT(refusalOf([&] { unchecked.findings(); }), HasSubstr("too big"));
  alter("UPDATE run SET duration = -1");
  EXPECT_THAT(expectAnalysedAfresh(), Contains(HasSubstr("was analysed afresh")));
}

TEST_F(MailedSession, StacksCannotMultiplyOneLongName) {
  alter(
      "UPDATE symbols SET function = zeroblob(1000000) WHERE address = 1 AND depth = 0;"
      "WITH RECURSIVE n(i) AS (SELECT 0 UNION SELECT i + 1 FROM n LIMIT 1000)"
      "INSERT INTO stack_addresses SELECT 9999, i, 1 FROM n");
  EXPECT_THAT(refusalOf([&] { Session(session()).stack(StackId{9999}); }),
              HasSubstr("more rows or text"));
}

TEST_F(MailedSession, CyclesOfParentsAndImpossibleLinesDoNoHarm) {
  alter("UPDATE buffers SET parent = id % 4 + 1");
  Database crafted(session(), Database::Mode::Write);
  schema::storeChecksums(crafted);
  EXPECT_EQ(report()["buffers"][3]["parent"], 1);
  alter(
      "UPDATE symbols SET line = -line; UPDATE source_lines SET line = -line;"
      "UPDATE session SET analysis_version = 0");
  EXPECT_EQ(openSession(session())->summary().calls, kSampleCalls);
}

TEST_F(MailedSession, ACutFileOpensAsFarAsItsStreamGoes) {
  std::mt19937_64 random(1);
  std::vector<std::string> frames;
  for (const fuzz::OwnedRecord& record : fuzz::recordsOfCapture(readFile(kSampleCapture))) {
    fuzz::OwnedRecord noise{.kind = wire::Kind::Tick, .text = std::string(2000, ' ')};
    for (char& byte : noise.text) byte = static_cast<char>(random());
    frames.push_back(fuzz::plainOf({record, noise}));
  }
  writeFile(path("raw"), fuzz::captureOf(frames));
  derive(path("raw"));
  const std::uintmax_t size = fs::file_size(session());

  fs::resize_file(session(), size - 1);
  EXPECT_THAT(openSession(session())->summary().remarks, Contains(HasSubstr("analysed afresh")));
  fs::resize_file(session(), size * 3 / 4);
  const Summary cut = openSession(session())->summary();
  EXPECT_THAT(cut.calls, testing::AllOf(testing::Gt(kSampleCalls / 3), testing::Lt(kSampleCalls)));
  EXPECT_FALSE(cut.complete);
  EXPECT_THAT(cut.remarks, Contains(HasSubstr("as far as it is good")));
  fs::resize_file(session(), 100);
  EXPECT_THAT(refusal(), HasSubstr("is damaged"));
}

TEST_F(MailedSession, ALaterFormatNamesItsWriterInPlainText) {
  alter("PRAGMA user_version = 7; UPDATE session SET written_by = 'bufscope 3.1' || char(27)");
  EXPECT_THAT(refusal(), HasSubstr("written by bufscope 3.1?, has session format 7"));
}

TEST_F(MailedSession, AFinishedOneOpensUntouched) {
  expectOpensUntouched(copyInto("sealed", {""}));
}

TEST_F(MailedSession, AnInterruptedOneOpensUntouchedWithOrWithoutItsLog) {
  Database recorder(session(), Database::Mode::Write);
  recorder.execute(
      "CREATE TEMP TABLE frames AS SELECT * FROM stream; DELETE FROM stream;"
      "UPDATE run SET finished = 0; PRAGMA journal_mode = WAL;"
      "INSERT INTO stream SELECT * FROM temp.frames");
  expectOpensUntouched(copyInto("all", {"", "-wal", "-shm"}));
  expectOpensUntouched(copyInto("log", {"", "-wal"}));
  recorder.execute("PRAGMA wal_checkpoint");
  expectOpensUntouched(copyInto("alone", {""}));
}

TEST_F(MailedSession, APipeBesideItIsNotOpened) {
  ASSERT_EQ(mkfifo((session() + "-journal").c_str(), 0600), 0);
  EXPECT_EQ(findingsIn(*openSession(session())), good_);
}

TEST_F(MailedSession, AChangeThatWasInterruptedIsNotRolledBack) {
  Database editor(session(), Database::Mode::Write);
  editor.execute("PRAGMA synchronous = OFF; BEGIN; DELETE FROM findings");
  expectOpensUntouched(copyInto("journal", {"", "-journal"}));
}

// What the window does with a run.
TEST_F(MailedSession, OneThatIsBeingRecordedIsFollowedAndThenSaved) {
  writeFile(path("live"), "");
  std::optional<Analysis> analysis(std::in_place, path("live"), SymbolArchive(), SymbolOptions());
  std::optional<Session> watching(std::in_place, path("live"));
  EXPECT_EQ(watching->summary().calls, 0);
  analysis->add(fuzz::frameOf(fuzz::recordsOfCapture(readFile(kSampleCapture))));
  analysis->finish();
  analysis.reset();
  EXPECT_TRUE(watching->refresh());
  EXPECT_EQ(watching->summary().calls, kSampleCalls);

  watching.emplace(path("live"));
  Database(path("live"), Database::Mode::Write).run("VACUUM INTO ?", path("saved"));
  EXPECT_EQ(watching->summary().calls, kSampleCalls);
  watching.reset();
  sealSession(path("live"));
  for (const char* file : {"live", "saved"})
    EXPECT_EQ(openSession(path(file))->summary().calls, kSampleCalls);
}

}  // namespace
}  // namespace bufscope::test
