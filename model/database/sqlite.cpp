#include "model/database/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstring>

namespace bufscope {

Rows::~Rows() {
  if (statement_ != nullptr) sqlite3_reset(statement_);
}

bool Rows::next() {
  column_ = 0;
  database_.running_ = this;
  const int result = sqlite3_step(statement_);
  database_.running_ = nullptr;
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.fail();
  constexpr std::uint64_t kRowBytes = 128;
  database_.requireRoomFor(taken_ += kRowBytes);
  return result == SQLITE_ROW;
}

void Rows::bindInteger(std::int64_t value) { sqlite3_bind_int64(statement_, ++bound_, value); }

void Rows::bindText(std::string_view text) {
  sqlite3_bind_text64(statement_, ++bound_, text.empty() ? "" : text.data(), text.size(),
                      SQLITE_TRANSIENT, SQLITE_UTF8);
}

void Rows::bindBlob(std::string_view bytes) {
  sqlite3_bind_blob64(statement_, ++bound_, bytes.empty() ? "" : bytes.data(), bytes.size(),
                      SQLITE_TRANSIENT);
}

void Rows::bindNull() { sqlite3_bind_null(statement_, ++bound_); }

bool Rows::skipNull() {
  const bool isNull = sqlite3_column_type(statement_, column_) == SQLITE_NULL;
  if (isNull) ++column_;
  return isNull;
}

std::int64_t Rows::readInteger() { return sqlite3_column_int64(statement_, column_++); }

void Rows::read(std::string& value) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column_));
  const int size = sqlite3_column_bytes(statement_, column_++);
  if (bytes == nullptr && size > 0) throw std::bad_alloc();
  value.assign(bytes != nullptr ? bytes : "", size);
  taken_ += value.size();
}

Database::Database(const std::filesystem::path& file, Mode mode)
    : name_(file), mode_(mode), connection_(nullptr, sqlite3_close) {
  if (reads()) {
    connectToRead();
    distrust();
  } else {
    // Absolute, so that a name such as ":memory:" or "file:x" is a file like any other.
    connect(mode == Mode::Memory ? ":memory:" : std::filesystem::absolute(file).string(),
            SQLITE_OPEN_READWRITE);
  }
}

void Database::connect(const std::string& name, int flags) {
  constexpr int kBusyMilliseconds = 5000;
  sqlite3* opened = nullptr;
  const int result = sqlite3_open_v2(name.c_str(), &opened, SQLITE_OPEN_NOMUTEX | flags, nullptr);
  connection_.reset(opened);
  if (result != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, kBusyMilliseconds);
}

Database::~Database() {
  jobs_.abandon();
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void Database::execute(const char* script) {
  jobs_.finish();
  if (sqlite3_exec(connection_.get(), script, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

sqlite3_stmt* Database::prepare(const char* sql) {
  jobs_.finish();
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK)
    fail();
  return statement;
}

void Database::replaceRows(const char* table, std::size_t columns,
                           std::span<const std::int64_t> values) {
  jobs_.finish();
  const std::size_t count = values.size() == kRowsAtOnce * columns ? kRowsAtOnce : 1;
  std::string& sql = replacements_[{table, count}];
  if (sql.empty()) {
    const std::string row = fmt::format("({})", fmt::join(std::vector(columns, '?'), ","));
    // REPLACE never fails half way, so SQLite keeps no journal for the statement.
    sql = fmt::format("REPLACE INTO {} VALUES{}", table, fmt::join(std::vector(count, row), ","));
  }
  for (; !values.empty(); values = values.subspan(count * columns)) {
    Rows rows(*this, prepare(sql.c_str()));
    for (const std::int64_t value : values.first(count * columns))
      value == kNull ? rows.bindNull() : rows.bindInteger(value);
    rows.next();
  }
}

std::int64_t Database::lastRow() const { return sqlite3_last_insert_rowid(connection_.get()); }

void Database::copyTo(const std::filesystem::path& destination) {
  Database copy(destination, Mode::Write);
  sqlite3* into = copy.connection_.get();
  sqlite3_backup* backup = sqlite3_backup_init(into, "main", connection_.get(), "main");
  if (backup == nullptr) copy.fail();
  const int result = sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK || result != SQLITE_DONE) copy.fail();
  copy.execute("PRAGMA journal_mode = DELETE");
}

void Database::refuse(std::string_view damage) const {
  throw Damaged(fmt::format("{} is damaged: {}", name_, damage));
}

void Database::fail() const {
  const int code = sqlite3_errcode(connection_.get());
  // It may quote the file.
  std::string message = std::string(sqlite3_errmsg(connection_.get())).substr(0, 200);
  std::ranges::replace_if(
      message, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  if (reads() && code == SQLITE_INTERRUPT)
    refuse("reading it takes more work than a file of its size can need");
  if (reads() && sqlite3_extended_errcode(connection_.get()) == SQLITE_READONLY_ROLLBACK)
    refuse("a change to it was interrupted");
  if (reads() && (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_TOOBIG ||
                  code == SQLITE_ERROR))
    refuse(message);
  const int cause = sqlite3_system_errno(connection_.get());
  const bool fromSystem = cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
  throw Error(fmt::format("cannot {} {}: {}", reads() ? "read" : "write", name_,
                          fromSystem ? std::strerror(cause) : message));
}

}  // namespace bufscope
