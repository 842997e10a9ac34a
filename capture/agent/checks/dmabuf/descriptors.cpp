#include "capture/agent/checks/dmabuf/descriptors.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <string_view>

namespace bufscope::agent {
namespace {

using Kind = Descriptor::Kind;

constexpr unsigned kVideoMajor = 81;
/// Before Linux 5.3 all dma-bufs shared one anonymous inode, and so are not recognised.
constexpr long kDmaBufMagic = 0x444D4142;

/// Devices whose numbers are given out at boot, and so are known by name.
struct Node {
  std::string_view prefix;
  Kind kind;
  std::atomic<std::uint32_t> lastSeen = 0;
};
constinit std::array<Node, 5> nodes{{{"/dev/mali", Kind::Mali},
                                     {"/dev/kgsl", Kind::Kgsl},
                                     {"/dev/galcore", Kind::Vivante},
                                     {"/dev/dma_heap/", Kind::DmaHeap},
                                     {"/dev/udmabuf", Kind::Udmabuf}}};

Kind kindOfDevice(int fd, dev_t device) {
  if (major(device) == kVideoMajor) return Kind::Video;
  for (const Node& node : nodes)
    if (device != 0 && node.lastSeen == device) return node.kind;

  constexpr std::string_view kLinks = "/proc/self/fd/";
  std::array<char, 32> link{};
  std::to_chars(link.data() + kLinks.copy(link.data(), kLinks.size()), &link.back(), fd);
  std::array<char, 128> target{};
  if (readlink(link.data(), target.data(), target.size() - 1) < 0) return Kind::Other;
  const std::string_view path = target.data();
  for (Node& node : nodes) {
    if (!path.starts_with(node.prefix)) continue;
    // Such as Rockchip's system-uncached-dma32, or NXP's linux,cma-uncached.
    if (node.kind == Kind::DmaHeap && path.find("uncached") != std::string_view::npos)
      return Kind::UncachedHeap;
    node.lastSeen = static_cast<std::uint32_t>(device);
    return node.kind;
  }
  return Kind::Other;
}

}  // namespace

Descriptor identify(int fd) {
  struct stat file {};
  if (fstat(fd, &file) != 0) return {};
  if (S_ISCHR(file.st_mode)) return {kindOfDevice(fd, file.st_rdev), file.st_rdev};
  // Only a file system with no disk under it is worth the question.
  struct statfs system {};
  if (major(file.st_dev) != 0 || fstatfs(fd, &system) != 0 || system.f_type != kDmaBufMagic)
    return {};
  return {Kind::DmaBuf, file.st_ino, static_cast<std::uint64_t>(file.st_size)};
}

std::uint64_t dmaBufOf(int fd) {
  const Descriptor descriptor = identify(fd);
  return descriptor.kind == Kind::DmaBuf ? descriptor.identity : 0;
}

}  // namespace bufscope::agent
