#include <aio.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/guard/guard_test.h"

namespace bufscope::test {
namespace {

using testing::HasSubstr;

/// libc's own, which goes round libbufscope-guard.so as a statically linked liburing does.
long unseenRingSetup() {
  io_uring_params parameters{};
  const auto call = reinterpret_cast<decltype(&syscall)>(
      dlsym(dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD), "syscall"));
  return call(SYS_io_uring_setup, 4, &parameters);
}

bool hasIoUring() {
  return statusOf([] { _exit(unseenRingSetup() >= 0 ? 0 : 1); }) == 0;
}

// There is no way back, so each runs in a child.
class Fallback : public GuardTest {
 protected:
  void expectAfter(const std::string& cause, const std::function<void()>& body) const {
    EXPECT_EQ(statusOf([&] {
                guardAll();
                body();
                EXPECT_EQ(protectionOf(page(1)), "rw-");
                guardAll();
                store(page(1));
                EXPECT_THAT(touches(), IsEmpty());
                EXPECT_THAT(recordedRemarks(), testing::Contains(HasSubstr(cause)).Times(1));
              }),
              0);
  }
};

TEST_F(Fallback, APluginReadsThroughLiburing) {
  if (!hasIoUring()) GTEST_SKIP() << "the kernel refuses io_uring";
  expectAfter("io_uring", [&] {
    static Range all;
    all = pages(0, kPages);
    const auto readThroughRing = reinterpret_cast<int (*)(int, void*, unsigned, void (*)())>(
        dlsym(dlopen(URING_PLUGIN, RTLD_NOW | RTLD_LOCAL), "read_through_ring"));
    const auto between = [] {
      EXPECT_THAT(recordedRemarks(), SizeIs(1));
      guard(2, all);
    };
    EXPECT_EQ(readThroughRing(open("/dev/zero", O_RDONLY), page(1), kPage, between), kPage);
  });
}

TEST_F(Fallback, ARingIsSetUpByNumber) {
  if (!hasIoUring()) GTEST_SKIP() << "the kernel refuses io_uring";
  expectAfter("io_uring", [] {
    io_uring_params parameters{};
    syscall(SYS_io_uring_setup, 4, &parameters);
  });
}

TEST_F(Fallback, ARingThatWasSetUpUnseenIsFoundWithTheNextGuard) {
  if (!hasIoUring()) GTEST_SKIP() << "the kernel refuses io_uring";
  expectAfter("io_uring", [&] {
    unseenRingSetup();
    guardAll();
  });
}

TEST_F(Fallback, AsynchronousReadsSucceed) {
  expectAfter("asynchronous I/O", [&] {
    aiocb request{.aio_fildes = open("/dev/zero", O_RDONLY), .aio_buf = page(1), .aio_nbytes = 9};
    request.aio_sigevent.sigev_notify = SIGEV_NONE;
    ASSERT_EQ(aio_read(&request), 0);
    while (aio_error(&request) == EINPROGRESS) std::this_thread::yield();
    EXPECT_EQ(aio_return(&request), 9);
  });
}

TEST_F(Fallback, GuardsLeaveTheProgramSomeMappings) {
  EXPECT_EQ(statusOf([] {
              constexpr std::size_t kOwners = 40'000;
              char* const memory = map(2 * kOwners);
              for (std::size_t i = 0; i < kOwners; ++i)
                guard(i, Range::of(memory + 2 * i * kPage, kPage));
              EXPECT_NE(map(1, PROT_READ), MAP_FAILED);
              EXPECT_THAT(recordedRemarks(), ElementsAre(HasSubstr("Some memory")));
              store(memory);
              store(memory + 2 * (kOwners - 1) * kPage);
              EXPECT_THAT(touches(), SizeIs(1));
            }),
            0);
}

TEST_F(Fallback, ATouchGoesThroughWhenMappingsHaveRunOut) {
  std::size_t limit = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> limit;
  if (limit > 1 << 20) GTEST_SKIP() << "too many mappings are allowed";
  expectAfter("no room", [&] {
    store(page(9));
    guardAll();
    char* const memory = map(2 * limit, PROT_NONE);
    for (char* at = memory; mprotect(at, kPage, PROT_READ) == 0;) at += 2 * kPage;
    store(page(5), 3);
    munmap(memory, 2 * limit * kPage);
    EXPECT_EQ(load(page(5)), 3);
    touches();
  });
}

TEST_F(Fallback, OlderKernelsAreAskedThroughText) {
  EXPECT_EQ(statusOf([&] {
              std::array<sock_filter, 4> noIoctl{
                  {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                   BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTTY),
                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
              const sock_fprog filter{noIoctl.size(), noIoctl.data()};
              prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
              ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
              mprotect(page(1), kPage, PROT_READ | PROT_EXEC);
              guardAll();
              EXPECT_EQ(protectionOf(page(1)), "---");
              agent::dropGuards(1);
              EXPECT_EQ(protectionOf(page(1)), "r-x");
              EXPECT_EQ(protectionOf(page(2)), "rw-");
            }),
            0);
}

}  // namespace
}  // namespace bufscope::test
