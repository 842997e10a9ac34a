#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/track/call.h"

namespace bufscope {

/// What one process spends on building programs and creating kernels before it settles into its
/// work. Libraries build on first use, so start-up lasts until the launch after the last new
/// kernel, unless that kernel comes only after a long time without any.
class StartUp {
 public:
  struct Cost {
    /// "kernel 'blur'", or "the build of 'blur' and 2 more".
    std::string name() const;

    Moment at;
    Time duration = 0;
    bool isBuild = false;
    std::string kernel;  ///< For a build, the first that was made from it.
    std::uint64_t kernels = 0;
    std::string options;
  };

  /// Each call of the process, once it has returned.
  void add(const Call& call);

  bool isOver() const { return over_; }
  /// From the first call.
  Time duration() const { return end_ - begin_; }
  /// The costliest first.
  std::vector<Cost> ranked() const;

 private:
  static constexpr std::size_t kMaxCosts = 4096;
  static constexpr Time kShortestLull = 1'000'000'000;

  void addBuild(const Call& call);
  void addKernel(const Call& call);
  void extend(const Call& call);

  std::vector<Cost> costs_;
  std::unordered_map<std::uint64_t, std::size_t> builds_;  ///< By program, into costs_.
  std::set<std::pair<std::string, std::string>> known_;    ///< Kernels, with their build options.
  Time begin_ = 0;
  Time end_ = 0;
  bool begun_ = false;
  bool launched_ = false;  ///< Since the last new kernel.
  bool over_ = false;
};

}  // namespace bufscope
