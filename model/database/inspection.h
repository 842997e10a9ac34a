#pragma once

#include "model/database/sqlite.h"

// Whether a file from someone else is what schema::create makes. Tables, indexes and views of the
// user's own do not count, since nothing reads them.
namespace bufscope::schema {

/// A table must not be read unless this holds: a generated column would run the file's own SQL.
bool isOurs(Database& database, const std::string& table);
bool areAllOurs(Database& database);

/// Throws Damaged if the file is cut. One of up to 16 MiB has the pages of its tables checked too.
/// All tables must be ours.
void checkBriefly(Database& database, const std::filesystem::path& file);

/// For a session that is finished. Of one over 16 MiB, the timeline's tables are left out.
void storeChecksums(Database& database);
/// Throws Damaged if a table has changed since. All tables must be ours.
void verifyChecksums(Database& database);

}  // namespace bufscope::schema
