#pragma once

#include <map>
#include <unordered_map>

#include "model/database/sqlite.h"
#include "model/track/observer.h"
#include "model/track/stack_catalog.h"

namespace bufscope {

/// Adds up the bytes in buffers by the line that created them. Which line of a path that is may
/// change, so every line of it keeps the sums.
class MemoryWriter : public Observer {
 public:
  MemoryWriter(Database& database, const StackCatalog& stacks)
      : database_(database), stacks_(stacks) {}

  void onCreate(Object& object) override;
  void onRetain(Object& object, const Moment&) override;
  void onRelease(Object& object, const Moment&) override;
  void onProcessEnd(const Process& process) override;

  void flush();

 private:
  struct Sums {
    std::uint64_t buffers = 0;
    std::uint64_t live = 0;
    std::uint64_t peak = 0;
    std::uint64_t left = 0;  ///< By processes that have ended.
    /// What was live at the whole run's latest peak, unless `peaks` is behind: then `live` is.
    std::uint64_t atPeak = 0;
    std::uint64_t peaks = 0;
  };
  enum class Change { Created, Revived, Released, Left };

  void count(const Object& object, Change change);

  Database& database_;
  const StackCatalog& stacks_;
  std::unordered_map<const PathNode*, Sums> sums_;
  std::map<StackId, LocalPtr<const Object>> firstBuffers_;
  std::uint64_t live_ = 0;
  std::uint64_t peak_ = 0;
  std::uint64_t peaks_ = 0;
};

}  // namespace bufscope
