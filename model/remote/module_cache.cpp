#include "model/remote/module_cache.h"

#include <fcntl.h>
#include <fmt/format.h>

#include "capture/posix/output_file.h"
#include "capture/wire/scripts.h"
#include "model/data/wording.h"
#include "model/symbols/debug_file.h"

namespace bufscope {
namespace {

/// Of all modules of one run.
constexpr std::uint64_t kMaxFetched = std::uint64_t{2} << 30;
constexpr std::uint64_t kWorthTelling = 8 << 20;

}  // namespace

bool ModuleCache::download(const std::string& path, std::uint64_t size,
                           const std::filesystem::path& into) {
  const posix::Descriptor file(open(into.c_str(), O_WRONLY | O_CLOEXEC));
  for (std::uint64_t done = 0; done < size;) {
    const RemoteTarget::Piece piece = board_.fetch(path, done, link::kMaxPiece);
    if (piece.fileSize != size || !posix::writeAll(file.get(), piece.bytes)) return false;
    done += piece.bytes.size();
  }
  return true;
}

std::string ModuleCache::fetchScript(const std::string& path) {
  std::string bytes;
  for (;;) {
    const RemoteTarget::Piece piece = board_.fetch(path, bytes.size(), link::kMaxPiece);
    if (piece.bytes.empty() || piece.fileSize > wire::kMaxScriptBytes ||
        piece.bytes.size() > kMaxFetched - fetched_)
      return {};
    fetched_ += piece.bytes.size();
    bytes += piece.bytes;
    if (bytes.size() >= piece.fileSize) return bytes;
  }
}

std::string ModuleCache::fetch(const ModuleImage& module) try {
  const std::uint64_t size = board_.fetch(module.path, 0, 0).fileSize;
  if (size == 0 || size > kMaxFetched - fetched_) return {};
  // The size tells a stripped copy from the same build with its debug information.
  std::filesystem::path place = posix::cacheDirectory();
  std::error_code error;
  const bool keeps = !place.empty() && isBuildId(module.buildId) &&
                     (std::filesystem::create_directories(place /= "modules", error) || !error) &&
                     access(place.c_str(), W_OK) == 0;
  if (keeps)
    std::filesystem::permissions(place.parent_path(), std::filesystem::perms::owner_all, error);
  if (!keeps && !temporary_) temporary_.emplace();
  place = keeps ? place / fmt::format("{}-{}", module.buildId, size)
                : temporary_->path() / std::to_string(fetched_);
  if (std::filesystem::exists(place)) return place;

  fetched_ += size;
  if (size >= kWorthTelling)
    board_.tell(
        fmt::format("Fetching {} of the board's binaries for source lines; --sysroot avoids that.",
                    bytesText(size)));
  // Under another name until it is whole.
  const std::filesystem::path partial = place.string() + ".partial-" + posix::randomHex(8);
  posix::OutputFile copy(partial);
  const bool whole = download(module.path, size, copy.path());
  if (size >= kWorthTelling) board_.tell({});
  if (!whole || !openBuild(copy.path(), module.buildId)) return {};
  std::filesystem::rename(copy.path(), place);
  return place;
} catch (const std::runtime_error&) {
  return {};  // The capture is worth having without these lines.
}

}  // namespace bufscope
