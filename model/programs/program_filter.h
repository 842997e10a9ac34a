#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "capture/wire/record.h"
#include "model/programs/facts_cache.h"

namespace bufscope {

/// Takes the programs' source out of a stream, and puts in what their kernels' code shows. A
/// program is compiled when its first kernel is made, or its binary taken. Only a snapshot keeps
/// it.
class ProgramFilter {
 public:
  struct Options {
    std::filesystem::path compiler;
    /// A capture from elsewhere gets limited time, and is not believed about later runs' binaries.
    bool isForeign = false;
    std::function<bool()> isToStop = [] { return false; };
    bool keepsSource = true;  ///< Of the launches that have a snapshot.
  };

  explicit ProgramFilter(Options options);

  /// The frames that stand for this one. If it is damaged, so is the last of them.
  std::vector<std::string> filter(std::string frame);

 private:
  using BuildKey = std::pair<std::uint32_t, std::uint64_t>;  ///< Process and Field::Build.
  struct Build {
    std::vector<std::pair<wire::ProgramPart, std::string>> parts;  ///< Until it is whole.
    std::string input;
    ProgramFactsPtr facts;
    std::string hashes;   ///< Of `input`, once its chunks are in the stream.
    bool isKept = false;  ///< They are not only transient.
    bool isFromSource = false;
    std::size_t bytes = 0;
    std::uint64_t lastUse = 0;
  };
  class Output;

  void take(const wire::Record& record, Output& output);
  Build& use(const wire::Record& record, std::uint64_t build);
  void dropLeastUsed();
  void addPart(const wire::Record& record);
  void finishBuild(const wire::Record& record);
  void link(const wire::Record& record, Build& build);
  const ProgramFactsPtr& factsOf(Build& build);
  void describeKernel(const wire::Record& record, Output& output);
  void addCode(const wire::Record& snapshot, Output& output);
  void takeInputOfBinary(const std::string& key, Build& build);

  Options options_;
  std::string compilerVersion_;
  std::chrono::steady_clock::duration timeLeft_;
  FactsCache cache_;
  std::map<BuildKey, Build> builds_;
  std::unordered_map<std::string, BuildKey> binaries_;  ///< Those that the program has taken.
  std::size_t heldBytes_ = 0;
  std::uint64_t uses_ = 0;
  std::unordered_map<std::string, std::uint64_t> factsIds_;
};

}  // namespace bufscope
