#pragma once

#include <functional>
#include <memory>

#include "model/simulator/labels.h"
#include "model/simulator/races.h"

namespace bufscope::simulator {

/// What is known of each byte of one allocation. It takes room only for pages that are touched.
class Shadow {
 public:
  /// `room` counts the bytes that all shadows take.
  Shadow(std::uint64_t size, std::uint64_t& room);

  /// Before the launch. The set lies `offset` bytes into the allocation, and outlives this.
  void addUndefined(const UndefinedBytes& set, std::uint64_t offset, Label label);
  /// Appends the bytes' labels. Gives the sets that it has read in their own place.
  Label load(std::uint64_t offset, std::size_t size, Labels& into);
  /// No labels stand for defined bytes.
  void store(std::uint64_t offset, std::size_t size, llvm::ArrayRef<Label> labels);
  RaceCell& cellAt(std::uint64_t offset);
  void forgetLabels();

  // These count from the start of the range.
  ByteRuns readIn(std::uint64_t offset, std::uint64_t size) const;
  ByteRuns writtenIn(std::uint64_t offset, std::uint64_t size) const;
  /// The bytes whose label, under the mask, is `wanted`.
  ByteRuns labelledIn(std::uint64_t offset, std::uint64_t size, Label mask, Label wanted) const;

 private:
  static constexpr std::size_t kPageBytes = 1024;
  enum Flag : std::uint8_t { kRead = 1, kWritten = 2 };

  struct Page {
    std::array<std::uint8_t, kPageBytes> flags{};
    std::unique_ptr<std::array<Label, kPageBytes>> labels;
    std::unique_ptr<std::array<RaceCell, kPageBytes>> cells;
  };
  struct Source {
    const ByteRuns* bytes;
    std::uint64_t offset;
    Label label;
    bool isPadding;
  };

  template <typename T>
  T& made(std::unique_ptr<T>& pointer);
  Page& pageAt(std::uint64_t offset) { return made(pages_[offset / kPageBytes]); }
  /// Of the bytes that the launch has not written.
  Label labelOld(std::uint64_t offset, llvm::MutableArrayRef<Label> labels);
  template <typename Test>
  ByteRuns collect(std::uint64_t offset, std::uint64_t size, Test test) const;

  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<Source> sources_;
  bool hasLabels_ = false;
  std::uint64_t* room_;
};

}  // namespace bufscope::simulator
