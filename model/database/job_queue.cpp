#include "model/database/job_queue.h"

#include <utility>

namespace bufscope {

void JobQueue::Block::performAll(bool runs) {
  while (done < used) {
    std::byte* at = bytes.data() + done;
    (*std::launder(reinterpret_cast<Perform*>(at)))(at + sizeof(Perform), done, runs);
  }
  done = used = weight = 0;
}

std::exception_ptr JobQueue::run(Block& block) {
  std::exception_ptr failure;
  isInJob = true;
  try {
    block.performAll(true);
  } catch (...) {
    failure = std::current_exception();
    block.performAll(false);
  }
  isInJob = false;
  return failure;
}

std::unique_ptr<JobQueue::Block> JobQueue::emptyBlock() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) return std::make_unique<Block>();
  std::unique_ptr<Block> block = std::move(spare_.back());
  spare_.pop_back();
  return block;
}

void JobQueue::handOver() {
  // Only now, so that it has the priority of the thread that does the rest of the work.
  if (!worker_.joinable()) worker_ = std::thread([this] { work(); });
  hasHandedOver_ = true;
  std::unique_lock lock(mutex_);
  full_.push_back(std::move(filling_));
  // Waking a thread costs as much as a thousand jobs.
  constexpr std::size_t kWorthWaking = 4;
  if (full_.size() >= kWorthWaking) changed_.notify_all();
  changed_.wait(lock, [this] { return full_.size() < kMostBlocks; });
  if (failure_) std::rethrow_exception(failure_);
}

void JobQueue::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return isEnding_ || !full_.empty(); });
    if (isEnding_) return;
    std::unique_ptr<Block> block = std::move(full_.front());
    if (!failure_) {
      lock.unlock();
      const std::exception_ptr failure = run(*block);
      lock.lock();
      failure_ = failure;
      spare_.push_back(std::move(block));
    }
    full_.pop_front();
    changed_.notify_all();
  }
}

void JobQueue::finishAll() {
  std::unique_ptr<Block> last = std::move(filling_);
  std::unique_lock lock(mutex_);
  changed_.notify_all();
  changed_.wait(lock, [this] { return full_.empty(); });
  // Here, so that a caller who often needs an answer does not wait for a thread to wake.
  if (last && !failure_) {
    failure_ = run(*last);
    spare_.push_back(std::move(last));
  }
  hasHandedOver_ = failure_ != nullptr;
  if (failure_) std::rethrow_exception(failure_);
}

void JobQueue::abandon() {
  if (worker_.joinable()) {
    {
      const std::lock_guard lock(mutex_);
      isEnding_ = true;
    }
    changed_.notify_all();
    worker_.join();
  }
  full_.clear();
  filling_.reset();
  isEnding_ = false;
}

}  // namespace bufscope
