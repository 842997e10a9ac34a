#include "model/programs/facts_cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "capture/posix/files.h"

namespace bufscope {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostRecent = 4096;
constexpr std::size_t kMostFiles = 8192;

/// Empty if the user has no cache.
fs::path factsFolder() {
  const fs::path cache = posix::cacheDirectory();
  return cache.empty() ? cache : cache / "kernels";
}

void dropLeastUsed(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> names(fs::directory_iterator(folder, ignored), {});
  if (names.size() <= kMostFiles) return;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  files.reserve(names.size());
  for (fs::path& name : names)
    files.emplace_back(fs::last_write_time(name, ignored), std::move(name));
  std::ranges::sort(files);
  for (std::size_t i = 0; i < files.size() / 4; ++i) fs::remove(files[i].second, ignored);
}

}  // namespace

std::string FactsCache::keyOfSource(std::string_view input, std::string_view salt) {
  const XXH128_hash_t hash =
      XXH3_128bits_withSeed(input.data(), input.size(), XXH3_64bits(salt.data(), salt.size()));
  return fmt::format("source-{:016x}{:016x}", hash.high64, hash.low64);
}

std::string FactsCache::keyOfBinary(std::uint64_t high, std::uint64_t low) {
  return fmt::format("binary-{:016x}{:016x}", high, low);
}

ProgramFactsPtr FactsCache::find(const std::string& key) {
  if (const auto known = recent_.find(key); known != recent_.end()) return known->second;
  const fs::path folder = factsFolder();
  const posix::Descriptor file(folder.empty() ? -1
                                              : open((folder / key).c_str(), O_RDONLY | O_CLOEXEC));
  auto facts = file ? decodeProgramFacts(posix::readAll(file.get())) : std::nullopt;
  if (!facts) return nullptr;
  futimens(file.get(), nullptr);
  const auto shared = std::make_shared<const ProgramFacts>(std::move(*facts));
  add(key, shared, false);
  return shared;
}

void FactsCache::add(const std::string& key, const ProgramFactsPtr& facts, bool lasts) {
  if (recent_.size() == kMostRecent) recent_.clear();
  recent_[key] = facts;
  const fs::path folder = factsFolder();
  if (!lasts || folder.empty()) return;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  fs::permissions(folder.parent_path(), fs::perms::owner_all, ignored);
  // Another run may be reading it.
  const fs::path draft = folder / ("draft-" + posix::randomHex(16));
  const posix::Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (posix::writeAll(file.get(), encode(*facts))) fs::rename(draft, folder / key, ignored);
  fs::remove(draft, ignored);
  dropLeastUsed(folder);
}

}  // namespace bufscope
