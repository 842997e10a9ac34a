#pragma once

#include <string>

#include "model/data/entities.h"

// The answer to "is it really zero-copy?", alike in reports and in the window.
namespace bufscope {

/// Whether the host maps it or shares memory with it, so that the question arises.
bool isHostShared(const BufferInfo& buffer);

/// The verdict, its evidence and reason, and what was copied, as sentences.
std::string verdictText(const ZeroCopy& answer);

/// Adds up a run's buffers to one sentence.
class ZeroCopyTally {
 public:
  void add(const BufferInfo& buffer);
  /// Empty if the question does not arise for any.
  std::string sentence(const Summary& summary) const;

 private:
  std::string answer(const Summary& summary) const;

  std::uint64_t shared_ = 0;
  std::uint64_t aliased_ = 0;
  std::uint64_t copied_ = 0;
  std::uint64_t inferred_ = 0;
  ZeroCopy copies_;
};

}  // namespace bufscope
