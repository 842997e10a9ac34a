#pragma once

#include <functional>
#include <vector>

#include "model/query/session.h"
#include "model/suppress/suppression.h"

namespace bufscope {

/// Tells which entries cover which findings of a session.
class Suppressor {
 public:
  /// May give null.
  using BufferLookup = std::function<const BufferInfo*(BufferId)>;

  /// `entries` outlive this.
  Suppressor(Session& session, BufferLookup buffers, const std::vector<Suppression>& entries,
             const std::vector<Finding>& findings);

  /// The first entry that covers it, or null. One whose callers differ needs each of those covered.
  const Suppression* entryFor(const Finding& finding);
  bool coversSomeCaller(const Finding& finding);
  /// Those that have covered nothing so far.
  std::vector<Suppression> unused() const;

 private:
  const Suppression* firstCovering(const Finding& finding);

  Session& session_;
  BufferLookup buffers_;
  const std::vector<Suppression>& entries_;
  std::vector<bool> used_;
  /// By entry: the lines of the OpenCL calls whose every caller it covers.
  std::vector<std::vector<Frame>> wholeLines_;
};

Subject subjectOf(Session& session, const Finding& finding,
                  const Suppressor::BufferLookup& buffers);

}  // namespace bufscope
