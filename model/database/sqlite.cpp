#include "model/database/sqlite.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <cstring>

#include "model/data/error.h"

namespace bufscope {
namespace {

constexpr int kBusyMilliseconds = 5000;
/// Above the largest frame of a stream.
constexpr int kMaxValueBytes = 8 << 20;

}  // namespace

Rows::~Rows() {
  if (statement_ != nullptr) sqlite3_reset(statement_);
}

bool Rows::next() {
  column_ = 0;
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_.fail();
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
  value.assign(bytes != nullptr ? bytes : "", sqlite3_column_bytes(statement_, column_++));
}

Database::Database(const std::filesystem::path& file, Mode mode)
    : name_(file), mode_(mode), connection_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  // Absolute, so that a name such as ":memory:" or "file:x" is a file like any other.
  const int result = sqlite3_open_v2(
      std::filesystem::absolute(file).c_str(), &opened,
      SQLITE_OPEN_NOMUTEX | (mode == Mode::Read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE),
      nullptr);
  connection_.reset(opened);
  if (result != SQLITE_OK) fail();
  sqlite3_busy_timeout(opened, kBusyMilliseconds);
  if (mode == Mode::Write) return;
  sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
  for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_TRUSTED_SCHEMA})
    sqlite3_db_config(opened, feature, 0, nullptr);
  sqlite3_drop_modules(opened, nullptr);
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void Database::execute(const char* script) {
  if (sqlite3_exec(connection_.get(), script, nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

sqlite3_stmt* Database::prepare(const char* sql) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr) != SQLITE_OK)
    fail();
  return statement;
}

std::int64_t Database::lastRow() const { return sqlite3_last_insert_rowid(connection_.get()); }

void Database::fail() const {
  const int code = sqlite3_errcode(connection_.get());
  const int cause = sqlite3_system_errno(connection_.get());
  const bool fromSystem = cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
  throw Error(fmt::format("cannot {} {}: {}", mode_ == Mode::Read ? "read" : "write", name_,
                          fromSystem ? std::strerror(cause) : sqlite3_errmsg(connection_.get())));
}

}  // namespace bufscope
