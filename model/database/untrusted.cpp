// The part of Database that reads a file from someone else. docs/safety.md states its limits.

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <sqlite3.h>
#include <xxhash.h>

#include <cctype>

#include "model/database/sqlite.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

/// Above the largest frame of a stream.
constexpr int kMaxValueBytes = 8 << 20;
constexpr int kMaxDefinitionBytes = 256 << 10;
/// Enough for some ten thousand tables, indexes and views.
constexpr std::uint64_t kMaxSchemaSteps = 100'000;

// Work is counted in steps of SQLite's machine. One step may read a value of many pages.
constexpr int kStepsBetweenLooks = 1000;
constexpr std::uint64_t kStepsPerPage = 32;
constexpr std::uint64_t kFreeWork = 4'000'000;
constexpr std::uint64_t kWorkPerByte = 32;
constexpr std::uint64_t kFreeMemory = 128 << 20;
constexpr std::uint64_t kMemoryPerByte = 32;

std::string uriOf(const std::string& path, std::string_view parameters) {
  std::string uri = "file:";
  for (const unsigned char byte : path)
    uri += std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte))
                                   : fmt::format("%{:02X}", byte);
  return uri.append("?").append(parameters);
}

/// Through SQLite's descriptor: closing one of our own would drop this process's locks on the file.
bool expectsLog(sqlite3* connection) {
  constexpr int kReadVersionOffset = 19;
  sqlite3_file* file = nullptr;
  char version = 0;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
  if (file != nullptr && file->pMethods != nullptr)
    file->pMethods->xRead(file, &version, 1, kReadVersionOffset);
  return version == 2;
}

std::uint64_t sizeOrZero(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = fs::file_size(path, error);
  return error ? 0 : size;
}

}  // namespace

// Left to itself, even a reader creates a log and its index, and rewrites an index that is there.
void Database::connectToRead() {
  std::error_code error;
  path_ = fs::weakly_canonical(fs::absolute(name_), error);
  if (error) path_ = fs::absolute(name_);
  const auto connectWith = [this](std::string_view parameters) {
    connect(uriOf(path_, parameters), SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
  };
  bool hasOddNeighbour = false;  // Such as a pipe, whose opening would never return.
  const auto has = [&](const char* suffix) {
    const fs::file_status status = fs::symlink_status(path_ + suffix, error);
    hasOddNeighbour |= fs::exists(status) && !fs::is_regular_file(status);
    return fs::exists(status);
  };
  const bool hasLog = has("-wal");
  const bool hasIndex = has("-shm");
  const bool hasJournal = has("-journal");

  if (hasOddNeighbour || (hasJournal && mode_ == Mode::Salvage)) {
    connectWith("immutable=1");
  } else if (hasLog && hasIndex) {
    connectWith("readonly_shm=1");
  } else if (hasLog) {
    // Nobody is writing, so it needs no locks, and the index can be in memory.
    connectWith("vfs=unix-none");
    execute("PRAGMA locking_mode = EXCLUSIVE");
  } else {
    connectWith("");
    if (expectsLog(connection_.get())) connectWith("immutable=1");
  }
}

void Database::distrust() {
  sqlite3* connection = connection_.get();
  sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
  sqlite3_limit(connection, SQLITE_LIMIT_SQL_LENGTH, kMaxDefinitionBytes);
  for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_TRUSTED_SCHEMA})
    sqlite3_db_config(connection, feature, 0, nullptr);
  if (mode_ == Mode::Salvage)
    sqlite3_db_config(connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
  sqlite3_drop_modules(connection, nullptr);
  sqlite3_progress_handler(
      connection, kStepsBetweenLooks,
      [](void* database) { return static_cast<Database*>(database)->mayGoOn() ? 0 : 1; }, this);
  execute("PRAGMA cell_size_check = ON; PRAGMA ignore_check_constraints = ON");
}

bool Database::allows(std::uint64_t amount, std::uint64_t base, std::uint64_t perByte) {
  if (amount <= base + perByte * fileBytes_) return true;
  // It may have grown, since a session can be read while it is recorded.
  fileBytes_ = std::max(fileBytes_, sizeOrZero(path_) + sizeOrZero(path_ + "-wal"));
  return amount <= base + perByte * fileBytes_;
}

// Pages of a tree that are shared give more rows than any file can hold.
bool Database::mayGoOn() {
  if (running_ == nullptr) return (schemaSteps_ += kStepsBetweenLooks) <= kMaxSchemaSteps;
  running_->work_ += kStepsBetweenLooks;
  for (const int counter : {SQLITE_DBSTATUS_CACHE_HIT, SQLITE_DBSTATUS_CACHE_MISS}) {
    int pages = 0;
    int unused = 0;
    sqlite3_db_status(connection_.get(), counter, &pages, &unused, 1);
    running_->work_ += kStepsPerPage * static_cast<unsigned>(pages);
  }
  return allows(running_->work_, kFreeWork, kWorkPerByte);
}

void Database::requireRoomFor(std::uint64_t bytes) {
  if (reads() && !allows(bytes, kFreeMemory, kMemoryPerByte))
    refuse("it gives more rows or text than a file of its size can hold");
}

Database::OwnedStatement Database::prepareOnce(const std::string& sql) {
  jobs_.finish();
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
    fail();
  return {prepared, sqlite3_finalize};
}

std::vector<std::string> Database::rowsOf(const std::string& sql) {
  const auto statement = prepareOnce(sql);
  sqlite3_stmt* prepared = statement.get();
  std::vector<std::string> texts;
  for (Rows rows(*this, prepared); rows.next();) {
    std::string& text = texts.emplace_back(rows.take<std::string>());
    for (int column = 1; column < sqlite3_column_count(prepared); ++column)
      text.append(" ").append(rows.take<std::string>());
  }
  return texts;
}

// Not the text in sqlite_master, which need not be the definition that is in force.
std::vector<std::string> Database::columnsOf(const std::string& table) {
  // It fails for a view, which the pragma would expand.
  const int result =
      sqlite3_table_column_metadata(connection_.get(), nullptr, table.c_str(), nullptr, nullptr,
                                    nullptr, nullptr, nullptr, nullptr);
  if (result == SQLITE_ERROR) return {};
  if (result != SQLITE_OK) fail();
  return rowsOf("PRAGMA table_xinfo(" + table + ")");
}

std::uint64_t Database::checksumOf(const std::string& table) {
  const auto statement = prepareOnce("SELECT * FROM main." + table);
  sqlite3_stmt* prepared = statement.get();
  std::uint64_t sum = 0;
  for (Rows rows(*this, prepared); rows.next(); rows.taken_ = 0) {
    std::uint64_t hash = 0;
    for (int column = 0; column < sqlite3_column_count(prepared); ++column) {
      const int type = sqlite3_column_type(prepared, column);
      const std::int64_t number =
          type == SQLITE_INTEGER ? sqlite3_column_int64(prepared, column) : 0;
      const void* bytes = type == SQLITE_INTEGER ? &number : sqlite3_column_blob(prepared, column);
      const std::size_t size =
          type == SQLITE_INTEGER ? sizeof number : sqlite3_column_bytes(prepared, column);
      hash = XXH3_64bits_withSeed(bytes, size, hash + type);
    }
    sum += hash;
  }
  return sum;
}

bool Database::isSound(const std::string& table) {
  return rowsOf("PRAGMA quick_check(" + table + ")") == std::vector<std::string>{"ok"};
}

}  // namespace bufscope
