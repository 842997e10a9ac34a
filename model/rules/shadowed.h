#pragma once

#include <map>
#include <unordered_set>

#include "model/rules/rule.h"

namespace bufscope {

/// Below this, copies are not worth a note.
inline constexpr std::uint64_t kTrivialCopyBytes = 1 << 20;

/// What the two rules on a buffer that asks for zero-copy in vain share. They differ in whether its
/// alignment is the cause.
class ShadowedRule : public Rule {
 public:
  using Rule::Rule;

  void onProcess(const Process& process) override { emulated_ = process.checks.emulated; }
  void onEnqueue(const CommandPtr& command) override;
  void onChange(Memory& memory) override;

 protected:
  /// `alignment` would have it aliased, or is 0.
  virtual bool judges(std::uint64_t alignment) const = 0;
  virtual Explanation explain(const Memory& root, std::uint64_t alignment,
                              const ZeroCopy& copies) const = 0;
  bool isEmulated() const { return emulated_; }

 private:
  /// The objects that one call site has made, with their sub-buffers.
  struct Site {
    std::vector<MemoryPtr> open;  ///< Those that may still be copied, or have no verdict yet.
    ZeroCopy closed;              ///< The copies of the others.
    ZeroCopy all;
    std::unordered_set<BufferId> reported;
    MemoryPtr example;
    std::uint64_t alignment = 0;
    Time nextLook = 0;
  };

  void judge(Site& site, const EvidenceWait& waited);

  std::unordered_set<BufferId> known_;
  std::map<std::uint32_t, Site> sites_;
  bool emulated_ = false;
};

}  // namespace bufscope
