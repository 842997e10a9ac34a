#include "model/session/open.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>

#include "capture/posix/files.h"
#include "capture/wire/stream_format.h"
#include "model/data/error.h"
#include "model/database/inspection.h"
#include "model/database/schema.h"
#include "model/programs/program_filter.h"
#include "model/remote/bundle.h"
#include "model/session/analysis.h"
#include "model/session/capture_settings.h"
#include "model/session/temporary_session.h"
#include "model/stream/frames.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSqliteMagic("SQLite format 3\0", 16);
constexpr std::chrono::seconds kCommitPeriod(1);

/// A stream's frames, one at each call, with how far along they are.
struct FrameSource {
  std::uint32_t version;
  std::function<std::optional<std::string>()> next;
  std::function<double()> fraction;
  std::string damage;  ///< Why `next` gave no more, if that was not the end.
  std::vector<std::string> remarks;
  bool isRaw = false;
  Database* chunks = nullptr;  ///< The session that has them, if they are not in the frames.
};

/// Whether `read` met no damage.
template <typename Read>
bool survives(Read read) {
  try {
    read();
    return true;
  } catch (const Damaged&) {
    return false;
  }
}

std::shared_ptr<Session> analyse(const FrameSource& source, std::optional<SymbolArchive> archive,
                                 const OpenOptions& options) {
  struct Temporary {
    TemporarySession place;
    std::optional<Session> session;
  };
  const auto temporary = std::make_shared<Temporary>();
  const fs::path file = temporary->place.file();
  if (!posix::Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)))
    posix::throwErrno("cannot write " + file.string());
  {
    Analysis analysis(file, std::move(archive), options.symbols,
                      {.isForReport = options.isForReport});
    analysis.setStreamVersion(source.version);
    if (source.chunks != nullptr && !survives([&] { analysis.takeChunksOf(*source.chunks); }))
      analysis.remark("Damage to the session file has cost contents of snapshots.");
    analysis.limitWork();
    const auto isToStop = [&options] { return options.stop.stop_requested(); };
    analysis.stopWhen(isToStop);
    if (source.isRaw)
      analysis.simulateWith({.simulator = findHelper("bufscope-simulator"),
                             .launchTime = kDefaultKernelTime,
                             .isToStop = isToStop,
                             .isForeign = true});
    for (auto frame = source.next(); frame && analysis.add(*frame); frame = source.next()) {
      if (options.stop.stop_requested()) throw Cancelled();
      if (options.progress) options.progress(source.fraction());
      analysis.publish(kCommitPeriod);
    }
    analysis.finishSimulation();
    if (options.stop.stop_requested()) throw Cancelled();
    if (!source.damage.empty()) analysis.endAtDamage(source.damage);
    for (const std::string& remark : source.remarks) analysis.remark(remark);
    analysis.finish();
  }
  return {temporary, &temporary->session.emplace(file)};
}

std::shared_ptr<Session> openRaw(const fs::path& file, int descriptor, off_t size,
                                 const OpenOptions& options) {
  FrameReader reader(
      [descriptor](void* into, std::size_t count) {
        return posix::readUpTo(descriptor, into, count);
      },
      file);
  const auto fraction = [=] {
    return static_cast<double>(lseek(descriptor, 0, SEEK_CUR)) / static_cast<double>(size);
  };
  ProgramFilter programs(
      {findHelper("bufscope-kernels"), true, [&options] { return options.stop.stop_requested(); }});
  std::deque<std::string> ready;
  const auto next = [&]() -> std::optional<std::string> {
    if (ready.empty()) {
      std::optional<std::string> frame = reader.next();
      if (!frame) return std::nullopt;
      std::ranges::move(programs.filter(std::move(*frame)), std::back_inserter(ready));
    }
    std::string frame = std::move(ready.front());
    ready.pop_front();
    return frame;
  };
  return analyse({.version = reader.version(), .next = next, .fraction = fraction, .isRaw = true},
                 std::nullopt, options);
}

/// Text from a file, made unable to move the cursor or recolour a terminal.
std::string withoutControls(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7f; }, '?');
  return text;
}

/// Gives the version of its stream.
std::uint32_t checkFormat(Database& database, const fs::path& file) {
  if (database.value<std::int64_t>("PRAGMA application_id") != schema::kApplicationId)
    throw Error(file.string() + " is not a bufscope session or capture");
  std::uint32_t streamVersion = wire::kStreamVersion;
  std::string writer;
  survives([&] {
    if (!schema::isOurs(database, "session")) return;
    if (Rows row = database.query("SELECT stream_version, written_by FROM session"); row.next())
      row.into(streamVersion, writer);
  });
  constexpr std::size_t kLongestName = 60;
  const std::string name = writer.empty() ? file.string()
                                          : fmt::format("{}, written by {},", file.string(),
                                                        writer.substr(0, kLongestName));
  const auto format = database.value<std::int64_t>("PRAGMA user_version").value_or(0);
  if (format > schema::kFormatVersion)
    throw Error(
        fmt::format("{} has session format {} and needs a newer bufscope; this one reads up to {}",
                    name, format, schema::kFormatVersion));
  checkStreamVersion(streamVersion, name);
  return streamVersion;
}

/// Whether --max-size has cost it its stream, so that its derived tables are all that there is.
bool isTrimmed(Database& database) {
  bool trimmed = false;
  survives([&] {
    trimmed = schema::isOurs(database, "run") &&
              database.value<bool>("SELECT detail_from > 0 FROM run") == true &&
              !(schema::isOurs(database, "stream") && database.value<bool>("SELECT 1 FROM stream"));
  });
  return trimmed;
}

/// The file itself, unless analysing it afresh would give better derived tables. Throws Damaged.
std::shared_ptr<Session> openAsItIs(const fs::path& file) {
  constexpr Time kLongestRun = Time{1} << 62;
  Database database(file, Database::Mode::Read);
  const bool isMigrated = schema::migrate(database);
  if (!schema::areAllOurs(database)) return nullptr;
  const bool isFinished = database.value<bool>("SELECT finished FROM run") == true;
  if (!isMigrated && (isFinished || database.value<bool>("SELECT 1 FROM checksums")))
    schema::verifyChecksums(database);
  const bool isCurrent = database.value<std::int64_t>("SELECT analysis_version FROM session") ==
                             schema::kAnalysisVersion &&
                         database.value<bool>("SELECT analysis_stopped FROM run_end") != true;
  if (!(isFinished && isCurrent) && !isTrimmed(database)) return nullptr;

  schema::checkBriefly(database, file);
  auto session = std::make_shared<Session>(file, !isFinished);
  if (const Time duration = session->summary().duration; duration < 0 || duration > kLongestRun)
    database.refuse("its duration is impossible");
  return session;
}

std::shared_ptr<Session> analyseAfresh(Database& database, std::uint32_t version, bool isDamaged,
                                       const OpenOptions& options) {
  if (!schema::isOurs(database, "stream"))
    database.refuse("its table stream is missing, or has been changed");
  FrameSource source{.version = version};
  // Begun first, so that a session that is still being recorded is read in one state.
  Rows frames = database.query("SELECT id, frame FROM stream ORDER BY id");
  std::int64_t done = 0;
  const auto fetch = [&] {
    std::optional<std::string> frame;
    const bool readable = survives([&] {
      if (!frames.next()) return;
      if (frames.take<std::int64_t>() != ++done) database.refuse("a frame is missing");
      frame = frames.take<std::string>();
    });
    if (!readable) source.damage = "the session file is cut or broken there";
    return frame;
  };
  std::optional<std::string> ahead = fetch();
  if (!ahead && (isDamaged || !source.damage.empty()))
    database.refuse("nothing of its capture can be read");
  source.next = [&] { return ahead ? std::exchange(ahead, fetch()) : std::nullopt; };

  std::int64_t total = 0;
  survives([&] { total = database.value<std::int64_t>("SELECT max(id) FROM stream").value_or(0); });
  source.fraction = [&] {
    return static_cast<double>(done) / static_cast<double>(std::max(total, done + 1));
  };
  if (isDamaged)
    source.remarks.emplace_back(
        "The session file is damaged or has been changed, and was analysed afresh from the capture "
        "in it.");
  survives([&] {
    if (schema::isOurs(database, "contents")) source.chunks = &database;
  });
  SymbolArchive archive;
  if (!readSymbolArchive(database, archive))
    source.remarks.emplace_back("Damage to the session file has cost names or lines of source.");
  return analyse(source, std::move(archive), options);
}

std::shared_ptr<Session> openDatabase(const fs::path& file, const OpenOptions& options) {
  Database database(file, Database::Mode::Salvage);
  const std::uint32_t streamVersion = checkFormat(database, file);
  std::shared_ptr<Session> session;
  const bool isDamaged = options.isDamaged || !survives([&] { session = openAsItIs(file); });
  if (isTrimmed(database)) {
    if (!session)
      database.refuse(
          "its tables have changed, and --max-size has left no capture in it to rebuild it from");
    return session;
  }
  if (session && !options.symbols.hasPlaces()) return session;
  return analyseAfresh(database, streamVersion, isDamaged, options);
}

}  // namespace

std::shared_ptr<Session> openSession(const fs::path& file, const OpenOptions& options) try {
  posix::Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (!input || fstat(input.get(), &status) != 0) posix::throwErrno("cannot read " + file.string());
  if (!S_ISREG(status.st_mode)) throw Error(file.string() + " is not a regular file");
  std::string start(kSqliteMagic.size(), '\0');
  if (pread(input.get(), start.data(), start.size(), 0) < 0 || start != kSqliteMagic)
    return openRaw(file, input.get(), status.st_size, options);
  input.reset();  // Closing it later would drop SQLite's locks on the file.
  return openDatabase(file, options);
} catch (const Cancelled&) {
  throw;
} catch (const std::runtime_error& error) {
  throw Error(withoutControls(error.what()));
} catch (const std::bad_alloc&) {
  throw Error("there is not enough memory to open " + file.string());
}

}  // namespace bufscope
