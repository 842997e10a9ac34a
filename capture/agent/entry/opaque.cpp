#include "capture/agent/entry/opaque.h"

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "capture/agent/base/locks.h"
#include "capture/agent/base/readable.h"
#include "capture/agent/base/signature.h"
#include "capture/agent/base/thread_state.h"
#include "capture/agent/entry/intercept.h"
#include "capture/agent/pipeline/followed_opaque.h"
#include "capture/agent/record/channel.h"
#include "capture/agent/record/record_builder.h"
#include "capture/agent/record/stacks.h"

namespace bufscope::agent {
namespace {

using Word = std::uintptr_t;
/// Enough for the parameters of any OpenCL function, with 64-bit ones on a 32-bit machine.
constexpr std::size_t kWords = 20;
/// The first few are enough to show which objects it was given.
constexpr std::size_t kRecordedWords = 6;
constexpr std::size_t kMaxFunctions = 128;

template <std::size_t>
using WordAt = Word;

struct Slot {
  void* real = nullptr;
  const char* name = nullptr;
};
constinit std::array<Slot, kMaxFunctions> slots{};

/// The entries of each list that the words seem to hold: a small count, and then a pointer.
std::vector<Word> listedIn(const std::array<Word, kWords>& words) {
  constexpr std::size_t kMostParameters = 14;
  constexpr std::uint32_t kLongestList = 256;
  std::vector<Word> entries;
  for (std::size_t i = 0; i + 1 < kMostParameters; ++i) {
    const auto count = static_cast<std::uint32_t>(words[i]);
    const auto* list = reinterpret_cast<const Word*>(words[i + 1]);
    if (count > 0 && count <= kLongestList && words[i + 1] % sizeof(Word) == 0 &&
        isReadable(list, count * sizeof(Word)))
      for (const volatile Word& entry : std::span(list, count)) entries.push_back(Word{entry});
  }
  return entries;
}

template <typename = std::make_index_sequence<kWords>>
struct Forwarder;

// Passing on more words than the function takes is harmless: they are the caller's own stack.
template <std::size_t... I>
struct Forwarder<std::index_sequence<I...>> {
  using Pointer = Word (*)(WordAt<I>...);

  static Word call(const Slot& slot, const std::array<Word, kWords>& words, Caller caller) {
    const auto real = reinterpret_cast<Pointer>(slot.real);
    ThreadState& thread = threadState();
    if (isNested(thread, nullptr, wire::Api::Opaque, caller)) return real(words[I]...);

    const ActiveCall active(thread, wire::Api::Opaque, caller);
    const wire::OpaqueName name(slot.name);
    std::vector<Word> given(words.begin(), words.begin() + kRecordedWords);
    RecordBuilder record;
    {
      const SyscallScope syscalls;
      prepareThread(thread);
      for (const Word word : given) record.add(wire::Field::Value, word);
      const std::vector<Word> listed = name.isSetter() ? std::vector<Word>() : listedIn(words);
      record.add(wire::Field::Count, listed.size());
      for (const Word word : listed) record.add(wire::Field::Wait, given.emplace_back(word));
      record.setText(slot.name);
      record.emit(wire::Kind::CallBegin, wire::Api::Opaque, captureStack(thread, caller).id);
    }
    FollowedOpaque followed(name, given);
    thread.forwarding = true;
    const Word result = real(words[I]...);
    thread.forwarding = false;
    followed.answered(result);
    record.emit(wire::Kind::CallEnd);
    return result;
  }

  template <std::size_t S>
  static Word wrapper(WordAt<I>... words) {
    return call(slots[S], {words...}, BUFSCOPE_CALLER());
  }

  template <std::size_t... S>
  static void* wrapperFor(std::size_t slot, std::index_sequence<S...> /*all*/) {
    static constexpr std::array<Pointer, kMaxFunctions> kWrappers{&wrapper<S>...};
    return reinterpret_cast<void*>(kWrappers[slot]);
  }
};

bool cannotMatter(std::string_view name) {
  for (const char* prefix : {"clGet", "clIcd", "clLog", "clInitLayer", "clDeinitLayer"})
    if (name.starts_with(prefix)) return true;
  return false;
}

}  // namespace

void* wrapOpaque(const char* name, void* real) {
  if (cannotMatter(name)) return real;
  {
    const TableLock lock;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].real == nullptr) slots[i] = {real, strdup(name)};
      if (slots[i].real == real)
        return Forwarder<>::wrapperFor(i, std::make_index_sequence<kMaxFunctions>());
    }
  }
  reportUnseenCalls("The program looked up more than 128 extension functions unknown to bufscope.");
  return real;
}

}  // namespace bufscope::agent
