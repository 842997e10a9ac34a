#include "model/session/saving.h"

#include "capture/posix/output_file.h"
#include "capture/wire/frame_codec.h"
#include "capture/wire/packing.h"
#include "model/database/inspection.h"
#include "model/database/sqlite.h"
#include "model/session/temporary_session.h"

namespace bufscope {
namespace {

void endAsDetached(const std::filesystem::path& file) {
  Database database(file, Database::Mode::Write);
  const Summary summary = Session(file).summary();
  if (summary.hasEnded()) return;
  if (summary.detailFrom != 0) {
    database.run("UPDATE run SET finished = 1, complete = ?", !summary.lacksCalls());
    database.run("UPDATE run_end SET detached = 1");
    return schema::storeChecksums(database);
  }

  const std::array fields{wire::Field::Flags};
  const std::array<std::uint64_t, 1> values{wire::kDetached};
  wire::FrameEncoder end;
  end.add({.kind = wire::Kind::RunEnd, .fields = fields, .values = values});
  database.run("INSERT INTO stream VALUES(NULL, ?)", Blob{wire::FramePacker().pack(end.take())});
}

}  // namespace

void removeLogs(const std::filesystem::path& file) {
  std::error_code ignored;
  for (const char* suffix : {"-wal", "-shm", "-journal"})
    std::filesystem::remove(file.string() + suffix, ignored);
}

void saveCopy(const std::filesystem::path& session, const std::filesystem::path& destination,
              const std::stop_token& stop) {
  posix::OutputFile copy(destination);
  Database(session, Database::Mode::Read).copyTo(copy.path());
  if (stop.stop_requested()) throw Cancelled();
  removeLogs(copy.destination());
  copy.commit();
}

void saveSoFar(const std::filesystem::path& recording, const std::filesystem::path& destination,
               const OpenOptions& options) {
  std::error_code ignored;
  if (std::filesystem::equivalent(recording, destination, ignored))
    throw Error(destination.string() + " is being recorded; choose another file");
  const TemporarySession draft;
  saveCopy(recording, draft.file(), options.stop);
  endAsDetached(draft.file());
  saveCopy(openSession(draft.file(), options)->file(), destination, options.stop);
}

}  // namespace bufscope
