#include "capture/probe/cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <map>

#include "capture/posix/files.h"
#include "capture/probe/plan.h"
#include "capture/wire/frame_codec.h"
#include "capture/wire/handshake.h"

namespace bufscope::probe {
namespace {

namespace fs = std::filesystem;

/// How the variables begin that choose a driver, stand in front of it or change its ways.
constexpr std::array kDriverVariables =
    std::to_array<std::string_view>({"AMD_",       "BUFSCOPE_OPENCL_LIBRARY=",
                                     "CL_CONFIG_", "CLVK_",
                                     "CUDA_",      "DisableZeroCopy",
                                     "FD_MESA_",   "GALLIUM_",
                                     "GPU_",       "HSA_",
                                     "INTEL_",     "LD_PRELOAD=",
                                     "LP_",        "MALI_",
                                     "MESA_",      "NEO",
                                     "OCL_",       "OCLGRIND_",
                                     "OPENCL_",    "PAN_",
                                     "POCL_",      "ROC",
                                     "RUSTICL_",   "V3D_",
                                     "VIV_",       "ZINK_"});

/// A driver that hangs should not cost each run the time limit, nor one bad day count for ever.
constexpr std::time_t kUnfinishedSeconds = 60 * 60;
constexpr std::size_t kLargestFile = 1 << 20;
constexpr std::size_t kHashSize = 16;

/// FNV-1a, in hex.
std::string hashOf(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  std::string text;
  for (; text.size() < kHashSize; hash >>= 4) text += "0123456789abcdef"[hash % 16];
  return text;
}

/// Empty if the user has no place for caches.
fs::path fileFor(const std::string& key) {
  const fs::path folder = posix::cacheDirectory();
  return folder.empty() ? folder : folder / ("probe-" + hashOf(key));
}

std::string readCacheFile(const fs::path& name, struct stat& status) {
  const posix::Descriptor file(open(name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  std::string bytes(std::min<std::uint64_t>(status.st_size, kLargestFile), '\0');
  bytes.resize(posix::readUpTo(file.get(), bytes.data(), bytes.size()));
  return bytes;
}

std::string frameIn(const std::string& file) {
  return file.substr(std::min(kHashSize, file.size()));
}

std::optional<wire::ProbeResult> resultIn(const std::string& file) {
  const std::string frame = frameIn(file);
  wire::FrameDecoder decoder(frame);
  wire::Record record;
  return decoder.next(record) ? wire::readProbeResult(record) : std::nullopt;
}

bool affectsDrivers(std::string_view assignment) {
  if (assignment.substr(0, assignment.find('=')).ends_with("_CACHE_DIR")) return false;
  return std::ranges::any_of(kDriverVariables, [assignment](std::string_view start) {
    return assignment.starts_with(start);
  });
}

}  // namespace

std::string cacheKey(const DeviceName& name, const DriverSetup& setup) {
  std::vector<std::string> parts;
  std::ranges::copy_if(setup.environment, std::back_inserter(parts), affectsDrivers);
  std::ranges::sort(parts);
  parts.insert(parts.end(), {name.device, name.platform, name.driverVersion});
  std::string key = std::to_string(kProbeVersion);
  for (const std::string& part : parts) key += '\0' + part;
  return key;
}

// A file is a hash of the key and the frame, and then a frame with the one record.
std::optional<wire::ProbeResult> loadCached(const std::string& key) {
  struct stat status {};
  const std::string bytes = readCacheFile(fileFor(key), status);
  if (!bytes.starts_with(hashOf(key + frameIn(bytes)))) return std::nullopt;
  auto result = resultIn(bytes);
  // A board with no clock may go back in time.
  const bool recent = std::abs(std::time(nullptr) - status.st_mtime) < kUnfinishedSeconds;
  if (result && result->ending != wire::ProbeEnding::Finished && !recent) return std::nullopt;
  return result;
}

std::string cachedProfilingBehaviour() {
  std::map<std::string, std::pair<std::time_t, bool>> latest;
  std::error_code error;
  for (fs::directory_iterator each(posix::cacheDirectory(), error), end; each != end;
       each.increment(error)) {
    struct stat status {};
    if (!each->path().filename().native().starts_with("probe-")) continue;
    const auto result = resultIn(readCacheFile(each->path(), status));
    if (!result || result->behaviour.profilingSerialises == wire::Observed::Unknown) continue;
    auto& known = latest[wire::deviceTag(result->device + '\0' + result->platform + '\0' +
                                         result->driverVersion)];
    known = std::max(
        known, {status.st_mtime, result->behaviour.profilingSerialises == wire::Observed::Yes});
  }
  std::string text;
  for (const auto& [tag, known] : latest) text += (known.second ? "+" : "-") + tag;
  return text;
}

void storeCached(const std::string& key, const wire::ProbeResult& result) {
  const fs::path destination = fileFor(key);
  if (destination.empty()) return;
  wire::FrameEncoder encoder;
  encoder.add(wire::ProbeRecord(result).at(0));
  const std::string frame = encoder.take();

  std::error_code ignored;
  fs::create_directories(destination.parent_path(), ignored);
  fs::permissions(posix::cacheDirectory(), fs::perms::owner_all, ignored);
  std::string temporary = destination.string() + ".XXXXXX";
  const posix::Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return;
  if (!posix::writeAll(file.get(), hashOf(key + frame) + frame) ||
      std::rename(temporary.c_str(), destination.c_str()) != 0)
    unlink(temporary.c_str());
}

}  // namespace bufscope::probe
