#include "model/store/symbol_store.h"

#include <algorithm>

#include "model/database/inspection.h"

namespace bufscope {
namespace {

// Each stack has a copy of its addresses' frames, and each creation parses its lines.
constexpr std::size_t kMaxArchivedDepth = 256;
constexpr std::size_t kMaxArchivedText = 4096;
constexpr int kMaxArchivedLine = 1 << 30;

void requireOurs(Database& database, std::initializer_list<const char*> tables) {
  for (const char* table : tables)
    if (!schema::isOurs(database, table)) database.refuse("a table has been changed");
}

void readArchivedFrames(Database& database, SymbolArchive& archive) {
  requireOurs(database, {"symbols", "addresses"});
  for (Rows rows = database.query(
           "SELECT module, build_id, offset, function, file, line, column FROM symbols "
           "CROSS JOIN addresses ON id = address ORDER BY address, depth");
       rows.next();) {
    Frame frame;
    std::string buildId;
    rows.into(frame.module, buildId, frame.offset, frame.function, frame.file, frame.line,
              frame.column);
    frame.function = frame.function.substr(0, kMaxArchivedText);
    frame.file = frame.file.substr(0, kMaxArchivedText);
    frame.line = std::clamp(frame.line, 0, kMaxArchivedLine);
    frame.column = std::clamp(frame.column, 0, kMaxArchivedLine);
    std::vector<Frame>& frames = archive.frames[{frame.module, buildId, frame.offset}];
    if (frames.size() < kMaxArchivedDepth) frames.push_back(frame);
  }
}

void readArchivedTailCalls(Database& database, SymbolArchive& archive) {
  constexpr std::size_t kLongestChain = 8;
  // The first release did not look for them.
  if (!schema::isOurs(database, "tail_calls") || !schema::isOurs(database, "addresses")) return;
  for (Rows rows = database.query("SELECT module, build_id, offset, reached, jump FROM tail_calls "
                                  "CROSS JOIN addresses ON id = address ORDER BY tail_calls.rowid");
       rows.next();) {
    std::pair<SymbolArchive::Address, std::string> key;
    auto& [module, buildId, offset] = key.first;
    rows.into(module, buildId, offset, key.second);
    std::vector<std::uint64_t>& chain = archive.tailCalls[key];
    if (chain.size() < kLongestChain) chain.push_back(rows.take<std::uint64_t>());
  }
}

void readArchivedSources(Database& database, SymbolArchive& archive) {
  requireOurs(database, {"source_lines", "source_files"});
  for (Rows rows = database.query("SELECT path, newer_than_program, line, text FROM source_lines "
                                  "CROSS JOIN source_files ON id = file");
       rows.next();) {
    SymbolArchive::SourceFile& file = archive.sources[rows.take<std::string>()];
    rows.into(file.newerThanProgram);
    const int line = rows.take<int>();
    if (line > 0 && line <= kMaxArchivedLine)
      file.lines[line] = rows.take<std::string>().substr(0, kMaxArchivedText);
  }
}

}  // namespace

void SymbolStore::addAddress(const SymbolArchive::Address& address, std::span<const Frame> frames) {
  const auto& [module, buildId, offset] = address;
  database_.run("INSERT INTO addresses VALUES(NULL, ?, ?, ?)", module, buildId, offset);
  const std::int64_t id = addressIds_[&address] = database_.lastRow();
  int depth = 0;
  for (const Frame& frame : frames)
    database_.run("INSERT INTO symbols VALUES(?, ?, ?, ?, ?, ?)", id, depth++, frame.function,
                  frame.file, frame.line, frame.column);
}

void SymbolStore::addTailCalls(const SymbolArchive::Address& address, const std::string& reached,
                               std::span<const std::uint64_t> offsets) {
  for (const std::uint64_t offset : offsets)
    database_.run("INSERT INTO tail_calls VALUES(?, ?, ?)", addressIds_.at(&address), reached,
                  offset);
}

void SymbolStore::addStack(StackId id, std::span<const SymbolArchive::Address* const> addresses,
                           std::size_t userFrame) {
  database_.run("INSERT INTO stacks VALUES(?, ?)", id, userFrame);
  int position = 0;
  for (const SymbolArchive::Address* address : addresses)
    database_.run("INSERT INTO stack_addresses VALUES(?, ?, ?)", id, position++,
                  addressIds_.at(address));
}

void SymbolStore::moveUserFrame(StackId id, std::size_t userFrame) {
  database_.run("UPDATE stacks SET user_frame = ? WHERE id = ?", userFrame, id);
}

void SymbolStore::addBufferName(StackId id, const std::string& name) {
  database_.run("INSERT OR IGNORE INTO buffer_names VALUES(?, ?)", id, name);
}

void SymbolStore::addSourceLine(const std::string& file, bool newerThanProgram, int line,
                                const std::string& text) {
  if (!keepsSource_) return;
  std::int64_t& id = fileIds_[file];
  if (id == 0) {
    database_.run("INSERT INTO source_files VALUES(NULL, ?, ?)", file, newerThanProgram);
    id = database_.lastRow();
  }
  database_.run("INSERT INTO source_lines VALUES(?, ?, ?)", id, line, text);
}

void SymbolStore::markSourceChanged(const std::string& file) {
  if (const auto known = fileIds_.find(file); known != fileIds_.end())
    database_.run("UPDATE source_files SET newer_than_program = 1 WHERE id = ?", known->second);
}

bool readSymbolArchive(Database& database, SymbolArchive& archive) {
  bool whole = true;
  for (const auto read : {readArchivedFrames, readArchivedTailCalls, readArchivedSources}) {
    try {
      read(database, archive);
    } catch (const Damaged&) {
      whole = false;
    }
  }
  return whole;
}

}  // namespace bufscope
