#include <algorithm>
#include <array>
#include <sstream>

#include "capture/probe/advice.h"
#include "capture/probe/rows.h"
#include "capture/probe/survey.h"

namespace bufscope::probe {
namespace {

using wire::Observed;
using wire::ProbeEnding;
using wire::ProbeResult;
using wire::Sharing;

/// Lines of at most 100 columns, with what a driver wrote made harmless to a terminal.
std::string paragraph(const std::string& lead, std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  std::string lines;
  std::string line = lead;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    if (line.size() > lead.size() && line.size() + word.size() >= 100) {
      lines += line + '\n';
      line.assign(lead.size(), ' ');
    }
    line += (line.size() > lead.size() ? " " : "") + word;
  }
  return lines + line + '\n';
}

const char* either(Observed observed, const char* yes, const char* no) {
  if (observed == Observed::Unknown) return "unknown";
  return observed == Observed::Yes ? yes : no;
}

std::string costText(std::optional<std::uint64_t> cost) {
  return cost ? microsecondsText(*cost) : "-";
}

/// What the driver said is numbered in `sayings`, to go below the table.
std::string table(const std::vector<Row>& rows, std::vector<std::string>& sayings) {
  using Cells = std::array<std::string, 7>;
  std::vector<Cells> lines{{"memory", "", "applies to", "result", "map", "unmap", "pointer"}};
  for (const Row& row : rows) {
    std::string result = nameOf(row.first.sharing);
    if (const std::string& said = row.first.driverSays; !said.empty()) {
      const auto index = std::ranges::find(sayings, said) - sayings.begin();
      if (index == std::ssize(sayings)) sayings.push_back(said);
      result += " [" + std::to_string(index + 1) + "]";
    }
    lines.push_back({objectName(row.first), allocationName(row.first),
                     row.which.empty() ? "all" : row.which, result, costText(row.mapCost),
                     costText(row.unmapCost), either(row.first.pointerStays, "stays", "moves")});
  }
  std::array<std::size_t, std::tuple_size_v<Cells>> widths{};
  for (const Cells& cells : lines)
    for (std::size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
  std::string text;
  for (const Cells& cells : lines) {
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) {
      const std::string padding(widths[i] - cells[i].size(), ' ');
      const bool isNumber = i >= 4;
      text += "  " + (isNumber ? padding + cells[i] : cells[i] + padding);
    }
    text += "  " + cells.back() + '\n';
  }
  return text;
}

std::string endingText(ProbeEnding ending) {
  switch (ending) {
    case ProbeEnding::Finished:
      return "";
    case ProbeEnding::Unusable:
      return "The device could not be opened, or would not run the probe's kernel.";
    case ProbeEnding::Crashed:
      return "The driver crashed during the probe. What that cut short is unknown.";
    case ProbeEnding::TimedOut:
    case ProbeEnding::Skipped:
      break;
  }
  return "The driver hung or was too slow, and what was not reached is unknown. "
         "BUFSCOPE_PROBE_SECONDS gives it more time.";
}

std::string measurements(const ProbeResult& result) {
  const std::vector<Row> rows = rowsOf(result);
  const auto any = [&rows](const char* object, Sharing sharing) {
    return std::ranges::any_of(rows, [&](const Row& row) {
      return objectName(row.first) == object && row.first.sharing == sharing;
    });
  };
  if (std::ranges::all_of(rows,
                          [](const Row& row) { return row.first.sharing == Sharing::Unknown; }))
    return "  Nothing could be measured.\n";
  std::vector<std::string> sayings;
  std::string text = '\n' + table(rows, sayings) + '\n';
  for (std::size_t i = 0; i < sayings.size(); ++i)
    text += paragraph("  [" + std::to_string(i + 1) + "] ", "The driver says: " + sayings[i]);
  text += "  Map and unmap are in microseconds per MiB";
  if (result.memcpyNanosecondsPerMiB)
    text += "; memcpy takes " +
            microsecondsText(static_cast<std::uint64_t>(*result.memcpyNanosecondsPerMiB));
  text += ".\n";
  if (any("svm", Sharing::Aliased) && !any("buffer", Sharing::Aliased))
    text += "  SVM whose pages move to whoever touches them also shows as aliased.\n";

  const wire::Behaviour& behaviour = result.behaviour;
  text += std::string("  With CL_FALSE, a read: ") +
          either(behaviour.readsBlock, "blocks", "returns") +
          "; a write: " + either(behaviour.writesBlock, "blocks", "returns") +
          "; a map: " + either(behaviour.mapsBlock, "blocks", "returns") + ".\n" +
          "  The event of a finished command holds its buffer: " +
          either(behaviour.eventsHoldBuffers, "yes", "no") + ".\n" +
          "  Profiling gives times: " + either(behaviour.givesTimes, "yes", "no") +
          "; it waits after each command: " + either(behaviour.profilingSerialises, "yes", "no") +
          ".\n";

  const std::vector<std::string> advice = adviceFor(result);
  text += advice.empty() ? "\n  The results support no advice.\n" : "\n  On this device:\n";
  for (const std::string& piece : advice) text += paragraph("  - ", piece);
  return text;
}

}  // namespace

std::string surveyText(const Survey& survey) {
  std::string text;
  for (const auto& [result, isCached] : survey.devices) {
    if (!text.empty()) text += '\n';
    text += paragraph("", result.device);
    text += paragraph("  ", result.platform + ", driver " + result.driverVersion +
                                (isCached ? " (cached; --refresh measures again)" : ""));
    if (result.ending != ProbeEnding::Finished) text += paragraph("  ", endingText(result.ending));
    text += measurements(result);
  }
  if (!survey.problems.empty()) text += '\n';
  for (const std::string& problem : survey.problems)
    text += paragraph("Not probed: ", problem + ".");
  return text;
}

}  // namespace bufscope::probe
