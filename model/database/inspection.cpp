#include "model/database/inspection.h"

#include <algorithm>
#include <array>
#include <map>

#include "model/database/schema.h"

namespace bufscope::schema {
namespace {

using Definitions = std::map<std::string, std::vector<std::string>>;

/// Up to this size, opening a session reads all of it.
constexpr std::uint64_t kCheckedPages = 4096;

/// The frames of the stream have checksums of their own, and chunks of contents their hashes.
bool takesChecksum(const std::string& table) {
  return table != "stream" && table != "contents" && table != "checksums";
}

/// These grow with the run, and no finding rests on them.
bool isTimeline(const std::string& table) {
  constexpr std::array kTables{"span_chunks",    "step_chunks",  "open_spans", "commands",
                               "dependencies",   "waits",        "frames",     "output",
                               "buffer_kernels", "launch_chunks"};
  return std::ranges::count(kTables, table) != 0;
}

const Definitions& ourDefinitions() {
  static const Definitions kDefinitions = [] {
    Database fresh("the tables of a new session", Database::Mode::Memory);
    create(fresh);
    Definitions definitions;
    for (Rows rows = fresh.query("SELECT name FROM sqlite_master WHERE type = 'table'");
         rows.next();) {
      const auto table = rows.take<std::string>();
      definitions[table] = fresh.columnsOf(table);
    }
    return definitions;
  }();
  return kDefinitions;
}

}  // namespace

bool isOurs(Database& database, const std::string& table) {
  return database.columnsOf(table) == ourDefinitions().at(table);
}

bool areAllOurs(Database& database) {
  return std::ranges::all_of(ourDefinitions(),
                             [&](const auto& table) { return isOurs(database, table.first); });
}

void checkBriefly(Database& database, const std::filesystem::path& file) {
  // SQLite notices pages that are missing, but fills one that is cut with zeros.
  const auto pageBytes = database.value<std::uint64_t>("PRAGMA page_size").value_or(0);
  if (pageBytes == 0 || std::filesystem::file_size(file) % pageBytes != 0)
    database.refuse("it ends within a page");
  if (database.value<std::uint64_t>("PRAGMA page_count").value_or(0) > kCheckedPages) return;
  for (const auto& [table, columns] : ourDefinitions())
    if (!database.isSound(table))
      database.refuse("the pages of its table " + table + " are broken");
}

void storeChecksums(Database& database) {
  const bool isSmall = database.value<std::uint64_t>("PRAGMA page_count") <= kCheckedPages;
  database.run("DELETE FROM checksums");
  for (const auto& [table, columns] : ourDefinitions())
    if (takesChecksum(table) && (isSmall || !isTimeline(table)))
      database.run("INSERT INTO checksums VALUES(?, ?)", table, database.checksumOf(table));
}

void verifyChecksums(Database& database) {
  for (const auto& [table, columns] : ourDefinitions()) {
    const auto stored =
        database.value<std::uint64_t>("SELECT checksum FROM checksums WHERE name = ?", table);
    if (takesChecksum(table) && (stored || !isTimeline(table)) &&
        stored != database.checksumOf(table))
      database.refuse("its table " + table + " has been changed");
  }
}

}  // namespace bufscope::schema
