#pragma once

#include <cstdint>
#include <optional>

#include "model/data/span.h"
#include "model/database/sqlite.h"

// The layout of a session file. docs/formats.md describes it for users.
namespace bufscope::schema {

/// PRAGMA application_id: "bfsc".
inline constexpr std::int64_t kApplicationId = 0x62667363;
/// PRAGMA user_version: the layout of the tables that cannot be made again. Those of a session that
/// has its stream are still as in the first format, so any release can read it.
inline constexpr std::int64_t kFormatVersion = 2;
inline constexpr std::int64_t kUntrimmedFormatVersion = 1;
/// Raise it with any change to the derived tables or to what the analysis concludes: sessions
/// with another are analysed afresh when they are opened.
inline constexpr std::int64_t kAnalysisVersion = 12;

void create(Database& database);

/// Lets this connection read a session that cannot be analysed afresh as one of today's. The file
/// stays as it is. False if it needs no such help.
bool migrate(Database& database);

constexpr std::int64_t keyOf(TrackId track) {
  return std::int64_t{number(track.kind)} << 32 | track.owner;
}

/// A time that has not come is null in the tables.
constexpr std::optional<Time> ifEnded(Time time) {
  return time == kOpenEnd ? std::nullopt : std::optional(time);
}

}  // namespace bufscope::schema
