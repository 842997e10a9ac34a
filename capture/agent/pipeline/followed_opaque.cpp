#include "capture/agent/pipeline/followed_opaque.h"

#include <algorithm>

#include "capture/agent/memory/checker.h"
#include "capture/agent/memory/memory_lock.h"
#include "capture/agent/memory/shared_memory.h"
#include "capture/agent/memory/uses.h"
#include "capture/agent/pipeline/completion.h"

namespace bufscope::agent {
namespace {

/// By handle, or by a pointer into their host memory.
std::vector<StoragePtr> storagesAmong(const std::vector<std::uintptr_t>& words) {
  std::vector<StoragePtr> found;
  for (const std::uintptr_t word : words) {
    if (const View* view = findView(reinterpret_cast<cl_mem>(word))) found.push_back(view->storage);
    for (const StoragePtr& storage : storagesAt({word, word + 1})) found.push_back(storage);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace

FollowedOpaque::FollowedOpaque(wire::OpaqueName name, const std::vector<std::uintptr_t>& words)
    : name_(name) {
  if (!followsMemory()) return;
  const SyscallScope syscalls;
  checkers().tell<&Checker::beforeCall>(nullptr);
  const auto queue = reinterpret_cast<cl_command_queue>(words.front());
  const QueueTraits traits = name.isSetter() ? QueueTraits() : traitsOf(queue);
  const MemoryLock lock;
  command_ = std::make_shared<Command>(Command{.id = nextId(), .api = wire::Api::Opaque});
  for (const StoragePtr& storage : storagesAmong(words)) {
    if (name.takesOver()) {
      stopFollowing(*storage, wire::Limit::TakenByExtension);
      continue;
    }
    beginUse(*command_, command_->uses.emplace_back(Use{.storage = storage,
                                                        .handle = storage->handle,
                                                        .rows = Rows::of(storage->whole),
                                                        .role = Use::Role::Writes}));
    checkers().tell<&Checker::onStorageChanged>(*storage);
  }
  if (traits.context != nullptr) {
    command_->order = {.queue = queue, .outOfOrder = traits.outOfOrder};
    findPredecessors(*command_, {}, false);
  }
  if (traits.context == nullptr && !name.waitsForAll()) return;
  // It may wait, or use any host memory.
  beginReachingAll(*command_);
  checkers().tell<&Checker::onUnseenWait>();
}

void FollowedOpaque::answered(std::uintptr_t result) {
  if (!command_) return;
  const SyscallScope syscalls;
  const MemoryLock lock;
  // Unified SVM, and the like. Only its start is known, whatever the parameters are.
  if (name_.allocates()) {
    addSharedMemory({result, result + 1});
    shareAllWithKernels();
  }
  Commands ended{std::exchange(command_, nullptr)};
  if (ended.front()->order.queue != nullptr)
    abandon(putInFlight(ended.front(), nullptr));
  else
    completeCommands(ended, true);
}

}  // namespace bufscope::agent
