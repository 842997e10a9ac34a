#include "capture/agent/checks/uploads/upload_checker.h"

#include <algorithm>
#include <map>

#include "capture/agent/hashing/budget.h"
#include "capture/agent/hashing/checksum.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/transfers.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

constexpr std::size_t kMostPlaces = 4096;
/// Weights that are loaded once should not make start-up slower.
constexpr std::size_t kMostHashedEarly = 64 << 20;
constexpr std::size_t kSampleSpots = 3;
constexpr std::size_t kSpotBytes = 1024;

/// The latest upload to one place.
struct Upload {
  std::uint64_t command = 0;
  std::optional<std::uint64_t> sample;  ///< It can show a difference, but never that there is none.
  std::optional<std::uint64_t> whole;
  bool opensPair = false;  ///< Its hash is of no use unless the next upload gets one too.
};

/// By storage, offset and size.
struct Uploads : std::map<std::array<std::uint64_t, 3>, Upload> {};

/// Whether the source holds now what the driver will read.
bool isSettled(const Command& upload) {
  const Range source = upload.hostSource.bounds();
  return !upload.hostSideIsLoose && !upload.uses.front().withOwnArray && !hasUnsetUserEvents() &&
         !isIncoming(source) && std::ranges::all_of(storagesAt(source), [](const StoragePtr& each) {
           return each->uses == 0;
         });
}

std::optional<std::uint64_t> sampleOf(const Rows& source) {
  if (source.bytes() <= kSampleSpots * kSpotBytes) return hashOf(source, {0, source.bytes()});
  std::uint64_t sample = 0;
  for (std::size_t spot = 0; spot < kSampleSpots; ++spot) {
    const std::size_t place = (source.bytes() - kSpotBytes) / (kSampleSpots - 1) * spot;
    const auto hash = hashOf(source, {place, place + kSpotBytes});
    if (!hash) return std::nullopt;
    sample = std::rotl(sample, 21) ^ *hash;
  }
  return sample;
}

Upload checksumOf(const Command& command, const Upload& last) {
  Upload upload{command.id};
  if (allowance(command.early) == 0 || !isSettled(command)) return upload;
  const Rows& source = command.hostSource;
  const std::size_t bytes = source.bytes();
  const std::uint64_t start = wire::now();
  upload.sample = sampleOf(source);
  const bool closesPair = last.opensPair && upload.sample == last.sample;
  std::size_t hashed = 0;
  if (bytes <= kSampleSpots * kSpotBytes) {
    upload.whole = upload.sample;
  } else if ((command.early && bytes <= kMostHashedEarly) || closesPair || canSpare(2 * bytes)) {
    upload.whole = hashOf(source, {0, bytes});
    upload.opensPair = !last.whole;
    hashed = bytes;
  }
  spend(wire::now() - start, hashed);
  return upload;
}

}  // namespace

void UploadChecker::planEnqueue(Enqueue& enqueue) {
  const Command& command = *enqueue.command;
  if (command.hostSource.isEmpty() || command.uses.empty()) return;
  const Use& use = command.uses.front();
  const std::array<std::uint64_t, 3> place{use.storage->id, use.rows.begin, use.rows.bytes()};
  Uploads& uploads = immortal<Uploads>();
  if (uploads.size() == kMostPlaces && !uploads.contains(place)) uploads.clear();
  Upload& latest = uploads[place];
  const Upload last = std::exchange(latest, checksumOf(command, latest));

  const bool proven = last.whole && latest.whole;
  const bool differs = proven ? last.whole != latest.whole
                              : last.sample && latest.sample && last.sample != latest.sample;
  if (proven || differs)
    tell({.kind = wire::FactKind::Upload,
          .flags = differs ? wire::kStores : 0,
          .command = command.id,
          .other = last.command});
}

}  // namespace bufscope::agent
