#include "model/database/schema.h"

#include <fmt/format.h>

#include "model/database/inspection.h"

namespace bufscope::schema {
namespace {

constexpr const char* kKeptTables = R"(
CREATE TABLE session(stream_version INTEGER, analysis_version INTEGER, written_by TEXT);
CREATE TABLE stream(id INTEGER PRIMARY KEY, frame BLOB);
CREATE TABLE addresses(id INTEGER PRIMARY KEY, module TEXT, build_id TEXT, offset INTEGER);
CREATE TABLE symbols(address INTEGER, depth INTEGER, function TEXT, file TEXT, line INTEGER,
  column INTEGER, PRIMARY KEY(address, depth)) WITHOUT ROWID;
CREATE TABLE source_files(id INTEGER PRIMARY KEY, path TEXT UNIQUE, newer_than_program INTEGER);
CREATE TABLE source_lines(file INTEGER, line INTEGER, text TEXT, PRIMARY KEY(file, line))
  WITHOUT ROWID;
)";

constexpr const char* kDerivedTables = R"(
CREATE TABLE run(id INTEGER PRIMARY KEY, directory TEXT, host TEXT, exit_code INTEGER,
  signal INTEGER, check_level TEXT, emulated INTEGER, finished INTEGER, complete INTEGER,
  calls INTEGER, lost_records INTEGER, duration INTEGER, handed_over_bytes INTEGER,
  fingerprinted_bytes INTEGER, keeps_output INTEGER, time_ran_out INTEGER, detail_from INTEGER);
CREATE TABLE output(id INTEGER PRIMARY KEY, time INTEGER, descriptor INTEGER, text BLOB);
CREATE TABLE arguments(position INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE remarks(position INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE labels(id INTEGER PRIMARY KEY, text TEXT);
CREATE TABLE stacks(id INTEGER PRIMARY KEY, user_frame INTEGER);
CREATE TABLE stack_addresses(stack INTEGER, position INTEGER, address INTEGER,
  PRIMARY KEY(stack, position)) WITHOUT ROWID;
CREATE TABLE devices(id INTEGER PRIMARY KEY, name TEXT, platform TEXT, driver_version TEXT,
  reports_unified_memory INTEGER, timed_commands INTEGER, estimated_commands INTEGER, probe BLOB);
CREATE TABLE processes(id INTEGER PRIMARY KEY, pid INTEGER, executable TEXT);
CREATE TABLE threads(id INTEGER PRIMARY KEY, process INTEGER, tid INTEGER, name TEXT);
CREATE TABLE queues(id INTEGER PRIMARY KEY, process INTEGER, device INTEGER, out_of_order INTEGER,
  stack INTEGER);
CREATE TABLE buffers(id INTEGER PRIMARY KEY, process INTEGER, parent INTEGER, kind TEXT, name TEXT,
  bytes INTEGER, flags INTEGER, adopted INTEGER, stack INTEGER, created INTEGER, released INTEGER,
  destroyed INTEGER, maps INTEGER, map_pointer_stable INTEGER, zero_copy TEXT, evidence TEXT,
  reason INTEGER, copied_bytes INTEGER, copy_time INTEGER, copies_reckoned INTEGER,
  grain TEXT, reached_by TEXT);
CREATE TABLE commands(call INTEGER PRIMARY KEY, queue INTEGER, label INTEGER, stack INTEGER,
  start INTEGER, duration INTEGER, estimated INTEGER, bytes INTEGER, thread INTEGER,
  queued_for INTEGER);
CREATE TABLE dependencies(call INTEGER, awaited INTEGER, PRIMARY KEY(call, awaited)) WITHOUT ROWID;
CREATE TABLE step_chunks(id INTEGER PRIMARY KEY, first_event INTEGER, last_event INTEGER,
  ends INTEGER, steps BLOB);
CREATE INDEX step_chunks_by_event ON step_chunks(last_event, first_event);
CREATE TABLE buffer_kernels(buffer INTEGER, label INTEGER, PRIMARY KEY(buffer, label))
  WITHOUT ROWID;
CREATE TABLE totals(id INTEGER PRIMARY KEY, transferred_bytes INTEGER, peak_bytes INTEGER,
  waiting INTEGER);
CREATE TABLE call_counts(label INTEGER PRIMARY KEY, calls INTEGER, failures INTEGER,
  duration INTEGER);
CREATE TABLE findings(id INTEGER PRIMARY KEY, rule TEXT, severity TEXT, evidence TEXT,
  count INTEGER, title TEXT, message TEXT, fix TEXT, drivers TEXT, spec TEXT, thread INTEGER,
  stack INTEGER, call INTEGER, time INTEGER);
CREATE TABLE finding_buffers(finding INTEGER, position INTEGER, buffer INTEGER,
  PRIMARY KEY(finding, position)) WITHOUT ROWID;
CREATE TABLE finding_steps(finding INTEGER, position INTEGER, role TEXT, stack INTEGER,
  call INTEGER, time INTEGER, PRIMARY KEY(finding, position)) WITHOUT ROWID;
CREATE TABLE waits(call INTEGER PRIMARY KEY, duration INTEGER, earlier INTEGER, behind INTEGER,
  behind_ran INTEGER);
CREATE TABLE wait_sites(label INTEGER, stack INTEGER, calls INTEGER, duration INTEGER,
  earlier INTEGER, unsplit INTEGER, behind INTEGER, behind_ran INTEGER);
CREATE TABLE frame_source(from_marks INTEGER, function TEXT, stack INTEGER);
CREATE TABLE frames(start INTEGER PRIMARY KEY, duration INTEGER, overlapped INTEGER,
  kernels INTEGER, copies INTEGER, cache INTEGER, other_commands INTEGER, checks INTEGER,
  untimed INTEGER, idle INTEGER, host INTEGER);
CREATE TABLE trimmed_frames(frames INTEGER, duration INTEGER, longest INTEGER, overlapped INTEGER,
  kernels INTEGER, copies INTEGER, cache INTEGER, other_commands INTEGER, checks INTEGER,
  untimed INTEGER, idle INTEGER, host INTEGER);
CREATE TABLE trimmed_buffers(buffers INTEGER, copied_bytes INTEGER);
CREATE TABLE start_up(call INTEGER PRIMARY KEY, process INTEGER, is_build INTEGER, name TEXT,
  stack INTEGER, duration INTEGER);
CREATE TABLE span_chunks(track INTEGER, level INTEGER, chunk INTEGER, ends INTEGER, spans BLOB,
  UNIQUE(track, level, chunk));
CREATE TABLE open_spans(track INTEGER, call INTEGER, start INTEGER, kind INTEGER, label INTEGER,
  stack INTEGER, value INTEGER, PRIMARY KEY(track, call)) WITHOUT ROWID;
)";

/// Sessions of the first release lack these. All but the first two are derived.
constexpr std::int64_t kLaterTablesSince = 6;
constexpr const char* kLaterTables = R"(
CREATE {0} TABLE tail_calls(address INTEGER, reached TEXT, jump INTEGER);
CREATE {0} TABLE contents(hash BLOB UNIQUE, bytes BLOB);
CREATE {0} TABLE run_end(id INTEGER PRIMARY KEY, detached INTEGER, analysis_stopped INTEGER,
  snapshots INTEGER);
CREATE {0} TABLE unjudged(position INTEGER PRIMARY KEY, subject TEXT, reason TEXT, count INTEGER,
  calls_missing INTEGER);
CREATE {0} TABLE checksums(name TEXT, checksum INTEGER);
CREATE {0} TABLE process_ends(process INTEGER PRIMARY KEY, time INTEGER);
CREATE {0} TABLE buffer_names(stack INTEGER, name TEXT, PRIMARY KEY(stack, name)) WITHOUT ROWID;
CREATE {0} TABLE unnamed_buffers(buffer INTEGER PRIMARY KEY);
CREATE {0} TABLE finding_marks(mark INTEGER PRIMARY KEY, finding INTEGER);
CREATE {0} TABLE callers(id INTEGER PRIMARY KEY, rule TEXT, severity TEXT, evidence TEXT,
  count INTEGER, title TEXT, message TEXT, fix TEXT, drivers TEXT, spec TEXT, thread INTEGER,
  stack INTEGER, call INTEGER, time INTEGER);
CREATE {0} TABLE caller_buffers(finding INTEGER, position INTEGER, buffer INTEGER,
  PRIMARY KEY(finding, position)) WITHOUT ROWID;
CREATE {0} TABLE caller_steps(finding INTEGER, position INTEGER, role TEXT, stack INTEGER,
  call INTEGER, time INTEGER, PRIMARY KEY(finding, position)) WITHOUT ROWID;
CREATE {0} TABLE finding_callers(caller INTEGER PRIMARY KEY, finding INTEGER, differs INTEGER);
CREATE {0} TABLE memory_sites(id INTEGER PRIMARY KEY, stack INTEGER, name TEXT, buffers INTEGER,
  peak_bytes INTEGER, bytes_at_peak INTEGER, final_bytes INTEGER);
CREATE {0} TABLE site_stacks(stack INTEGER PRIMARY KEY, site INTEGER);
CREATE {0} TABLE kernels(id INTEGER PRIMARY KEY, label INTEGER, unknown_because TEXT,
  launches INTEGER, timed_launches INTEGER, duration INTEGER, median INTEGER);
CREATE {0} TABLE kernel_arguments(kernel INTEGER, position INTEGER, name TEXT, type TEXT, kind TEXT,
  access TEXT, layout BLOB, PRIMARY KEY(kernel, position)) WITHOUT ROWID;
CREATE {0} TABLE kernel_sites(kernel INTEGER, stack INTEGER, launches INTEGER, call INTEGER,
  thread INTEGER, time INTEGER, PRIMARY KEY(kernel, stack)) WITHOUT ROWID;
CREATE {0} TABLE launch_chunks(id INTEGER PRIMARY KEY, first_call INTEGER, last_call INTEGER,
  launches BLOB);
CREATE {0} TABLE snapshots(call INTEGER PRIMARY KEY, kernel INTEGER, name TEXT, stack INTEGER,
  thread INTEGER, time INTEGER, device INTEGER, position INTEGER, site INTEGER, launch INTEGER,
  kernel_launch INTEGER, follows_pointers INTEGER, unknown_code INTEGER, code BLOB, kept BLOB);
CREATE {0} TABLE snapshot_buffers(call INTEGER, position INTEGER, buffer INTEGER, raced INTEGER,
  history BLOB, before BLOB, after BLOB, UNIQUE(call, position));
CREATE {0} TABLE snapshot_sites(id INTEGER PRIMARY KEY, name TEXT, stack INTEGER, launches INTEGER,
  several_threads INTEGER);
CREATE {0} TABLE traces(call INTEGER PRIMARY KEY, kernel INTEGER, name TEXT, stack INTEGER,
  time INTEGER, groups INTEGER, groups_done INTEGER, gap TEXT);
CREATE {0} TABLE trace_buffers(buffer INTEGER, call INTEGER, read_bytes INTEGER,
  written_bytes INTEGER, read TEXT, written TEXT, PRIMARY KEY(buffer, call)) WITHOUT ROWID;
)";

/// The first release left only the wording of a name to go by.
constexpr const char* kFindUnnamedBuffers = R"(
WITH kinds(text) AS (VALUES('buffer'), ('sub-buffer'), ('image'), ('pipe'), ('import'), ('*SVM'),
  ('*USM'), ('managed memory'), ('fallback memory'))
INSERT INTO unnamed_buffers SELECT id FROM buffers WHERE EXISTS(
  SELECT 1 FROM kinds WHERE name GLOB text || iif(adopted, ' seen at *', ' at *'))
)";

}  // namespace

void create(Database& database) {
  database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};",
                               kApplicationId, kUntrimmedFormatVersion)
                       .c_str());
  database.execute(kKeptTables);
  database.execute(kDerivedTables);
  database.execute(fmt::format(kLaterTables, "").c_str());
}

bool migrate(Database& database) {
  if (!isOurs(database, "session") || isOurs(database, "checksums") ||
      database.value<std::int64_t>("SELECT analysis_version FROM session") >= kLaterTablesSince)
    return false;
  // They come before the file's own, in case its user has made some with these names.
  database.execute("PRAGMA temp_store = MEMORY");
  database.execute(fmt::format(kLaterTables, "TEMP").c_str());
  if (isOurs(database, "buffers")) database.run(kFindUnnamedBuffers);
  return true;
}

}  // namespace bufscope::schema
