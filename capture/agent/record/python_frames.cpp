#include "capture/agent/record/python_frames.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "capture/agent/base/readable.h"

namespace bufscope::agent {
namespace {

using Trust = Interpreter::Trust;

constexpr std::intptr_t kInstructionSize = 2;

void appendUtf8(std::string& text, std::uint32_t character) {
  const bool isEscapedByte = character >= 0xdc80 && character <= 0xdcff;
  if (character < 0x80 || isEscapedByte) return text.push_back(static_cast<char>(character));
  int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xff80 >> following | character >> 6 * following));
  while (following-- > 0)
    text.push_back(static_cast<char>(0x80 | (character >> 6 * following & 63)));
}

}  // namespace

std::string PythonString::encoded() const {
  constexpr std::size_t kLongest = 4096;
  std::string text;
  for (std::size_t at = 0; at < bytes.size() && text.size() < kLongest; at += width) {
    std::uint32_t character = 0;
    std::memcpy(&character, bytes.data() + at, width);
    appendUtf8(text, character != 0 ? character : '?');
  }
  return text;
}

PythonFrames::PythonFrames(Interpreter& interpreter, bool interrupted)
    : interpreter_(interpreter),
      layout_(interpreter.layout),
      interrupted_(interrupted),
      careful_(interrupted || interpreter.trust != Trust::Proven) {
  if (interpreter.trust == Trust::Refuted)
    refuse(interpreter);
  else
    next_ = innermost();
}

inline bool PythonFrames::canRead(const char* address, std::size_t size) {
  if (!careful_) [[likely]]
    return true;
  misfit_ = misfit_ || !isReadable(address, size);
  return !misfit_;
}

template <typename T>
inline T PythonFrames::read(const char* object, std::size_t offset) {
  T value{};
  if (object != nullptr && canRead(object + offset, sizeof value))
    std::memcpy(&value, object + offset, sizeof value);
  return value;
}

inline const char* PythonFrames::follow(const char* object, std::size_t offset) {
  return read<const char*>(object, offset);
}

void PythonFrames::require(const char* object, std::string_view type) {
  const char* name = follow(follow(object, layout_.object.type), layout_.object.typeName);
  misfit_ = misfit_ || name == nullptr || readableString(name, type.size() + 1) != type;
}

inline std::string_view PythonFrames::view(const char* start, std::intptr_t size) {
  constexpr std::intptr_t kLargest = 64 << 20;
  misfit_ = misfit_ || size < 0 || size > kLargest;
  if (misfit_ || size == 0 || !canRead(start, size)) return {};
  return {start, static_cast<std::size_t>(size)};
}

inline PythonString PythonFrames::stringAt(const char* object) {
  const auto& string = layout_.string;
  const std::uint32_t state = read<std::uint32_t>(object, string.state) >> string.kindShift;
  const unsigned width = state & 7;
  misfit_ = misfit_ || (width != 1 && width != 2 && width != 4);
  if (misfit_) return {};
  const bool isCompact = (state & 8) != 0;
  const bool isAscii = (state & 16) != 0;
  const char* characters = !isCompact ? follow(object, string.compact)
                                      : object + (isAscii ? string.ascii : string.compact);
  const auto size = read<std::uintptr_t>(object, string.length) * width;
  return {view(characters, static_cast<std::intptr_t>(size)), width};
}

/// The thread that ends the interpreter frees the states of all others, but not their frames.
const char* PythonFrames::innermost() {
  const char* thread = interpreter_.ownThread();
  const auto isAlive = [&] {
    return interpreter_.isFinalizing() == 0 || interpreter_.runningThread() == thread;
  };
  if (thread == nullptr || !isAlive()) return nullptr;
  const char* found = follow(thread, layout_.thread.frame);
  std::atomic_thread_fence(std::memory_order_acquire);
  if (!isAlive()) return nullptr;
  return layout_.thread.thenFrame ? follow(found, *layout_.thread.thenFrame) : found;
}

/// Negative if the frame has not started, as tracebacks see it.
inline std::intptr_t PythonFrames::offsetIn(const char* frame, const char* code) {
  if (layout_.hasFrameObjects()) {
    const std::intptr_t last = read<int>(frame, layout_.frame.instruction);
    return layout_.lineTableFormat == LineTableFormat::Ranges ? last * kInstructionSize : last;
  }
  const auto start = read<std::size_t>(follow(code, layout_.object.type), layout_.object.typeSize);
  const auto size = read<std::uintptr_t>(code, layout_.object.size) * kInstructionSize;
  const auto instruction = read<std::uintptr_t>(frame, layout_.frame.instruction);
  std::uintptr_t offset = instruction - reinterpret_cast<std::uintptr_t>(code) - start;
  if (offset >= size && layout_.frame.copyIndex) {
    const std::size_t entry = sizeof(void*) * (1 + read<unsigned>(frame, *layout_.frame.copyIndex));
    // Another thread may replace the list by a longer one meanwhile.
    for (const char* list = nullptr; list != follow(code, start - layout_.code.copies);) {
      list = follow(code, start - layout_.code.copies);
      std::atomic_thread_fence(std::memory_order_acquire);
      offset = instruction - read<std::uintptr_t>(list, entry);
      std::atomic_thread_fence(std::memory_order_acquire);
    }
  }
  const auto first = read<unsigned>(code, start - layout_.code.firstTraceable);
  constexpr char kOwnedByGenerator = 1;
  const bool hasStarted = offset / kInstructionSize >= first ||
                          read<char>(frame, layout_.frame.owner) == kOwnedByGenerator;
  return offset < size && hasStarted ? static_cast<std::intptr_t>(offset) : -1;
}

/// False for a frame that is the interpreter's own.
inline bool PythonFrames::describe(const char* address, PythonFrame& frame) {
  constexpr unsigned char kLastOwnerOfCode = 2;
  if (!layout_.hasFrameObjects() &&
      read<unsigned char>(address, layout_.frame.owner) > kLastOwnerOfCode)
    return false;
  // From 3.14 on, the lowest bits say how the reference is counted.
  const auto* code = reinterpret_cast<const char*>(
      read<std::uintptr_t>(address, layout_.frame.code) & ~std::uintptr_t{3});
  if (careful_) require(code, "code");
  if (code == nullptr || misfit_) return false;
  const std::intptr_t offset = offsetIn(address, code);
  if (offset < 0) return false;
  const char* table = follow(code, layout_.code.lineTable);
  if (careful_) require(table, "bytes");
  if (misfit_) return false;
  frame = {stringAt(follow(code, layout_.code.file)), stringAt(follow(code, layout_.code.name)),
           view(table + layout_.object.bytes, read<std::intptr_t>(table, layout_.object.size)),
           read<int>(code, layout_.code.firstLine), static_cast<std::size_t>(offset)};
  return !misfit_;
}

bool PythonFrames::next(PythonFrame& frame) {
  while (next_ != nullptr && !misfit_ && given_ < kMaxPythonFrames &&
         ++passed_ <= 4 * kMaxPythonFrames) {
    const char* current = std::exchange(next_, follow(next_, layout_.frame.previous));
    if (!describe(current, frame)) continue;
    ++given_;
    return true;
  }
  if (careful_ && !interrupted_ && misfit_) refuse(interpreter_);
  if (careful_ && !interrupted_ && !misfit_ && given_ > 0) interpreter_.trust = Trust::Proven;
  return false;
}

[[gnu::flatten]] std::uint64_t hashPythonFrames(Interpreter& interpreter, std::uint64_t seed) {
  const auto mix = [&seed](std::uint64_t value) {
    seed = (seed ^ value) * 0x9e3779b97f4a7c15;
    seed ^= seed >> 29;
  };
  PythonFrames frames(interpreter);
  for (PythonFrame frame; frames.next(frame);) {
    for (const std::string_view part : {frame.file.bytes, frame.function.bytes, frame.lineTable})
      mix(XXH3_64bits(part.data(), part.size()));
    mix(static_cast<std::uint64_t>(frame.firstLine) << 32 | frame.offset);
  }
  return seed;
}

}  // namespace bufscope::agent
