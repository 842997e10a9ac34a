#include "capture/probe/rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <tuple>

namespace bufscope::probe {
namespace {

using wire::AliasExperiment;
using wire::Allocator;
using Values = std::set<std::uint64_t>;

/// In the order in which rows are merged, so that the address is the first thing that they tell.
constexpr std::array kDimensions{&Row::sizes, &Row::sizeMultiples, &Row::alignments};

auto kindOf(const AliasExperiment& tried) {
  return std::tie(tried.allocator, tried.isImage, tried.flags);
}

auto outcomeOf(const AliasExperiment& tried) {
  return std::tie(tried.sharing, tried.pointerStays, tried.driverSays);
}

Row rowOf(const AliasExperiment& tried) {
  Row row{.first = tried, .sizes = {tried.bytes}};
  if (tried.alignment != 0) row.alignments = {tried.alignment};
  if ((tried.flags & wire::kUseHostPointer) != 0 && !tried.isImage) {
    row.sizes = {std::bit_floor(tried.bytes)};
    row.sizeMultiples = {std::uint64_t{1} << std::min(std::countr_zero(tried.bytes), 12)};
  }
  return row;
}

std::vector<Row> mergedAlong(const std::vector<Row>& rows, Values Row::*dimension) {
  std::vector<Row> merged;
  for (const Row& row : rows) {
    const auto twin = std::ranges::find_if(merged, [&](const Row& other) {
      return kindOf(other.first) == kindOf(row.first) &&
             outcomeOf(other.first) == outcomeOf(row.first) &&
             std::ranges::all_of(kDimensions, [&](Values Row::*rest) {
               return rest == dimension || other.*rest == row.*rest;
             });
    });
    if (twin == merged.end())
      merged.push_back(row);
    else
      ((*twin).*dimension).insert((row.*dimension).begin(), (row.*dimension).end());
  }
  return merged;
}

std::string sizeText(std::uint64_t bytes) {
  if (bytes % (1 << 20) == 0) return std::to_string(bytes >> 20) + " MiB";
  return bytes % 1024 == 0 ? std::to_string(bytes >> 10) + " KiB" : std::to_string(bytes) + " B";
}

void describe(Row& row, const std::vector<Row>& singles) {
  const auto add = [&](Values Row::*dimension, const std::string& lead) {
    if (std::ranges::all_of(singles, [&](const Row& other) {
          return kindOf(other.first) != kindOf(row.first) ||
                 std::ranges::includes(row.*dimension, other.*dimension);
        }))
      return;
    std::string separator = (row.which.empty() ? "" : ", ") + lead;
    for (const std::uint64_t value : row.*dimension) {
      row.which += separator + (dimension == &Row::sizes ? sizeText(value) : std::to_string(value));
      separator = "/";
    }
  };
  add(&Row::alignments, "aligned to ");
  add(&Row::sizeMultiples, "size in steps of ");
  add(&Row::sizes, "");
}

std::optional<std::uint64_t> medianCost(const Row& row, const std::vector<Row>& singles,
                                        std::optional<std::uint64_t> AliasExperiment::*cost) {
  std::vector<std::uint64_t> costs;
  for (const Row& single : singles) {
    const auto& timed = single.first.*cost;
    if (timed && kindOf(single.first) == kindOf(row.first) &&
        std::ranges::all_of(kDimensions, [&](Values Row::*dimension) {
          return std::ranges::includes(row.*dimension, single.*dimension);
        }))
      costs.push_back(*timed);
  }
  if (costs.empty()) return std::nullopt;
  std::ranges::sort(costs);
  return costs[(costs.size() - 1) / 2];
}

}  // namespace

std::vector<Row> rowsOf(const wire::ProbeResult& result) {
  std::vector<Row> singles;
  std::ranges::transform(result.aliasing, std::back_inserter(singles), rowOf);
  std::vector<Row> rows = singles;
  for (const auto dimension : kDimensions) rows = mergedAlong(rows, dimension);
  for (Row& row : rows) {
    describe(row, singles);
    row.mapCost = medianCost(row, singles, &AliasExperiment::mapCost);
    row.unmapCost = medianCost(row, singles, &AliasExperiment::unmapCost);
  }
  return rows;
}

std::string objectName(const AliasExperiment& experiment) {
  if (experiment.allocator == Allocator::Create) return experiment.isImage ? "image" : "buffer";
  return experiment.allocator == Allocator::ArmImport ? "import" : "svm";
}

std::string allocationName(const AliasExperiment& experiment) {
  if (experiment.allocator == Allocator::CoarseSvm) return "coarse-grained";
  if (experiment.allocator == Allocator::FineSvm) return "fine-grained";
  if (experiment.allocator == Allocator::ArmImport) return "host memory";
  if (experiment.flags == wire::kUseHostPointer) return "USE_HOST_PTR";
  if (experiment.flags == wire::kAllocHostPointer) return "ALLOC_HOST_PTR";
  if (experiment.flags == wire::kCopyHostPointer) return "COPY_HOST_PTR";
  return experiment.flags == 0 ? "plain" : "ALLOC|COPY_HOST_PTR";
}

std::string nameOf(wire::Sharing sharing) {
  if (sharing == wire::Sharing::Unknown) return "unknown";
  return sharing == wire::Sharing::Aliased ? "aliased" : "copied";
}

std::string microsecondsText(std::uint64_t nanoseconds) {
  return std::to_string((nanoseconds + 500) / 1000);
}

}  // namespace bufscope::probe
