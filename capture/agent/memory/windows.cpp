#include "capture/agent/memory/windows.h"

#include <algorithm>

#include "capture/agent/memory/checker.h"
#include "capture/wire/clock.h"

namespace bufscope::agent {
namespace {

using wire::FactKind;

/// Programs keep the first pointer that they got for each part, or a recent one.
constexpr std::ptrdiff_t kFirstRetired = 16;
constexpr std::ptrdiff_t kLatestRetired = 3;
/// Windows past this many on one storage are leaks, and are not looked at.
constexpr std::size_t kMostWindows = 1024;

void dropRetired(Storage& storage, std::size_t index) {
  unlistHostMemory(storage, storage.retired[index]->bounds());
  storage.retired.erase(storage.retired.begin() + static_cast<std::ptrdiff_t>(index));
}

}  // namespace

void openWindow(Storage& storage, const WindowPtr& window) {
  const Range bounds = window->bounds();
  for (const StoragePtr& other : storagesAt(bounds))
    if (other.get() != &storage) forgetRetiredAt(*other, bounds);
  if (storage.windows.size() >= kMostWindows) {
    storage.stopWatching(wire::Limit::OpenMaps);
    // Its unmap must still find the driver's own pointer.
    if (!storage.shadowed) return;
  }
  storage.windows.push_back(window);
  listHostMemory(storage, bounds);
}

WindowPtr claimWindow(Storage& storage, cl_mem handle, std::uintptr_t pointer) {
  WindowPtr claimed;
  // Of several at one address the tracker closes one for writing first.
  for (const WindowPtr& window : storage.windows)
    if (window->handle == handle && window->host.begin == pointer && !window->closing &&
        (!claimed || (window->forWriting() && !claimed->forWriting())))
      claimed = window;
  if (claimed) claimed->closing = true;
  return claimed;
}

void retireWindow(Storage& storage, const WindowPtr& window) {
  if (std::erase(storage.windows, window) == 0) return;  // Its SVM has been freed meanwhile.
  if (storage.array || (!storage.isWatched() && !window->pages))
    return unlistHostMemory(storage, window->bounds());

  auto& retired = storage.retired;
  window->isFirst = std::ranges::count(retired, true, &Window::isFirst) < kFirstRetired;
  for (std::size_t index = retired.size(); index-- > 0;) {
    if (retired[index]->bounds() == window->bounds())
      dropRetired(storage, index);
    else if (retired[index]->offsets == window->offsets)
      window->isFirst = false;
  }
  retired.push_back(window);
  if (std::ranges::count(retired, false, &Window::isFirst) <= kLatestRetired) return;
  dropRetired(storage, std::ranges::find(retired, false, &Window::isFirst) - retired.begin());
  checkers().tell<&Checker::onBlindSpot>(wire::Limit::OldMapPointers);
}

void forgetRetiredAt(Storage& storage, Range range) {
  std::erase_if(storage.retired, [&](const WindowPtr& window) {
    const bool goes = window->bounds().meets(range);
    if (goes) unlistHostMemory(storage, window->bounds());
    return goes;
  });
}

wire::Fact factAt(const Storage& storage, const Window& window, FactKind kind, Range addresses) {
  const Range inside = addresses.shared(window.bounds());
  return {.kind = kind,
          .memory = toWord(storage.handle),
          .command = window.map,
          .offset = window.offsets.begin + (inside.begin - window.bounds().begin),
          .size = inside.size(),
          .bytes = inside.size(),
          .until = wire::now()};
}

wire::Fact factAt(const Storage& storage, const Window& window, FactKind kind, const Touch& touch,
                  std::uint64_t flags) {
  wire::Fact fact = factAt(storage, window, kind, touch.range);
  fact.flags =
      flags | (touch.stores ? wire::kStores : 0) | (touch.bySystemCall ? wire::kBySystemCall : 0);
  fact.since = fact.until;
  fact.stack = touch.stack;
  return fact;
}

}  // namespace bufscope::agent
