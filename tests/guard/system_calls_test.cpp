#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <csetjmp>
#include <csignal>

#include "tests/guard/guard_test.h"

extern "C" ssize_t __read_chk(int, void*, size_t, size_t);
extern "C" size_t __fread_chk(void*, size_t, size_t, size_t, FILE*);

namespace bufscope::test {
namespace {

class SystemCalls : public GuardTest {
 protected:
  SystemCalls() { socketpair(AF_UNIX, SOCK_DGRAM, 0, ends_.data()); }
  ~SystemCalls() override {
    for (const int end : ends_) close(end);
    std::fclose(stream_);
  }

  /// Expects `call` to transfer size_ bytes at page 1, and to leave the guards as they were.
  void expectTransfer(const char* verb, const std::function<ssize_t()>& call) {
    std::rewind(stream_);
    guardAll();
    EXPECT_EQ(call(), size_) << std::strerror(errno);
    EXPECT_THAT(told(), ElementsAre(std::string("owner 1 ") + verb + " page 1 by call"));
    EXPECT_EQ(protectionOf(page(1)), "---");
  }

  /// Starts a thread, and returns once that is asleep in `call`.
  static std::thread blockedIn(const std::function<void()>& call) {
    std::atomic<pid_t> id = 0;
    std::thread thread([&id, call] {
      id = gettid();
      call();
    });
    for (std::string state; state.find(") S ") == std::string::npos; std::this_thread::yield())
      std::getline(std::ifstream("/proc/self/task/" + std::to_string(id) + "/stat"), state);
    return thread;
  }

  std::array<int, 2> ends_{};
  FILE* const stream_ = std::tmpfile();
  const int file_ = fileno(stream_);
  char* const data_ = page(1);
  const std::size_t size_ = 2 * kPage;
  iovec vector_{data_, size_};
};

#define EXPECT_TRANSFER(verb, call)                            \
  do {                                                         \
    SCOPED_TRACE(#call);                                       \
    expectTransfer(verb, [&]() -> ssize_t { return (call); }); \
  } while (false)

TEST_F(SystemCalls, FilesAreWrittenAndRead) {
  EXPECT_TRANSFER("loads", std::fwrite(data_, 1, size_, stream_));
  EXPECT_TRANSFER("loads", fwrite_unlocked(data_, 1, size_, stream_));
  EXPECT_TRANSFER("loads", write(file_, data_, size_));
  EXPECT_TRANSFER("loads", pwrite(file_, data_, size_, 0));
  EXPECT_TRANSFER("loads", writev(file_, &vector_, 1));
  EXPECT_TRANSFER("loads", pwritev(file_, &vector_, 1, 0));
  EXPECT_TRANSFER("loads", pwritev2(file_, &vector_, 1, 0, 0));
  EXPECT_TRANSFER("stores", pread(file_, data_, size_, 0));
  EXPECT_TRANSFER("stores", preadv(file_, &vector_, 1, 0));
  EXPECT_TRANSFER("stores", preadv2(file_, &vector_, 1, 0, 0));
  EXPECT_TRANSFER("stores", std::fread(data_, 1, size_, stream_));
  EXPECT_TRANSFER("stores", fread_unlocked(data_, 1, size_, stream_));
  EXPECT_TRANSFER("stores", __fread_chk(data_, size_, 1, size_, stream_));
  EXPECT_TRANSFER("stores", getrandom(data_, size_, 0));
  const int zero = open("/dev/zero", O_RDONLY);
  EXPECT_TRANSFER("stores", read(zero, data_, size_));
  EXPECT_TRANSFER("stores", readv(zero, &vector_, 1));
  EXPECT_TRANSFER("stores", __read_chk(zero, data_, size_, size_));
  EXPECT_TRANSFER("stores", syscall(SYS_read, zero, data_, size_));
  close(zero);
}

TEST_F(SystemCalls, MessagesAreSentAndReceived) {
  mmsghdr many{.msg_hdr = {.msg_iov = &vector_, .msg_iovlen = 1}};
  EXPECT_TRANSFER("loads", send(ends_[0], data_, size_, 0));
  EXPECT_TRANSFER("stores", recv(ends_[1], data_, size_, 0));
  EXPECT_TRANSFER("loads", sendto(ends_[0], data_, size_, 0, nullptr, 0));
  EXPECT_TRANSFER("stores", recvfrom(ends_[1], data_, size_, 0, nullptr, nullptr));
  EXPECT_TRANSFER("loads", sendmsg(ends_[0], &many.msg_hdr, 0));
  EXPECT_TRANSFER("stores", recvmsg(ends_[1], &many.msg_hdr, 0));
  EXPECT_TRANSFER("loads", sendmmsg(ends_[0], &many, 1, 0) * size_);
  EXPECT_TRANSFER("stores", recvmmsg(ends_[1], &many, 1, 0, nullptr) * size_);
}

TEST_F(SystemCalls, TheTouchNamesTheCallAndItsBytes) {
  guardAll(Allowed::Loads);
  ASSERT_EQ(write(file_, data_, 100), 100);
  const int line = __LINE__ + 1;
  const ssize_t got = pread(file_, data_ + 3, 100, 0);
  ASSERT_EQ(got, 100);
  const std::vector<Touch> all = touches();
  ASSERT_THAT(all, SizeIs(1));
  EXPECT_EQ(all[0].range, Range::of(data_ + 3, 100));
  EXPECT_EQ(frameOf(all[0], 0).line, line);
}

TEST_F(SystemCalls, ALiftedRangeTellsOfNone) {
  guardAll();
  const agent::LiftId lift = agent::liftGuards(pages(1, 2), Allowed::Everything);
  EXPECT_EQ(getrandom(data_, size_, 0), size_);
  agent::endLift(lift);
  EXPECT_THAT(told(), IsEmpty());
}

TEST_F(SystemCalls, ThereMayBeManyVectorsThatAreGuardedThemselves) {
  constexpr int kCount = 30;
  auto* const vectors = reinterpret_cast<iovec*>(page(0));
  for (int i = 0; i < kCount; ++i) vectors[i] = {page(2 + 2 * i), 10};
  guardAll();
  EXPECT_EQ(writev(file_, vectors, kCount), kCount * 10);
  EXPECT_EQ(preadv(file_, vectors, kCount, 0), kCount * 10);
  for (std::size_t i = 0; i < kPages; ++i) EXPECT_FALSE(agent::isReadable(page(i), 1)) << i;
}

TEST_F(SystemCalls, BadPointersStillFailAsTheyDid) {
  char* const forbidden = map(1, PROT_NONE);
  guardAll();
  EXPECT_EQ(readv(file_, reinterpret_cast<iovec*>(forbidden), 1), -1);
  EXPECT_EQ(errno, EFAULT);
  EXPECT_EQ(sendmsg(ends_[0], reinterpret_cast<msghdr*>(forbidden), 0), -1);
  EXPECT_EQ(errno, EFAULT);
  EXPECT_EQ(read(-1, data_, 1), -1);
  EXPECT_EQ(errno, EBADF);
  munmap(forbidden, kPage);
}

TEST_F(SystemCalls, AnIoctlReachesItsArgumentAndWhatThatPointsTo) {
  ASSERT_EQ(send(ends_[0], "four", 4, 0), 4);
  guardAll();
  EXPECT_EQ(ioctl(ends_[1], FIONREAD, data_), 0);
  ifconf interfaces{static_cast<int>(kPage), {page(5)}};
  EXPECT_EQ(ioctl(ends_[1], SIOCGIFCONF, &interfaces), 0) << std::strerror(errno);
  EXPECT_EQ(protectionOf(page(5)), "---");
  EXPECT_EQ(*reinterpret_cast<int*>(data_), 4);
}

TEST_F(SystemCalls, OneThatIsBlockedAlreadyWhenTheGuardComesSucceeds) {
  ssize_t got = 0;
  std::thread reader = blockedIn([&] { got = read(ends_[1], data_, size_); });
  guardAll();
  ASSERT_EQ(send(ends_[0], "four", 4, 0), 4);
  reader.join();
  EXPECT_EQ(got, 4);
  EXPECT_THAT(told(), ElementsAre("owner 1 stores page 1 by call"));
  EXPECT_EQ(protectionOf(data_), "---");
}

TEST_F(SystemCalls, TheGuardIsBackOnceTheThreadIsCancelled) {
  guardAll();
  std::thread reader = blockedIn([&] { ADD_FAILURE() << read(ends_[1], data_, size_); });
  while (!agent::isReadable(data_, 1)) std::this_thread::yield();
  pthread_cancel(reader.native_handle());
  reader.join();
  EXPECT_EQ(protectionOf(data_), "---");
}

TEST_F(SystemCalls, TheGuardIsBackOnceAHandlerHasJumpedOut) {
  static sigjmp_buf outOfRead;
  const sighandler_t before = signal(SIGUSR1, [](int) { siglongjmp(outOfRead, 1); });
  guardAll();
  std::thread reader = blockedIn([&] {
    if (sigsetjmp(outOfRead, 1) == 0) ADD_FAILURE() << read(ends_[1], data_, size_);
    EXPECT_EQ(protectionOf(data_), "---");
  });
  while (!agent::isReadable(data_, 1)) std::this_thread::yield();
  pthread_kill(reader.native_handle(), SIGUSR1);
  reader.join();
  signal(SIGUSR1, before);
}

TEST_F(SystemCalls, AHandlerMayMakeOneWhileGuardsAreBeingSet) {
  static char* data = nullptr;
  static std::atomic<int> succeeded;
  static std::atomic<int> failed;
  data = data_;
  succeeded = failed = 0;
  const sighandler_t before =
      signal(SIGUSR1, [](int) { ++(getrandom(data, 8, 0) == 8 ? succeeded : failed); });
  std::atomic<bool> stop = false;
  std::atomic<int> rounds = 0;
  std::thread setter([&] {
    while (!stop) guardAll(static_cast<Allowed>(++rounds % 3));
  });
  while (rounds < 10) std::this_thread::yield();
  for (int sent = 1; sent <= 200; ++sent) {
    pthread_kill(setter.native_handle(), SIGUSR1);
    while (succeeded + failed < sent) std::this_thread::yield();
  }
  stop = true;
  setter.join();
  signal(SIGUSR1, before);
  EXPECT_EQ(failed, 0);
}

}  // namespace
}  // namespace bufscope::test
