#include "model/simulator/races.h"

namespace bufscope::simulator {

std::uint16_t RaceFinder::placeOf(const llvm::Instruction& instruction) {
  constexpr std::size_t kMostPlaces = 1 << 15;
  std::uint16_t& place = placeNumbers_[&instruction];
  if (place == 0 && places_.size() < kMostPlaces) {
    place = static_cast<std::uint16_t>(places_.size());
    places_.push_back(&instruction);
  }
  return place;
}

std::optional<RaceFinder::Rival> RaceFinder::load(RaceCell& cell, std::uint16_t place,
                                                  bool isLocal) const {
  if (!isUnordered(cell.reader, isLocal)) {
    cell.reader = turn();
    cell.readAt = place;
  }
  if (cell.hasChanged == 0 || !isUnordered(cell.writer, isLocal)) return std::nullopt;
  return rivalOf(cell.writer, cell.writtenAt, true);
}

std::optional<RaceFinder::Rival> RaceFinder::store(RaceCell& cell, std::uint16_t place,
                                                   bool isLocal, bool changes) const {
  if (isUnordered(cell.writer, isLocal))
    return changes ? std::optional(rivalOf(cell.writer, cell.writtenAt, true)) : std::nullopt;
  cell.hasChanged = changes || (cell.writer == turn() && cell.hasChanged != 0) ? 1 : 0;
  cell.writer = turn();
  cell.writtenAt = place;
  if (!changes || !isUnordered(cell.reader, isLocal)) return std::nullopt;
  return rivalOf(cell.reader, cell.readAt, false);
}

}  // namespace bufscope::simulator
