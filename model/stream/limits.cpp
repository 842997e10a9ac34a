#include "model/stream/limits.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <utility>

#include "capture/wire/packing.h"
#include "capture/wire/stream_format.h"
#include "model/data/error.h"
#include "model/data/wording.h"

namespace bufscope {
namespace {

[[noreturn]] void refuseStream(const std::string& excess) {
  throw Error("the capture is past bufscope's limits: " + excess);
}

wire::FrameHeader headerOf(std::string_view frame) {
  wire::FrameHeader header;
  if (frame.size() >= sizeof header) std::memcpy(&header, frame.data(), sizeof header);
  return header;
}

/// Without mapped files, such as debug information.
std::uint64_t ownMemory() {
  std::uint64_t size = 0;
  std::uint64_t resident = 0;
  std::uint64_t shared = 0;
  std::ifstream("/proc/self/statm") >> size >> resident >> shared;
  return (resident - std::min(resident, shared)) * sysconf(_SC_PAGESIZE);
}

}  // namespace

StreamLimits::StreamLimits(std::uint64_t freeMemory)
    : memoryAtStart_(ownMemory()), freeMemory_(freeMemory) {}

void StreamLimits::admitFrame(std::string_view frame) {
  const std::uint64_t plainBytes = headerOf(frame).plainBytes;
  if (plainBytes > wire::kMaxFrameBytes) return;  // That is damage, and what came before is shown.
  packed_ += frame.size();
  plain_ += plainBytes;
  if (plain_ > kFreePlainBytes + output_ + std::min(chunks_, kFreeChunkBytes) +
                   kPlainPerPackedByte * packed_)
    refuseStream(
        fmt::format("it unpacks to more than {} times its size", countText(kPlainPerPackedByte)));
}

void StreamLimits::admit(const wire::Record& record) {
  constexpr std::size_t kValuesBetweenChecks = 1 << 15;
  if (record.kind == wire::Kind::Output && (output_ += record.text.size()) > kMaxOutputBytes)
    refuseStream(fmt::format("it has more than {} of output", bytesText(kMaxOutputBytes)));
  if (record.kind == wire::Kind::Chunk) chunks_ += record.text.size();
  if (record.kind == wire::Kind::ProcessStart) admitProcess(record);
  if (const std::uint64_t thread = std::uint64_t{record.process} << 32 | record.thread;
      std::exchange(lastThread_, thread) != thread && threads_.insert(thread).second &&
      threads_.size() > kMaxThreads)
    refuseStream("it has more than " + counted(kMaxThreads, "thread"));
  if ((sinceMemoryCheck_ += 1 + record.fields.size()) < kValuesBetweenChecks) return;
  sinceMemoryCheck_ = 0;
  checkMemory();
}

void StreamLimits::admitProcess(const wire::Record& record) {
  if (++processes_ > kMaxProcesses)
    refuseStream(fmt::format("it has more than {} processes", countText(kMaxProcesses)));
  const auto parent = forkDepths_.find(static_cast<std::uint32_t>(record.get(wire::Field::Parent)));
  const std::size_t depth = parent != forkDepths_.end() ? parent->second + 1 : 0;
  if (depth > kMaxForkDepth)
    refuseStream(
        fmt::format("its processes are forked more than {} deep", countText(kMaxForkDepth)));
  // A number that is used again must not hide how deep its first process lies.
  std::size_t& known = forkDepths_[record.process];
  known = std::max(known, depth);
}

// Measured, since nearly any record can leave something behind in the tracker or in a rule.
void StreamLimits::checkMemory() const {
  const std::uint64_t allowed = freeMemory_ + kMemoryPerPackedByte * packed_;
  if (ownMemory() > memoryAtStart_ + allowed)
    refuseStream(fmt::format("its first {} need more than {} of memory", bytesText(packed_),
                             bytesText(allowed)));
}

std::string_view damageOf(std::string_view frame) {
  const wire::FrameHeader header = headerOf(frame);
  if (std::max(header.packedBytes, header.plainBytes) > wire::kMaxFrameBytes)
    return "a frame claims more than 4 MiB";
  return wire::unpackFrame(frame) ? "a record is cut off or too long" : "a frame does not unpack";
}

}  // namespace bufscope
