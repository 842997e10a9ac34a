#pragma once

#include <map>
#include <unordered_map>

#include "model/database/sqlite.h"
#include "model/track/symbol_archive.h"

namespace bufscope {

/// Keeps stacks, symbols and source lines in the session.
class SymbolStore : public SymbolSink {
 public:
  explicit SymbolStore(Database& database) : database_(database) {}

  void omitSource() { keepsSource_ = false; }

  void addAddress(const SymbolArchive::Address& address, std::span<const Frame> frames) override;
  void addTailCalls(const SymbolArchive::Address& address, const std::string& reached,
                    std::span<const std::uint64_t> offsets) override;
  void addStack(StackId id, std::span<const SymbolArchive::Address* const> addresses,
                std::size_t userFrame) override;
  void moveUserFrame(StackId id, std::size_t userFrame) override;
  void addBufferName(StackId id, const std::string& name) override;
  void addSourceLine(const std::string& file, bool newerThanProgram, int line,
                     const std::string& text) override;
  void markSourceChanged(const std::string& file) override;

 private:
  Database& database_;
  bool keepsSource_ = true;
  std::unordered_map<const SymbolArchive::Address*, std::int64_t> addressIds_;
  std::map<std::string, std::int64_t> fileIds_;
};

/// All that a SymbolStore has kept, for analysing the session afresh. False if damage cut it short.
bool readSymbolArchive(Database& database, SymbolArchive& archive);

}  // namespace bufscope
