#include "capture/agent/hashing/checksum.h"

#include <algorithm>

#include "capture/agent/base/cache_lines.h"
#include "capture/agent/base/safe_copy.h"
#include "capture/agent/guard/guards.h"
#include "capture/agent/hashing/block_reader.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

/// Up to this size, hashing all of it costs no more than a comb.
constexpr std::size_t kAlwaysExact = 8 << 10;
constexpr std::size_t kToothBytes = 64;

std::size_t blockSizeFor(std::size_t bytes) {
  constexpr std::size_t kMostBlocks = 1024;
  constexpr std::size_t kFewestBlocks = 16;
  return std::bit_ceil(
      std::max(bytes / kMostBlocks, std::clamp<std::size_t>(bytes / kFewestBlocks, 64, 4096)));
}

void append(std::vector<Range>& runs, Range places) {
  if (!runs.empty() && runs.back().end == places.begin)
    runs.back().end = places.end;
  else
    runs.push_back(places);
}

}  // namespace

std::optional<std::uint64_t> hashOf(const Rows& rows, Range places) {
  return BlockReader(rows, {}).hash(places, places.end);
}

Checksum::Checksum(const Rows& rows) : rows_(rows), blockSize_(blockSizeFor(rows.bytes())) {}

void Checksum::set(std::size_t block, std::optional<std::uint64_t> hash, std::uint64_t now) {
  blocks_[block] = {hash.value_or(0), hash ? now : 0};
  states_[block] = hash ? State::Taken : State::Blank;
}

Range Checksum::blocksOf(Range addresses) const {
  const Range places = rows_.placesOf(addresses);
  if (places.isEmpty()) return {};
  return {places.begin / blockSize_, (places.end - 1) / blockSize_ + 1};
}

Range Checksum::placesOf(Range blocks) const {
  return {blocks.begin * blockSize_, std::min(blocks.end * blockSize_, rows_.bytes())};
}

Range Checksum::blocksAround(Range range) const {
  return rows_.addressesOf(placesOf(blocksOf(range)));
}

Range Checksum::blocksWithin(Range range) const {
  const Range places = rows_.placesOf(range);
  const std::size_t end =
      places.end == rows_.bytes() ? places.end : places.end / blockSize_ * blockSize_;
  return rows_.addressesOf({(places.begin + blockSize_ - 1) / blockSize_ * blockSize_, end});
}

template <typename Wanted, typename Visit>
void Checksum::hashSome(Range blocks, Allowance allowance, std::size_t& cursor, Wanted wanted,
                        Visit visit) {
  if (rows_.bytes() <= kAlwaysExact) allowance = kExact;
  const bool rotates = allowance < placesOf(blocks).size() && blocks.contains({cursor, cursor + 1});
  const std::size_t first = rotates ? cursor : blocks.begin;
  std::size_t left = allowance == 0 ? 0 : std::max<std::size_t>(allowance / blockSize_, 1);
  std::size_t bytes = 0;
  std::uint64_t start = 0;
  LiftId lift = 0;
  BlockReader reader(rows_, {isBehindCaches_, staysMapped_ && rows_.bytes() > kAlwaysExact});
  for (const Range part : {Range{first, blocks.end}, Range{blocks.begin, first}}) {
    for (std::size_t index = part.begin; index < part.end && left > 0;) {
      std::size_t end = index;
      while (end < part.end && end - index < left && wanted(end)) ++end;
      if (end == index) {
        ++index;
        continue;
      }
      if (start == 0) {
        start = wire::now();
        lastHashed_ = {};
        lift = liftGuards(bounds(), Allowed::Loads);
      }
      lastHashed_ = lastHashed_.joined({index, end});
      const Range run = placesOf({index, end});
      for (; index < end; ++index, --left, cursor = index)
        visit(index, reader.hash(placesOf({index, index + 1}), run.end));
      bytes += run.size();
      ++index;
    }
  }
  if (left == 0 && !blocks.isEmpty()) noteSampled();
  if (start == 0) return;
  endLift(lift);
  spend(wire::now() - start, bytes);
}

Range Checksum::addressesOfTooth(std::size_t block) const {
  const Range places = placesOf({block, block + 1});
  // At a different place in each, or all would fall on one column of an image.
  const std::size_t slots = std::max<std::size_t>(places.size() / kToothBytes, 1);
  const std::size_t place = places.begin + (block * 2654435761U >> 7) % slots * kToothBytes;
  const std::uintptr_t address = rows_.addressOf(place);
  return {address, address + std::min({kToothBytes, places.end - place,
                                       rows_.rowBytes - place % rows_.rowBytes})};
}

bool Checksum::hashTeeth(std::span<Tooth> teeth) const {
  if (teeth.empty()) return true;
  const std::uint64_t start = wire::now();
  const LiftId lift = liftGuards(bounds(), Allowed::Loads);
  bool readable = true;
  while (readable && !teeth.empty()) {
    std::array<Range, kMostPieces> pieces;
    const std::size_t count = std::min(teeth.size(), pieces.size());
    for (std::size_t i = 0; i < count; ++i) pieces[i] = addressesOfTooth(teeth[i].block);
    for (std::size_t i = 0; isBehindCaches_ && i < count; ++i) evictCacheLines(pieces[i]);
    char* bytes = BlockReader::scratch();
    readable = gatherSafely(bytes, std::span(pieces).first(count));
    for (std::size_t i = 0; i < count; bytes += pieces[i++].size())
      teeth[i] = {teeth[i].block, hashBytes(bytes, pieces[i].size()), start};
    teeth = teeth.subspan(count);
  }
  endLift(lift);
  spend(wire::now() - start, 0);
  return readable;
}

void Checksum::takeComb(std::span<const Range> excluded) {
  if (rows_.bytes() <= kAlwaysExact) return;
  const std::size_t blocks = blocksOf(bounds()).end;
  const std::size_t count = rows_.bytes() < 1 << 20 ? 8 : 32;
  const std::size_t stride = std::max<std::size_t>(std::min(blocks / count, finestRange_ / 2), 1);
  std::vector<Tooth> fresh;
  for (std::size_t block = stride / 2; block < blocks; block += stride) {
    const auto holdsIt = [&](Range range) { return blocksOf(range).meets({block, block + 1}); };
    if (!std::ranges::binary_search(comb_, block, {}, &Tooth::block) &&
        std::ranges::none_of(excluded, holdsIt))
      fresh.push_back({block});
  }
  if (fresh.empty() || !hashTeeth(fresh)) return;
  comb_.insert(comb_.end(), fresh.begin(), fresh.end());
  std::ranges::sort(comb_, {}, &Tooth::block);
}

std::vector<Checksum::Tooth> Checksum::compareComb(Range blocks, Difference& difference) {
  constexpr std::size_t kFewestBlocks = 4;
  if (blocks.size() >= kFewestBlocks) finestRange_ = std::min(finestRange_, blocks.size());
  const std::span teeth(std::ranges::lower_bound(comb_, blocks.begin, {}, &Tooth::block),
                        std::ranges::lower_bound(comb_, blocks.end, {}, &Tooth::block));
  std::vector<Tooth> changed(teeth.begin(), teeth.end());
  if (!hashTeeth(teeth)) {
    difference.unreadable = true;
    comb_.clear();
    return {};
  }
  std::erase_if(changed, [&](const Tooth& old) {
    return std::ranges::lower_bound(teeth, old.block, {}, &Tooth::block)->hash == old.hash;
  });
  return changed;
}

bool Checksum::take(Allowance allowance, std::span<const Range> excluded) {
  takeComb(excluded);
  return takeBlocks(allowance, excluded);
}

bool Checksum::takeBlocks(Allowance allowance, std::span<const Range> excluded) {
  if (allowance == 0 && rows_.bytes() > kAlwaysExact) {
    noteSampled();
    return true;
  }
  const Range all = blocksOf(bounds());
  blocks_.resize(all.end);
  states_.resize(all.end);
  std::vector<bool> barred(excluded.empty() ? 0 : all.end);
  for (const Range range : excluded) {
    const Range blocks = blocksOf(range);
    if (blocks == all) return true;
    std::fill_n(barred.begin() + static_cast<std::ptrdiff_t>(blocks.begin), blocks.size(), true);
  }
  bool readable = true;
  const std::uint64_t now = wire::now();
  hashSome(
      all, allowance, takeCursor_,
      [&](std::size_t index) {
        return states_[index] == State::Blank && (barred.empty() || !barred[index]);
      },
      [&](std::size_t index, std::optional<std::uint64_t> hash) {
        readable = readable && hash;
        set(index, hash, now);
      });
  return readable;
}

void Checksum::adopt(const Checksum& other, std::uint64_t since) {
  if (rows_.bytes() <= kAlwaysExact || rows_.bounds() != other.bounds() ||
      rows_.bytes() != bounds().size() || other.rows_.bytes() != rows_.bytes())
    return;
  const std::size_t first = other.lastHashed_.begin;
  if (other.lastHashed_.isEmpty() || other.blocks_[first].time < since) return;
  // A driver that has taken the memory back meanwhile has cleared it, or put a header there.
  const LiftId lift = liftGuards(bounds(), Allowed::Loads);
  const bool isAsItWas = hashOf(rows_, placesOf({first, first + 1})) == other.blocks_[first].hash;
  endLift(lift);
  if (!isAsItWas) return;
  blocks_.resize(other.blocks_.size());
  states_.resize(other.blocks_.size());
  for (std::size_t i = first; i < other.lastHashed_.end; ++i)
    if (states_[i] == State::Blank && other.blocks_[i].time >= since)
      set(i, other.blocks_[i].hash, other.blocks_[i].time);
}

Checksum::Difference Checksum::compare(Range range, Allowance allowance, State state) {
  Difference difference;
  const Range blocks = blocksOf(range);
  std::vector<Tooth> moved;
  if (state == State::Taken) moved = compareComb(blocks, difference);
  const auto noteChange = [&](Range places, std::uint64_t since) {
    append(difference.changed, places);
    difference.changedBytes += places.size();
    difference.since = std::min(difference.since, since);
  };
  const std::uint64_t now = wire::now();
  // After a change all is compared, or later samples would find the rest and blame later commands.
  hashSome(
      blocks_.empty() ? Range() : blocks, moved.empty() ? allowance : kExact, compareCursor_,
      [&](std::size_t index) { return states_[index] == state; },
      [&](std::size_t index, std::optional<std::uint64_t> hash) {
        const Block block = blocks_[index];
        const Range places = placesOf({index, index + 1});
        difference.unreadable |= !hash;
        if (hash) {
          difference.comparedBytes += places.size();
          const auto tooth = std::ranges::lower_bound(moved, index, {}, &Tooth::block);
          const bool toothMoved = tooth != moved.end() && tooth->block == index;
          if (*hash != block.hash && toothMoved) moved.erase(tooth);
          if (*hash != block.hash)
            noteChange(places, block.time);
          else if (!toothMoved)
            append(difference.same, places);
        }
        set(index, hash, now);
      });
  for (const Tooth& tooth : moved) noteChange(placesOf({tooth.block, tooth.block + 1}), tooth.time);
  for (std::vector<Range>* runs : {&difference.changed, &difference.same}) {
    for (Range& run : *runs) run = rows_.addressesOf(run);
    std::ranges::sort(*runs, {}, &Range::begin);
  }
  return difference;
}

void Checksum::change(Range range, State from, State to) {
  const Range blocks = blocksOf(range);
  if (from == State::Taken)
    std::erase_if(comb_, [=](const Tooth& each) {
      return blocks.meets({each.block, each.block + 1});
    });
  if (blocks_.empty()) return;
  std::ranges::replace(std::span(states_).subspan(blocks.begin, blocks.size()), from, to);
}

}  // namespace bufscope::agent
