#include "capture/probe/alias_experiment.h"

#include <cstdlib>
#include <list>
#include <memory>
#include <stdexcept>

namespace bufscope::probe {
namespace {

using wire::MapMemory;
using wire::Observed;
using wire::Sharing;

/// Seeds, by who writes the marks.
enum Seed : std::uint8_t {
  kFirstKernel = 0x11,
  kMappedHost = 0x47,
  kLaterKernel = 0x7d,
  kUnmappedHost = 0xb3,
  kOtherObject = 0xe9,
  kKernelUnderMap = 0x2c,
  kHostUnderMap = 0x62,
};

constexpr cl_map_flags kReadWrite = CL_MAP_READ | CL_MAP_WRITE;

bool overlaps(const Mapping& mapping, const void* block, std::size_t size) {
  const auto address = [](const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
  };
  return address(block) < address(mapping.end) && address(mapping.begin) < address(block) + size;
}

/// The blocks are left untouched, so they cost only addresses.
bool mallocHandsOut(const Mapping& stale) {
  const auto whole = static_cast<std::size_t>(stale.end - stale.begin);
  std::vector<std::unique_ptr<void, decltype(&std::free)>> blocks;
  for (const std::size_t size : {whole, whole / 2, whole / 16})
    for (int i = 0; i < 16; ++i)
      if (overlaps(stale, blocks.emplace_back(std::malloc(size), &std::free).get(), size))
        return true;
  return false;
}

class Trial {
 public:
  Trial(const Bench& bench, const MemoryConfig& config)
      : bench_(bench), config_(config), subject_(bench, config) {}

  Answer run() {
    if (!followsTheRules()) return {};
    Answer answer = behindStalePointer();
    if (answer.memory == MapMemory::Aliased)
      answer.sharing = Sharing::Aliased;
    else if (!ownsArray())
      lookUnderMap(answer);
    else if (staysBehind_)
      answer.sharing = Sharing::Copied;
    const bool kept = answer.memory == MapMemory::Aliased || answer.memory == MapMemory::Reserved;
    answer.pointerStays = kept || wholeMapsAgree() ? Observed::Yes : Observed::No;
    return answer;
  }

 private:
  bool ownsArray() const {
    return (config_.flags & CL_MEM_USE_HOST_PTR) != 0 || config_.isImport();
  }

  Answer behindStalePointer() {
    const bool ownArray = ownsArray();
    if (ownArray && stale_.begin != subject_.array()) return {};
    // Reading also brings the lines into the cache, where an incoherent device leaves them.
    if (!host_.read(stale_.places)) return {MapMemory::Transient};

    subject_.kernelWrites(kLaterKernel);
    const bool coherent = shows(kLaterKernel);
    if (!host_.read(stale_.places)) return {MapMemory::Transient};
    evict(stale_.places);
    const bool appeared = shows(kLaterKernel);
    staysBehind_ = !appeared;
    const Seed held = appeared ? kLaterKernel : kMappedHost;

    if (!ownArray &&
        (!shows(held) || mallocHandsOut(stale_) || otherMapsReuse(stale_) || !shows(held)))
      return {appeared ? MapMemory::Unknown : MapMemory::Transient};
    // A copy must stay as it is through a later launch: some drivers write back in their own time.
    if (subject_.kernelReads() != marksOf(kLaterKernel) || !shows(held)) return {};
    if (!pointerStays(!appeared && !ownArray)) return {};
    if (!appeared) return {MapMemory::Reserved};
    // Only now is the memory known to be the object's, and safe to write to.
    return hostWriteArrives() ? Answer{MapMemory::Aliased, !coherent} : Answer{};
  }

  /// A driver may map the very bytes, and take the pages away at the unmap. So a pointer that
  /// goes bad is no sign of a copy, and the kernels run once more, while it is still good.
  void lookUnderMap(Answer& answer) {
    const Mapping live = subject_.map(kReadWrite);
    try {
      subject_.kernelWrites(kKernelUnderMap);
      const auto before = host_.read(live.places);
      if (before) evict(live.places);
      if (before && host_.read(live.places) != marksOf(kKernelUnderMap)) {
        answer.sharing = Sharing::Copied;
      } else if (before && host_.write(live.places, marksOf(kHostUnderMap))) {
        evict(live.places);
        if (subject_.kernelReads() == marksOf(kHostUnderMap)) {
          answer.sharing = Sharing::Aliased;
          answer.neededEviction = before != marksOf(kKernelUnderMap);
        }
      }
    } catch (const std::runtime_error&) {
      // A driver may refuse to launch on what is mapped.
      if (staysBehind_) answer.sharing = Sharing::Copied;
    }
    subject_.unmap(live.begin);
  }

  /// With another object mapped in between, so that a block which is merely reused does not count.
  bool wholeMapsAgree() {
    Subject other(bench_, config_);
    const Mapping between = other.map(CL_MAP_READ);
    const Mapping again = subject_.map(CL_MAP_READ);
    subject_.unmap(again.begin);
    other.unmap(between.begin);
    return again.begin == stale_.begin;
  }

  bool shows(Seed seed) const { return host_.read(stale_.places) == marksOf(seed); }

  /// A legal round trip. It shows that the marks work, and gets past what a driver does only at
  /// an object's first use.
  bool followsTheRules() {
    subject_.kernelWrites(kFirstKernel);
    stale_ = subject_.map(kReadWrite);
    const bool worked = shows(kFirstKernel) && host_.write(stale_.places, marksOf(kMappedHost));
    subject_.unmap(stale_.begin);
    return worked && subject_.kernelReads() == marksOf(kMappedHost);
  }

  /// Several are mapped at once, to reach deeper into a pool of staging blocks.
  bool otherMapsReuse(const Mapping& stale) const {
    std::list<std::pair<Subject, Mapping>> others;
    bool reused = false;
    for (int i = 0; i < (config_.bytes < (1 << 20) ? 8 : 2); ++i) {
      auto& [other, mapping] = others.emplace_back(
          std::piecewise_construct, std::forward_as_tuple(bench_, config_), std::tuple());
      other.kernelWrites(kOtherObject);
      mapping = other.map(kReadWrite);
      reused |= overlaps(stale, mapping.begin, mapping.end - mapping.begin);
    }
    for (auto& [other, mapping] : others) other.unmap(mapping.begin);
    return reused;
  }

  /// NVIDIA gives each range that is mapped a block of its own, and keeps them all.
  bool keepsBlock(char* tail, std::size_t offset) {
    Mapping block;
    block.begin = tail;
    block.end = tail + (config_.bytes - offset);
    if (mallocHandsOut(block) || otherMapsReuse(block)) return false;
    char* again = subject_.mapTail(CL_MAP_READ, offset);
    subject_.unmap(again);
    return again == tail;
  }

  /// Whatever the map's flags and range, since the answer is taken for all of them.
  bool pointerStays(bool isStaging) {
    bool stays = true;
    if (!config_.isImage()) {
      const std::size_t offset = config_.bytes / 2;
      char* tail = subject_.mapTail(CL_MAP_READ, offset);
      subject_.unmap(tail);
      stays = tail == stale_.begin + offset || (isStaging && keepsBlock(tail, offset));
    }
    for (const cl_map_flags flags : {CL_MAP_READ, CL_MAP_WRITE}) {
      const Mapping again = subject_.map(flags);
      stays &= again.places == stale_.places;
      subject_.unmap(again.begin);
    }
    return stays;
  }

  bool hostWriteArrives() {
    // A driver that uploads at the first launch after an unmap must have done so already.
    subject_.kernelReads();
    if (!shows(kLaterKernel) || !host_.write(stale_.places, marksOf(kUnmappedHost))) return false;
    evict(stale_.places);
    return subject_.kernelReads() == marksOf(kUnmappedHost);
  }

  const Bench& bench_;
  const MemoryConfig& config_;
  HostMemory host_;
  Subject subject_;
  Mapping stale_;
  bool staysBehind_ = false;  ///< The stale pointer could be read, and missed a kernel's write.
};

}  // namespace

Answer runAliasExperiment(const Bench& bench, const MemoryConfig& config) {
  return Trial(bench, config).run();
}

}  // namespace bufscope::probe
