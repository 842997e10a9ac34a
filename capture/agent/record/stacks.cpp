// Unwinding takes a microsecond or more, so each stack is unwound once. That shows where on the
// stack its return addresses lie. A later call from the same place, at the same depth, has the same
// stack if those words are unchanged, which takes a few loads to see. Under Python the native
// frames are the same for every line of a script, so the interpreter's frames are compared too.
#include "capture/agent/record/stacks.h"

#include <unwind.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "capture/agent/base/libraries.h"
#include "capture/agent/base/locks.h"
#include "capture/agent/record/modules.h"
#include "capture/agent/record/record_builder.h"
#include "capture/agent/record/script_lines.h"

namespace bufscope::agent {

struct KnownStack {
  Caller caller{};
  std::uint32_t generation = 0;
  CapturedStack captured;
  std::vector<StackWord> words;
  std::vector<std::uintptr_t> frameEnds;  ///< For each word, that of the frame that holds it.
  Interpreter* interpreter = nullptr;
  std::uint64_t nativeHash = 0;  ///< Only with an interpreter.
};

struct StackCache {
  static constexpr std::size_t kSets = 64;
  static constexpr std::size_t kWays = 4;

  std::array<std::array<KnownStack, kWays>, kSets> sets;
  unsigned evictions = 0;

  static constexpr std::size_t kMaxScripted = 4096;
  /// Ids by the hash of native and Python frames.
  std::unordered_map<std::uint64_t, std::uint32_t> scripted;
};

namespace {

constexpr std::size_t kMaxInterned = 1 << 16;
constexpr std::uint64_t kMixer = 0x9e3779b97f4a7c15;

struct Unwound {
  Caller caller;
  std::size_t depth = 0;
  std::array<std::uintptr_t, kMaxFrames> addresses{};
  /// The stack pointer of each frame when it made its call.
  std::array<std::uintptr_t, kMaxFrames> pointers{};
};

/// As it was when the frame made its call.
std::uintptr_t stackPointerOf(_Unwind_Context* context) {
#if defined(__arm__)
  // Its unwinder sets the CFA only for exceptions.
  constexpr int kStackRegister = 13;
  return _Unwind_GetGR(context, kStackRegister);
#else
  return _Unwind_GetCFA(context);
#endif
}

_Unwind_Reason_Code addFrame(_Unwind_Context* context, void* out) {
  Unwound& stack = *static_cast<Unwound*>(out);
  const std::uintptr_t address = _Unwind_GetIP(context);
  if (address == 0) return _URC_END_OF_STACK;
  if (stack.depth == 0 && isInAgent(reinterpret_cast<const void*>(address))) return _URC_NO_REASON;
  stack.addresses[stack.depth] = address;
  stack.pointers[stack.depth] = stackPointerOf(context);
  return ++stack.depth == kMaxFrames ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void addFrameOf(Caller caller, Unwound& stack) {
  stack.addresses[0] = caller.returnAddress;
  stack.pointers[0] = caller.stackPointer;
  stack.depth = 1;
}

/// Adds the words between two stack pointers that hold `address`. False if there is none.
bool findReturnAddress(std::uintptr_t inner, std::uintptr_t outer, std::uintptr_t address,
                       std::vector<StackWord>& words) {
  const auto* end = reinterpret_cast<const std::uintptr_t*>(outer);
#if defined(__x86_64__) || defined(__i386__)
  const std::uintptr_t* first = inner < outer ? end - 1 : end;
  constexpr std::uintptr_t kAddressBits = UINTPTR_MAX;
#else
  // The link register is saved wherever the function likes, perhaps signed or with a Thumb bit.
  constexpr std::uintptr_t kMaxSearch = 8 << 20;
  if (outer - inner > kMaxSearch) return false;
  const auto* first = reinterpret_cast<const std::uintptr_t*>(inner);
  constexpr auto kAddressBits = static_cast<std::uintptr_t>(0x7ffffffffe);
#endif
  const std::size_t before = words.size();
  for (const std::uintptr_t* word = first; word < end; ++word)
    if (((*word ^ address) & kAddressBits) == 0) words.push_back({word, *word});
  return words.size() > before;
}

bool findWords(const ThreadState& thread, const Unwound& stack, KnownStack& known) {
  std::vector<StackWord>& words = known.words;
  words.clear();
  known.frameEnds.clear();
  // Only the thread's own stack is sure to be there still at the next call.
  if (stack.depth == 0 || !thread.stackHolds(stack.caller.stackPointer)) return false;
  if (stack.pointers[0] != stack.caller.stackPointer) return false;
  for (std::size_t i = 1; i < stack.depth; ++i) {
    if (!thread.stackHolds(stack.pointers[i] - 1) ||
        !findReturnAddress(stack.pointers[i - 1], stack.pointers[i], stack.addresses[i], words))
      return false;
    known.frameEnds.resize(words.size(), stack.pointers[i]);
  }
  return true;
}

template <typename Word>
std::uint64_t hashOfWords(std::span<const Word> words, std::uint64_t hash) {
  for (const Word word : words) {
    hash = (hash ^ word) * kMixer;
    hash ^= hash >> 29;
  }
  return hash;
}

Interpreter* interpreterBehind(std::span<const std::uintptr_t> addresses) {
#if defined(__arm__)
  return interpreterOn(addresses, true);  // Unwinding ends at the first function in C.
#else
  return interpreterOn(addresses, addresses.size() == kMaxFrames);
#endif
}

std::uint32_t intern(std::span<const std::uintptr_t> addresses, const ScriptLines& script,
                     std::uint32_t generation) {
  struct Interned : std::unordered_map<std::uint64_t, std::uint32_t> {
    std::uint32_t lastId = 0;
  };
  const std::uint64_t hash = hashOfWords(script.ids(), hashOfWords(addresses, generation));
  const std::lock_guard lock(stackMutex);
  Interned& interned = immortal<Interned>();
  if (interned.size() == kMaxInterned) interned.clear();
  std::uint32_t& id = interned[hash];
  if (id != 0) return id;

  id = ++interned.lastId;
  RecordBuilder record;
  record.add(wire::Field::Id, id);
  for (const std::uintptr_t address : addresses) {
    if (isInAgent(reinterpret_cast<const void*>(address))) continue;
    const ModuleAddress place = locate(address);
    record.add(wire::Field::Module, place.module);
    record.add(wire::Field::Address, place.offset);
  }
  for (const std::uint32_t line : script.ids()) record.add(wire::Field::Index, line);
  record.emit(wire::Kind::Stack);
  return id;
}

void makeCache(ThreadState& thread) {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void*) { delete std::exchange(threadState().stacks, nullptr); });
    return made;
  }();
  thread.stacks = new StackCache;
  pthread_setspecific(key, thread.stacks);
}

auto& setFor(StackCache& cache, Caller caller) {
  const std::uint64_t hash =
      (caller.returnAddress + caller.stackPointer * std::uint64_t{31}) * kMixer;
  return cache.sets[(hash >> 40) % StackCache::kSets];
}

[[gnu::noinline]] CapturedStack unwind(ThreadState& thread, Caller caller,
                                       std::uint32_t generation) {
  const SyscallScope syscalls;
  Unwound stack{caller};
  _Unwind_Backtrace(addFrame, &stack);
  // On 32-bit ARM, C has no unwind tables by default, and the unwinder stops short of such a frame.
  if (stack.depth == 0) addFrameOf(caller, stack);
  if (const std::uintptr_t last = stack.pointers[stack.depth - 1];
      stack.depth > 1 && thread.stackHolds(last))
    thread.outermostFrame = std::max(thread.outermostFrame, last);
  const std::span<const std::uintptr_t> addresses(stack.addresses.data(), stack.depth);

  // A callback that ends in an OpenCL call leaves no frame of its own above the driver's.
  CapturedStack captured{.insideDriver = thread.callbackDepth == 0 && isDriversOwnCall(addresses)};
  Interpreter* interpreter = captured.insideDriver ? nullptr : interpreterBehind(addresses);
  if (!captured.insideDriver) captured.id = intern(addresses, {interpreter, false}, generation);

  if (thread.stacks == nullptr) makeCache(thread);
  auto& set = setFor(*thread.stacks, caller);
  const std::uint64_t nativeHash = interpreter != nullptr ? hashOfWords(addresses, generation) : 0;
  auto slot = std::ranges::find_if(set, [=](const auto& way) {
    return way.generation != generation || (nativeHash != 0 && way.nativeHash == nativeHash);
  });
  if (slot == set.end()) slot = set.begin() + thread.stacks->evictions++ % StackCache::kWays;
  slot->generation = findWords(thread, stack, *slot) ? generation : 0;
  slot->caller = caller;
  slot->captured = captured;
  slot->interpreter = interpreter;
  slot->nativeHash = nativeHash;
  return captured;
}

[[gnu::noinline]] CapturedStack captureScripted(ThreadState& thread, KnownStack& known) {
  auto& scripted = thread.stacks->scripted;
  const std::uint64_t hash = hashPythonFrames(*known.interpreter, known.nativeHash);
  if (const auto found = scripted.find(hash); found != scripted.end())
    return known.captured = {found->second};
  const CapturedStack captured = unwind(thread, known.caller, known.generation);
  const SyscallScope syscalls;
  if (scripted.size() == StackCache::kMaxScripted) scripted.clear();
  if (!captured.insideDriver) scripted[hash] = captured.id;
  return captured;
}

struct KnownFrame {
  std::uintptr_t end = 0;
  std::vector<StackWord> words;
};

KnownFrame frameAround(const ThreadState& thread, std::uint32_t stack, std::uintptr_t local) {
  if (thread.stacks == nullptr) return {};
  for (std::size_t slot = 0; slot < StackCache::kSets * StackCache::kWays; ++slot) {
    const KnownStack& known =
        thread.stacks->sets[slot / StackCache::kWays][slot % StackCache::kWays];
    if (known.captured.id != stack || known.caller.stackPointer != thread.activeFrame ||
        known.generation == 0)
      continue;
    const auto end = std::ranges::upper_bound(known.frameEnds, local);
    KnownFrame frame{end != known.frameEnds.end() ? *end : 0};
    for (auto each = end; each != known.frameEnds.end() && *each == *end; ++each)
      frame.words.push_back(known.words[each - known.frameEnds.begin()]);
    if (std::ranges::all_of(frame.words, [](auto word) { return *word.address == word.value; }))
      return frame;
  }
  return {};
}

}  // namespace

CapturedStack captureStack(ThreadState& thread, Caller caller) {
  const std::uint32_t generation = moduleGeneration();
  if (thread.stacks == nullptr) return unwind(thread, caller, generation);
  for (KnownStack& known : setFor(*thread.stacks, caller)) {
    if (known.caller.returnAddress != caller.returnAddress ||
        known.caller.stackPointer != caller.stackPointer || known.generation != generation)
      continue;
    if (std::ranges::all_of(known.words, [](auto word) { return *word.address == word.value; }))
      return known.interpreter == nullptr ? known.captured : captureScripted(thread, known);
  }
  return unwind(thread, caller, generation);
}

std::uint32_t captureStackFrom(std::uintptr_t address, bool interrupted) {
#if defined(__arm__)
  address &= ~std::uintptr_t{1};  // The unwinder gives no Thumb bit.
#endif
  struct Search {
    std::uintptr_t first;
    std::size_t depth = 0;
    std::array<std::uintptr_t, kMaxFrames> addresses{};
  } search{address};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* out) {
        Search& state = *static_cast<Search*>(out);
        const std::uintptr_t at = _Unwind_GetIP(context);
        if (at == 0) return _URC_END_OF_STACK;
        if (state.depth > 0 || at == state.first) state.addresses[state.depth++] = at;
        return state.depth == kMaxFrames ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &search);
  // The desktop looks up the byte before each address, once it has cleared any Thumb bit.
#if defined(__arm__)
  constexpr std::uintptr_t kPastStart = 2;
#else
  constexpr std::uintptr_t kPastStart = 1;
#endif
  search.addresses[0] = interrupted ? address + kPastStart : address;
  const std::span addresses(search.addresses.data(), std::max<std::size_t>(search.depth, 1));
  return intern(addresses, {interpreterBehind(addresses), true}, moduleGeneration());
}

std::vector<StackWord> returnAddressesAround(const ThreadState& thread, std::uint32_t stack,
                                             std::uintptr_t local) {
  return frameAround(thread, stack, local).words;
}

std::uintptr_t frameEndAround(const ThreadState& thread, std::uint32_t stack,
                              std::uintptr_t local) {
  return frameAround(thread, stack, local).end;
}

bool isOnFiber(const ThreadState& thread) {
  std::uintptr_t outermost = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* out) {
        if (_Unwind_GetIP(context) == 0) return _URC_END_OF_STACK;
        *static_cast<std::uintptr_t*>(out) = stackPointerOf(context);
        return _URC_NO_REASON;
      },
      &outermost);
  return outermost < thread.outermostFrame;
}

Nesting findNesting(const ThreadState& thread) {
  struct Search {
    const ThreadState& thread;
    bool calleeIsAgent = true;
    Nesting found = Nesting::Inside;
  } search{thread};
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* out) {
        Search& state = *static_cast<Search*>(out);
        int interrupted = 0;
        const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
        const std::uintptr_t pointer = stackPointerOf(context);
        const std::uintptr_t active = state.thread.activeFrame;
        if (interrupted != 0) {
          state.found = Nesting::InSignalHandler;
          return _URC_END_OF_STACK;
        }
        // Addresses on two different stacks say nothing about which frame is the outer one.
        const bool passed =
            pointer > active && state.thread.stackHolds(pointer) && state.thread.stackHolds(active);
        if (pointer == active || passed) {
          if (!state.calleeIsAgent) state.found = Nesting::Left;
          return _URC_END_OF_STACK;
        }
        state.calleeIsAgent = isInAgent(reinterpret_cast<const void*>(address));
        return _URC_NO_REASON;
      },
      &search);
  return search.found;
}

}  // namespace bufscope::agent
