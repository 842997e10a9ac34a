#include "capture/agent/checks/dmabuf/dma_buf_watch.h"
#include "capture/agent/checks/dmabuf/mappings.h"
#include "capture/agent/memory/memory_lock.h"
#include "tests/agent/stand_in_driver.h"

namespace bufscope::test {
namespace {

/// Plain memory stands in for the mapping of a dma-buf.
class DmaBufWatch : public Alone<agent::DmaBufChecker> {
 protected:
  DmaBufWatch() {
    const agent::MemoryLock lock;
    agent::noteDmaBufMade(inode_);
    agent::addMapping(
        {.addresses = agent::Range::of(array_.data(), kBytes),
         .of = {.kind = agent::Descriptor::Kind::DmaBuf, .identity = inode_, .size = kBytes},
         .programWrites = true});
    agent::watchDmaBuf(*agent::findView(buffer_)->storage, inode_);
  }

  std::size_t unsyncedAtARead() {
    queue_.read(buffer_, host_.data(), true);
    return factsOf(wire::FactKind::UnsyncedBytesUsed).size();
  }

  static inline std::uint64_t lastInode = 0;
  const std::uint64_t inode_ = ++lastInode;
  cl_mem buffer_ = queue_.buffer();
};

TEST_F(DmaBufWatch, AWriteOutsideASyncIsToldOnce) {
  EXPECT_EQ(unsyncedAtARead(), 0U);
  array_[100] = 1;
  EXPECT_EQ(unsyncedAtARead(), 1U);
  EXPECT_EQ(unsyncedAtARead(), 1U);
}

TEST_F(DmaBufWatch, AWriteInsideOneIsNot) {
  {
    const agent::MemoryLock lock;
    agent::beginCpuAccess(inode_, true);
    array_[100] = 1;
    agent::endCpuAccess(inode_, true);
  }
  EXPECT_EQ(unsyncedAtARead(), 0U);
}

}  // namespace
}  // namespace bufscope::test
