#include "model/session/open.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "capture/posix/files.h"
#include "model/data/error.h"
#include "model/database/schema.h"
#include "model/session/analysis.h"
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
};

std::shared_ptr<Session> analyse(const FrameSource& source, std::optional<SymbolArchive> archive,
                                 const OpenOptions& options) {
  struct Temporary {
    posix::TemporaryDirectory directory;
    std::optional<Session> session;
  };
  const auto temporary = std::make_shared<Temporary>();
  const fs::path file = temporary->directory.path() / "session.bufscope";
  if (!posix::Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)))
    posix::throwErrno("cannot write " + file.string());
  {
    Analysis analysis(file, std::move(archive), options.symbols);
    analysis.setStreamVersion(source.version);
    for (auto frame = source.next(); frame && analysis.add(*frame); frame = source.next()) {
      if (options.stop.stop_requested()) throw Cancelled();
      if (options.progress) options.progress(source.fraction());
      analysis.publish(kCommitPeriod);
    }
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
  return analyse({reader.version(), [&reader] { return reader.next(); }, fraction}, std::nullopt,
                 options);
}

std::shared_ptr<Session> openDatabase(const fs::path& file, const OpenOptions& options) {
  Database database(file, Database::Mode::Read);
  if (database.value<std::int64_t>("PRAGMA application_id") != schema::kApplicationId)
    throw Error(file.string() + " is not a bufscope session or capture");
  const auto format = database.value<std::int64_t>("PRAGMA user_version").value_or(0);
  if (format > schema::kFormatVersion)
    throw Error(
        fmt::format("{} has session format {} and needs a newer bufscope; this one reads up to {}",
                    file.string(), format, schema::kFormatVersion));
  if (!options.symbols.hasPlaces() &&
      database.value<std::int64_t>("SELECT analysis_version FROM session") ==
          schema::kAnalysisVersion &&
      database.value<bool>("SELECT finished FROM run") == true)
    return std::make_shared<Session>(file);

  const auto version =
      database.value<std::uint32_t>("SELECT stream_version FROM session").value_or(0);
  checkStreamVersion(version, file);
  // Begun first, so that a session that is still being recorded is read in one state.
  Rows frames = database.query("SELECT frame FROM stream ORDER BY id");
  bool more = frames.next();
  const auto total = database.value<std::int64_t>("SELECT max(id) FROM stream").value_or(1);
  double done = 0;
  const auto next = [&]() -> std::optional<std::string> {
    if (!more) return std::nullopt;
    auto frame = frames.take<std::string>();
    more = frames.next();
    ++done;
    return frame;
  };
  return analyse({version, next, [&] { return done / static_cast<double>(total); }},
                 readSymbolArchive(database), options);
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
} catch (const std::system_error& error) {
  throw Error(error.what());
}

}  // namespace bufscope
