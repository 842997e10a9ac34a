#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/kernels/facts.h"

namespace bufscope {

using ProgramFactsPtr = std::shared_ptr<const ProgramFacts>;

/// What was learnt of sources and binaries, in this run and, through the user's cache, in earlier
/// ones. It holds no source.
class FactsCache {
 public:
  /// `salt` is what else the facts depend on.
  static std::string keyOfSource(std::string_view input, std::string_view salt);
  static std::string keyOfBinary(std::uint64_t high, std::uint64_t low);

  /// Null if it has none.
  ProgramFactsPtr find(const std::string& key);
  void add(const std::string& key, const ProgramFactsPtr& facts, bool lasts);

 private:
  std::unordered_map<std::string, ProgramFactsPtr> recent_;
};

}  // namespace bufscope
