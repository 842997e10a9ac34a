#pragma once

#include "model/database/sqlite.h"

namespace bufscope {

/// Writes the table of contents: each distinct chunk once.
class ChunkStore {
 public:
  /// `limit` is in bytes as they are stored, or 0.
  ChunkStore(Database& database, std::uint64_t limit) : database_(database), limit_(limit) {}

  void add(std::string_view chunk);
  /// Takes all that another session has. Throws Damaged, after those that could be read.
  void copyFrom(Database& other);
  bool isFull() const { return isFull_; }

 private:
  Database& database_;
  std::uint64_t limit_;
  std::uint64_t stored_ = 0;
  bool isFull_ = false;
};

}  // namespace bufscope
