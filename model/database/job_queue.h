#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace bufscope {

/// Runs one thread's jobs in order, on a second thread once there are enough of them. Jobs are
/// packed into blocks, so that posting one takes no lock and no allocation.
class JobQueue {
 public:
  JobQueue() = default;
  JobQueue(const JobQueue&) = delete;
  ~JobQueue() { abandon(); }

  /// `heldBytes` is what the job keeps on the heap. One that a job posts runs at once. Throws what
  /// an earlier job has thrown.
  template <typename Job>
  void post(Job job, std::size_t heldBytes = 0) {
    static_assert(alignof(Job) <= alignof(Perform) && sizeOf<Job>() <= kLargestJob);
    if (isInJob) return job();
    if (!filling_) filling_ = emptyBlock();
    std::byte* at = filling_->bytes.data() + filling_->used;
    new (at) Perform(&perform<Job>);
    new (at + sizeof(Perform)) Job(std::move(job));
    filling_->used += sizeOf<Job>();
    filling_->weight += sizeOf<Job>() + heldBytes;
    if (filling_->weight > kBlockBytes - kLargestJob) handOver();
  }

  /// Returns when all have run. Throws what one has thrown, and drops those that came after it.
  void finish() {
    if (!isInJob && (filling_ || hasHandedOver_)) finishAll();
  }
  /// Drops those that have not begun.
  void abandon();

 private:
  static constexpr std::size_t kBlockBytes = 128 << 10;
  static constexpr std::size_t kLargestJob = 256;
  static constexpr std::size_t kMostBlocks = 32;

  /// Runs the job if told to, destroys it, and first adds its size to `offset`.
  using Perform = void (*)(std::byte* job, std::size_t& offset, bool runs);
  struct Block {
    ~Block() { performAll(false); }
    void performAll(bool runs);

    alignas(Perform) std::array<std::byte, kBlockBytes> bytes;
    std::size_t done = 0;
    std::size_t used = 0;
    std::size_t weight = 0;
  };

  template <typename Job>
  static constexpr std::size_t sizeOf() {
    return (sizeof(Job) + 2 * sizeof(Perform) - 1) / sizeof(Perform) * sizeof(Perform);
  }
  template <typename Job>
  static void perform(std::byte* at, std::size_t& offset, bool runs) {
    offset += sizeOf<Job>();
    const auto destroy = [](Job* each) { std::destroy_at(each); };
    const std::unique_ptr<Job, decltype(destroy)> job(std::launder(reinterpret_cast<Job*>(at)));
    if (runs) (*job)();
  }

  std::unique_ptr<Block> emptyBlock();
  void handOver();
  void finishAll();
  void work();
  static std::exception_ptr run(Block& block);

  static inline thread_local bool isInJob = false;
  std::unique_ptr<Block> filling_;
  bool hasHandedOver_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::unique_ptr<Block>> full_;  ///< The one that is running stays, as a null.
  std::vector<std::unique_ptr<Block>> spare_;
  std::exception_ptr failure_;
  bool isEnding_ = false;
  std::thread worker_;
};

}  // namespace bufscope
