#include "model/store/symbol_store.h"

namespace bufscope {

void SymbolStore::addAddress(const SymbolArchive::Address& address, std::span<const Frame> frames) {
  const auto& [module, buildId, offset] = address;
  database_.run("INSERT INTO addresses VALUES(NULL, ?, ?, ?)", module, buildId, offset);
  const std::int64_t id = addressIds_[&address] = database_.lastRow();
  int depth = 0;
  for (const Frame& frame : frames)
    database_.run("INSERT INTO symbols VALUES(?, ?, ?, ?, ?, ?)", id, depth++, frame.function,
                  frame.file, frame.line, frame.column);
}

void SymbolStore::addStack(StackId id, std::span<const SymbolArchive::Address* const> addresses,
                           std::size_t userFrame) {
  database_.run("INSERT INTO stacks VALUES(?, ?)", id, userFrame);
  int position = 0;
  for (const SymbolArchive::Address* address : addresses)
    database_.run("INSERT INTO stack_addresses VALUES(?, ?, ?)", id, position++,
                  addressIds_.at(address));
}

void SymbolStore::addSourceLine(const std::string& file, bool newerThanProgram, int line,
                                const std::string& text) {
  std::int64_t& id = fileIds_[file];
  if (id == 0) {
    database_.run("INSERT INTO source_files VALUES(NULL, ?, ?)", file, newerThanProgram);
    id = database_.lastRow();
  }
  database_.run("INSERT INTO source_lines VALUES(?, ?, ?)", id, line, text);
}

SymbolArchive readSymbolArchive(Database& database) {
  SymbolArchive archive;
  for (Rows rows = database.query(
           "SELECT module, build_id, offset, function, file, line, column FROM symbols "
           "JOIN addresses ON id = address ORDER BY address, depth");
       rows.next();) {
    Frame frame;
    std::string buildId;
    rows.into(frame.module, buildId, frame.offset, frame.function, frame.file, frame.line,
              frame.column);
    archive.frames[{frame.module, buildId, frame.offset}].push_back(frame);
  }
  for (Rows rows = database.query("SELECT path, newer_than_program, line, text FROM source_lines "
                                  "JOIN source_files ON id = file");
       rows.next();) {
    SymbolArchive::SourceFile& file = archive.sources[rows.take<std::string>()];
    rows.into(file.newerThanProgram);
    const int line = rows.take<int>();
    rows.into(file.lines[line]);
  }
  return archive;
}

}  // namespace bufscope
