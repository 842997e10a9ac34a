#include <algorithm>

#include "model/export/export.h"
#include "tests/damage/damage_test.h"
#include "tests/fuzz/entry_points.h"
#include "tests/support/skip.h"

namespace bufscope::test {
namespace {

void askAboutSpans(Session& session, Time duration) {
  // Past the last kind, so that a new one is not forgotten.
  constexpr int kTrackKinds = 32;
  for (int kind = 0; kind < kTrackKinds; ++kind) {
    for (const std::uint32_t owner : session.ownersOf(static_cast<TrackKind>(kind))) {
      const TrackId track{static_cast<TrackKind>(kind), owner};
      session.spans(track, duration / 2, duration, 0);
      for (const Span& span : session.spans(track, 0, duration, duration / 4)) {
        session.label(span.label);
        if (const Frame* frame = session.stack(span.stack).location()) session.excerpt(*frame, 12);
        session.links().command(span.call);
        session.links().awaitedBy(span.call);
        session.links().eventOf(span.call);
        session.times().wait(span.call);
      }
    }
  }
}

/// The reports, an export, and each query that the window makes.
void askEverything(Session& session) {
  const Report report(session);
  writeJsonReport(report, [](std::string_view) {});
  textReport(report, false);
  htmlReport(report);
  session.times().frameSpans(0, report.summary.duration, report.summary.duration / 100);
  exportPerfetto(session, {}, [](std::string_view) {});
  session.totals();
  for (const DeviceInfo& device : session.devices()) session.probeOf(device.id);
  session.processes();
  session.threads();
  session.queues();
  session.unfinishedCalls();
  session.callCounts();
  session.output(0, 1000);
  session.labelsWith("map");
  session.times().frameSummary();
  session.times().frames();
  session.times().waitSites();
  session.times().startUp();
  session.links().kernelsOfBuffers();
  askAboutSpans(session, report.summary.duration);
  if (!session.snapshots().isEmpty()) fuzz::useSnapshots(session);
}

class SeededDamage : public DamageTest {
 protected:
  void SetUp() override {
    const std::string program = BUFSCOPE_BUILD_DIR "/bin/lidar_pipeline";
    run({kTarget, "record", "--emulate", "noncoherent", "-o", path("raw"), "--", program,
         "--frames", "4"},
        pocl());
  }

  std::string cutOrChanged(std::string bytes) {
    if (random_() % 4 == 0) return bytes.substr(0, random_() % bytes.size());
    for (std::uint64_t changes = 1 + random_() % 8; changes > 0; --changes) {
      std::size_t at = random_() % bytes.size();
      // Much of a session's pages is unused.
      for (int tries = 0; tries < 8 && bytes[at] == 0; ++tries) at = random_() % bytes.size();
      bytes[at] = static_cast<char>(random_());
    }
    return bytes;
  }

  /// A crash, a hang, or an exception other than Error fails the test.
  void tryMany(int rounds, const std::function<std::string()>& damaged) {
    int opened = 0;
    for (int round = 0; round < rounds; ++round) {
      const std::string bytes = damaged();
      writeFile(path("damaged"), bytes);
      try {
        askEverything(*openSession(path("damaged")));
        ++opened;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), Not(HasSubstr("cannot write"))) << "round " << round;
      }
      ASSERT_TRUE(readFile(path("damaged")) == bytes) << "round " << round;
    }
    std::printf("%d of %d opened; the others were refused\n", opened, rounds);
    EXPECT_GT(opened, rounds / 3);
    EXPECT_LT(opened, rounds);
  }

  /// --gtest_random_seed gives other damage.
  std::mt19937_64 random_{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed))};
};

TEST_F(SeededDamage, ToASession) {
  derive(path("raw"));
  const std::string good = readFile(session());
  tryMany(500, [&] { return cutOrChanged(good); });
}

TEST_F(SeededDamage, ToSnapshots) {
  bufscope({"record", "--no-probe", "--snapshots", "1", "-o", session(), "--",
            testProgram("snapshot_programs"), "every_kind"});
  const std::string good = readFile(session());
  tryMany(200, [&] { return cutOrChanged(good); });
}

using ChangedContents = DamageTest;

TEST_F(ChangedContents, AreNeverShownAsTheProgramsOwn) {
  const std::string sample = BUFSCOPE_SOURCE_DIR "/tests/samples/snapshots-1.bufscope";
  const Words exportFirst{"export", session(),  "--format",
                          "npy",    "--call",   report(sample)["snapshots"][0]["call"].dump(),
                          "-o",     path("npy")};
  for (const auto& [change, words] :
       {std::pair("UPDATE contents SET bytes = (SELECT bytes FROM contents WHERE rowid = 1)",
                  "is damaged"),
        {"UPDATE contents SET bytes = substr(bytes, 1, 50)", "is damaged"},
        {"DELETE FROM contents", "was not kept"},
        {"DROP TABLE contents", "was not kept"}}) {
    derive(sample);
    alter(change);
    EXPECT_THAT(bufscope(exportFirst).err, HasSubstr(words)) << change;
    EXPECT_FALSE(fs::exists(path("npy")));
    EXPECT_EQ(report()["capture"]["complete"], true);
  }
}

// A changed frame fails its checksum, so most are changed inside and packed again.
TEST_F(SeededDamage, ToARawCapture) {
  fuzz::Records records = fuzz::recordsOfCapture(readFile(path("raw")));
  // As on another machine: reading debug information would take most of the time.
  for (fuzz::OwnedRecord& record : records)
    if (record.kind == wire::Kind::Module)
      record.text = path("absent") + record.text.substr(0, record.text.find('\0'));
  const auto middle = records.begin() + std::ssize(records) / 2;
  const std::string good = fuzz::captureOf(
      {fuzz::plainOf({records.begin(), middle}), fuzz::plainOf({middle, records.end()})});
  const std::string plain = fuzz::plainOf(records);
  int round = 0;
  tryMany(500, [&] {
    if (++round % 3 == 0) return cutOrChanged(good);
    if (round % 3 == 1) return fuzz::captureOf({cutOrChanged(plain)});
    fuzz::Records changed = records;
    for (int i = 0; i < 20; ++i) fuzz::mutate(changed, random_);
    return fuzz::captureOf({fuzz::plainOf(changed)});
  });
}

using CutCapture = DamageTest;

// The end of such a call, and of its command, is a time that no sum or span can hold.
TEST_F(CutCapture, MayEndInsideAnyEnqueue) {
  // It keeps copies, which are drawn over the calls that cause them.
  NEEDS(isAvailable(rusticl()), "Rusticl");
  const std::string program = BUFSCOPE_BUILD_DIR "/bin/lidar_pipeline";
  run({kTarget, "record", "-o", path("raw"), "--", program, "--frames", "1"}, rusticl());
  fuzz::Records before;
  int cuts = 0;
  bool isInEnqueue = false;
  for (const fuzz::OwnedRecord& record : fuzz::recordsOfCapture(readFile(path("raw")))) {
    if (record.kind == wire::Kind::Module) continue;
    if (record.kind == wire::Kind::CallEnd && std::exchange(isInEnqueue, false)) continue;
    before.push_back(record);
    if (record.kind != wire::Kind::CallBegin ||
        std::ranges::count(record.fields, wire::Field::Queue) == 0)
      continue;
    writeFile(path("cut"), fuzz::captureOf({fuzz::plainOf(before)}));
    EXPECT_EQ(refusalOf([&] { askEverything(*openSession(path("cut"))); }), "no refusal")
        << "cut " << cuts;
    ++cuts;
    // So that each is the first use of its buffers.
    before.pop_back();
    isInEnqueue = true;
  }
  EXPECT_GT(cuts, 4);
}

TEST(FuzzFinds, AreAllHandled) {
  for (const fuzz::EntryPoint& entry : fuzz::kEntryPoints) {
    EXPECT_NO_THROW(entry.attempt("")) << entry.name;
    std::error_code none;
    const fs::path folder = fs::path(BUFSCOPE_SOURCE_DIR "/tests/fuzz/finds") / entry.name;
    for (const auto& find : fs::directory_iterator(folder, none))
      EXPECT_NO_THROW(entry.attempt(readFile(find.path()))) << find.path();
  }
}

}  // namespace
}  // namespace bufscope::test
