#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/data/error.h"
#include "model/database/job_queue.h"

struct sqlite3;
struct sqlite3_stmt;

// SQLite with ownership and exceptions. Values are only ever bound, never pasted into SQL.
namespace bufscope {

struct Blob {
  std::string_view bytes;
};

/// The file's own bytes are at fault, and not the system.
class Damaged : public Error {
 public:
  using Error::Error;
};

class Database;

/// One run of a statement.
class Rows {
 public:
  Rows(const Rows&) = delete;
  Rows(Rows&& other) noexcept
      : database_(other.database_),
        statement_(std::exchange(other.statement_, nullptr)),
        work_(other.work_),
        taken_(other.taken_) {}
  ~Rows();

  /// Moves to the next row, whose columns are then read from left to right.
  bool next();
  template <typename... T>
  void into(T&... values) {
    (read(values), ...);
  }
  template <typename T>
  T take() {
    T value{};
    read(value);
    return value;
  }

 private:
  friend class Database;
  Rows(Database& database, sqlite3_stmt* statement) : database_(database), statement_(statement) {}

  void bindInteger(std::int64_t value);
  void bindText(std::string_view text);
  void bindBlob(std::string_view bytes);
  void bindNull();
  template <typename T>
  void bind(const T& value) {
    if constexpr (std::is_same_v<T, Blob>)
      bindBlob(value.bytes);
    else if constexpr (std::is_convertible_v<T, std::string_view>)
      bindText(value);
    else
      bindInteger(static_cast<std::int64_t>(value));
  }
  template <typename T>
  void bind(const std::optional<T>& value) {
    value ? bind(*value) : bindNull();
  }

  bool skipNull();
  std::int64_t readInteger();
  void read(std::string& value);
  template <typename T>
  void read(T& value) {
    value = static_cast<T>(readInteger());
  }
  template <typename T>
  void read(std::optional<T>& value) {
    value = skipNull() ? std::nullopt : std::optional(take<T>());
  }

  Database& database_;
  sqlite3_stmt* statement_;
  int bound_ = 0;
  int column_ = 0;
  std::uint64_t work_ = 0;   ///< By SQLite.
  std::uint64_t taken_ = 0;  ///< About the memory that its rows need.
};

/// Every failure throws Error, with the file's name in its text.
class Database {
 public:
  /// A file opened for reading is left as it is, and is not trusted: its views, triggers and
  /// functions do not run, and what a statement may cost follows the file's size.
  enum class Mode {
    Read,
    Write,
    Salvage,  ///< Read, and put up with a cut file and with definitions that do not parse.
    Memory,   ///< Write, with no file.
  };
  Database(const std::filesystem::path& file, Mode mode);
  Database(const Database&) = delete;
  ~Database();

  /// For work on the file that may lag behind. Any other use of it first waits for that.
  JobQueue& jobs() { return jobs_; }

  void execute(const char* script);

  /// `sql` lasts as a literal does: its statement is kept by its address. Values are copied.
  template <typename... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(*this, prepare(sql));
    (rows.bind(values), ...);
    return rows;
  }
  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }
  /// The first column of the first row, if there is one and it is not null.
  template <typename T, typename... Values>
  std::optional<T> value(const char* sql, const Values&... values) {
    Rows rows = query(sql, values...);
    return rows.next() ? rows.take<std::optional<T>>() : std::nullopt;
  }

  /// Posts a job that runs `sql` with these values and, last, the blob that `makeBlob` gives.
  template <typename MakeBlob, typename... Values>
  void runLater(const char* sql, MakeBlob makeBlob, std::size_t heldBytes, Values... values) {
    jobs_.post(
        [this, sql, make = std::move(makeBlob), values...] { run(sql, values..., Blob{make()}); },
        heldBytes);
  }
  static constexpr std::int64_t kNull = INT64_MIN;
  static constexpr std::size_t kRowsAtOnce = 64;
  /// `table` is a literal. It is quickest with kRowsAtOnce rows.
  void replaceRows(const char* table, std::size_t columns, std::span<const std::int64_t> values);

  /// Straight after the run() that has inserted it.
  std::int64_t lastRow() const;
  /// All that SQLite has made of each column's definition. Empty unless there is such a table.
  /// `table` is one of our own names, as below.
  std::vector<std::string> columnsOf(const std::string& table);
  /// Reads all pages of the table and of its indexes.
  bool isSound(const std::string& table);
  /// Of all its values, whatever the order of its rows.
  std::uint64_t checksumOf(const std::string& table);

  /// Page by page, so that no definition is run. `destination` exists and is empty.
  void copyTo(const std::filesystem::path& destination);

  /// Throws Damaged if no good file of this size needs so much memory.
  void requireRoomFor(std::uint64_t bytes);
  [[noreturn]] void fail() const;
  [[noreturn]] void refuse(std::string_view damage) const;

 private:
  friend class Rows;

  bool reads() const { return mode_ == Mode::Read || mode_ == Mode::Salvage; }
  void connect(const std::string& name, int flags);
  void connectToRead();
  void distrust();
  bool allows(std::uint64_t amount, std::uint64_t base, std::uint64_t perByte);
  bool mayGoOn();
  /// Each row's columns, joined by spaces.
  std::vector<std::string> rowsOf(const std::string& sql);
  sqlite3_stmt* prepare(const char* sql);
  using OwnedStatement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;
  OwnedStatement prepareOnce(const std::string& sql);

  std::string name_;
  Mode mode_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
  std::string path_;  ///< With no links in it, since the log lies beside the file itself.
  std::uint64_t fileBytes_ = 0;
  Rows* running_ = nullptr;
  std::uint64_t schemaSteps_ = 0;
  std::map<std::pair<const char*, std::size_t>, std::string> replacements_;  ///< By table and rows.
  JobQueue jobs_;
};

/// Makes several queries see one state of a file that is being written.
class Snapshot {
 public:
  explicit Snapshot(Database& database) : held_(database.query("SELECT count(*) FROM run")) {
    held_.next();
  }

 private:
  Rows held_;  ///< A statement that has not been reset keeps its transaction open.
};

}  // namespace bufscope
