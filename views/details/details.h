#pragma once

#include <QString>
#include <map>
#include <optional>
#include <stop_token>
#include <vector>

#include "views/details/occurrences.h"
#include "views/shared/overview.h"
#include "views/shared/selection.h"

namespace bufscope {

/// The colour of a row's dot, with the timeline's meanings.
enum class Tone : std::uint8_t { None, Neutral, Map, Kernel, Transfer, Driver };

/// A row that the user can turn to. It shows its source and its moment, or leads to a selection.
struct Stop {
  QString text;
  QString note;  ///< Follows the text, more quietly.
  std::optional<Frame> frame;
  Excerpt excerpt;
  std::optional<Time> time;  ///< Only steps have one.
  CallId call{};
  Tone tone = Tone::None;
  std::optional<std::size_t> kernelOrder;  ///< For the colour of Tone::Kernel.
  std::optional<Severity> severity;        ///< Its mark replaces the dot.
  std::optional<Selection> link;
  QString manualPage;    ///< It leads there instead, such as to "rules.md#event-leak".
  bool primary = false;  ///< The selection's own line.
  bool library = false;  ///< A frame that is not the user's.
  bool folded = false;   ///< It stands for several of those.
};

/// Each part may be empty.
struct Section {
  static constexpr std::size_t kPage = 10;

  QString caption;
  QString text;
  std::vector<std::pair<QString, QString>> facts;
  std::vector<Stop> stops;
  /// `stops` is one page of a longer list if `total` is above kPage.
  std::size_t first = 0;
  std::size_t total = 0;
};

/// All that the details pane says about a selection.
struct Details {
  std::optional<Severity> severity;
  QString heading;
  QString facts;
  std::vector<Section> sections;
  Occurrences occurrences;
};

/// A selection, and how far the user has opened its details.
struct DetailsRequest {
  Selection selection;
  std::map<QString, std::size_t> firstRows;  ///< By the caption of a paged section.
  bool allFrames = false;
  OccurrenceAnchor anchor;
};

Details loadDetails(Session& session, const Overview& overview, const DetailsRequest& request,
                    const std::stop_token& stop);

/// For the clipboard.
QString detailsText(const Details& details);

}  // namespace bufscope
