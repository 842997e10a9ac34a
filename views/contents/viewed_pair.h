#pragma once

#include <QString>

#include "model/contents/picture.h"
#include "model/contents/statistics.h"
#include "model/diff/contents_diff.h"

// What the Contents tab shows of one buffer. None of it changes once it is made.
namespace bufscope {

/// Marks that stand out on any picture, in either theme. From the Okabe-Ito set.
inline constexpr std::uint32_t kDifferenceColour = 0xffe69f00;
inline constexpr std::uint32_t kNanColour = 0xffe04fb0;
inline constexpr std::uint32_t kInfinityColour = 0xff56b4e9;

/// The run that the open session is compared with. Only the document's worker uses its session.
struct EarlierRun {
  QString name;
  std::shared_ptr<Session> session;
  ContentsDiff contents;
};

enum class PairKind : std::uint8_t { BeforeAndAfter, Results, Inputs };

/// One buffer before and after a launch, or in two runs. Its contents are in memory.
struct ViewedPair {
  bool hasBoth() const { return !sides[0].values.isEmpty() && !sides[1].values.isEmpty(); }
  bool isEmpty() const { return sides[0].values.isEmpty() && sides[1].values.isEmpty(); }
  /// The later side, unless only the other was kept.
  std::size_t main() const { return sides[1].values.isEmpty() ? 0 : 1; }
  std::uint64_t bytes() const { return sides[main()].values.size(); }

  SnapshotInfo snapshot;
  std::size_t memory = 0;
  PairKind kind{};
  std::array<Side, 2> sides;
  std::array<QString, 2> titles;
  ValueType type;
  double inheritedError = 0;
  QString remark;  ///< On what is missing.
};

/// `earlier` may be null for PairKind::BeforeAndAfter. Throws Error or Cancelled.
ViewedPair loadPair(Session& session, const SnapshotInfo& snapshot, std::size_t memory,
                    PairKind kind, const EarlierRun* earlier, const std::stop_token& stop);

struct PairMarks {
  PairMarks() = default;
  PairMarks(const ViewedPair& pair, const ValueType& type, const std::stop_token& stop);

  MarkedNumbers different;
  std::array<NonFinite, 2> nonFinite;
};

struct PairFigures {
  PairFigures() = default;
  PairFigures(const ViewedPair& pair, const ValueType& type, std::optional<std::size_t> component,
              const std::stop_token& stop);

  std::array<Statistics, 2> statistics;
  Bins bins;  ///< By the main side, since the other may be memory that nothing has written.
  std::array<std::vector<std::uint64_t>, 2> counts;
};

/// All that the three views draw. The last two are null until they are known.
struct Shown {
  std::shared_ptr<const ViewedPair> pair;
  ValueType type;
  std::shared_ptr<const PairMarks> marks;
  std::shared_ptr<const PairFigures> figures;
};

}  // namespace bufscope
