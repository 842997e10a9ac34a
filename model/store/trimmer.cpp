#include "model/store/trimmer.h"

#include <fmt/format.h>

#include "model/database/schema.h"

namespace bufscope {
namespace {

constexpr std::int64_t setOf(std::initializer_list<TrackKind> kinds) {
  std::int64_t bits = 0;
  for (const TrackKind kind : kinds) bits |= std::int64_t{1} << number(kind);
  return bits;
}

constexpr std::int64_t kMarkTracks = setOf(
    {TrackKind::ThreadMarks, TrackKind::BufferMarks, TrackKind::FindingMarks, TrackKind::AllMarks});
constexpr std::int64_t kBufferTracks =
    setOf({TrackKind::BufferUses, TrackKind::BufferMaps, TrackKind::BufferReferences,
           TrackKind::DriverReferences, TrackKind::BufferMarks, TrackKind::HostAccesses,
           TrackKind::ShadowCopies, TrackKind::CacheMaintenance, TrackKind::CameraHolds,
           TrackKind::BufferEvents, TrackKind::MapPointers});

}  // namespace

std::uint64_t Trimmer::bytesIn(const char* pagesPragma) {
  return database_.value<std::uint64_t>(pagesPragma).value_or(0) *
         database_.value<std::uint64_t>("PRAGMA page_size").value_or(0);
}

std::uint64_t Trimmer::usedBytes() {
  return bytesIn("PRAGMA page_count") - bytesIn("PRAGMA freelist_count");
}

void Trimmer::notePlace(Time time, CallId call) {
  // Only places with calls between them, so that idle hours do not count as detail.
  if (limit_ != 0 && (places_.empty() || places_.back().call != call))
    places_.push_back({time, call});
}

bool Trimmer::isDue() { return limit_ != 0 && usedBytes() > threshold_; }

void Trimmer::dropBuffersBefore(Time time) {
  database_.execute(
      "CREATE TEMP TABLE IF NOT EXISTS gone(id INTEGER PRIMARY KEY); DELETE FROM gone");
  database_.run(
      "INSERT INTO gone SELECT id FROM buffers WHERE ifnull(destroyed, released) < ?1 "
      "AND id NOT IN (SELECT buffer FROM finding_buffers UNION SELECT buffer FROM "
      "snapshot_buffers)",
      time);
  database_.execute(
      "INSERT INTO trimmed_buffers SELECT count(*), sum(copied_bytes) FROM buffers WHERE id IN "
      "gone "
      "HAVING count(*) > 0;"
      "DELETE FROM buffers WHERE id IN gone; DELETE FROM buffer_kernels WHERE buffer IN gone;"
      "DELETE FROM unnamed_buffers WHERE buffer IN gone; DELETE FROM trace_buffers WHERE buffer IN "
      "gone");
  database_.run(
      "DELETE FROM span_chunks WHERE (1 << (track >> 32)) & ? AND (track & 0xffffffff) IN gone",
      kBufferTracks);
}

void Trimmer::dropBefore(Place place) {
  const auto [time, call] = place;
  detailFrom_ = std::max<Time>(time, 1);
  // The first marks stay, since each finding is shown where it first happened.
  database_.run(
      "DELETE FROM span_chunks WHERE ends < ? AND NOT (chunk = 0 AND (1 << (track >> 32)) & ?)",
      time, kMarkTracks);
  database_.run("DELETE FROM open_spans WHERE track BETWEEN ? AND ? AND start < ?",
                schema::keyOf({TrackKind::BufferEvents, 0}),
                schema::keyOf({TrackKind::BufferEvents, UINT32_MAX}), time);
  database_.run("DELETE FROM commands WHERE call < ?", call);
  database_.run("DELETE FROM dependencies WHERE call < ?", call);
  database_.run("DELETE FROM launch_chunks WHERE last_call < ?", call);
  database_.run("DELETE FROM waits WHERE call < ?", call);
  database_.run("DELETE FROM step_chunks WHERE ends < ?", time);
  // The last piece stays, so that later ones go on counting from it.
  database_.run("DELETE FROM output WHERE time < ? AND id < (SELECT max(id) FROM output)", time);
  frames_.dropBefore(time);
  dropBuffersBefore(time);
}

void Trimmer::trim() {
  if (!isDue()) return;
  database_.run("DELETE FROM stream");
  database_.execute(fmt::format("PRAGMA user_version = {}", schema::kFormatVersion).c_str());
  do {
    if (places_.size() > 1)
      places_.erase(places_.begin(), places_.begin() + (places_.size() + 2) / 4);
    dropBefore(places_.empty() ? Place() : places_.front());
  } while (usedBytes() > limit_ / 4 * 3 && places_.size() > 1);
  if (bytesIn("PRAGMA page_count") > limit_) database_.execute("PRAGMA incremental_vacuum");
  overLimit_ = usedBytes() > limit_;
  threshold_ = std::max(limit_ / 10 * 9, usedBytes() + limit_ / 10);
}

}  // namespace bufscope
