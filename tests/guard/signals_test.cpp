#include <sys/auxv.h>

#include <csetjmp>
#include <csignal>

#include "tests/guard/guard_test.h"

extern "C" sighandler_t bsd_signal(int, sighandler_t) noexcept;

namespace bufscope::test {
namespace {

// For handlers.
char* target = nullptr;
volatile int calls = 0;
sigjmp_buf escape;

bool isBlocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, signal) == 1;
}

sigset_t everySignal() {
  sigset_t all;
  sigfillset(&all);
  return all;
}

void install(int signal, sighandler_t handler, int flags = 0, sigset_t mask = {}) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  action.sa_mask = mask;
  sigaction(signal, &action, nullptr);
}

void jumpOut(int /*signal*/) { siglongjmp(escape, 1); }

class Signals : public GuardTest {
 protected:
  ~Signals() override { munmap(forbidden_, kPage); }

  void crash() const { store(forbidden_); }
  bool jumpsOutOfCrash() const {
    if (sigsetjmp(escape, 1) != 0) return true;
    crash();
    return false;
  }
  /// With a page below it that stops an overflow.
  static void useAlternateStack(std::size_t size) {
    char* const memory = map(size / kPage + 2);
    mprotect(memory, kPage, PROT_NONE);
    const stack_t stack{.ss_sp = memory + kPage, .ss_size = size};
    ASSERT_EQ(sigaltstack(&stack, nullptr), 0);
  }
  /// Runs `body` in a child that has its pages guarded.
  int guarded(const std::function<void()>& body) const {
    return statusOf([&] {
      target = page(1);
      guardAll();
      body();
    });
  }

  char* const forbidden_ = map(1, PROT_NONE);
};

TEST_F(Signals, ARealCrashStillKills) {
  EXPECT_EQ(guarded([&] { crash(); }), kCrashed);
  EXPECT_EQ(guarded([] { store(reinterpret_cast<char*>(8)); }), kCrashed);
  EXPECT_EQ(guarded([] { raise(SIGSEGV); }), kCrashed);
  EXPECT_EQ(guarded([] { reinterpret_cast<void (*)()>(target)(); }), kCrashed);
  EXPECT_EQ(guarded([&] {
              signal(SIGSEGV, SIG_IGN);
              crash();
            }),
            kCrashed);
}

TEST_F(Signals, ARealCrashKillsWhileGuardsKeepChanging) {
  EXPECT_EQ(guarded([&] {
              std::atomic<int> rounds = 0;
              std::thread([&] {
                for (;;) guardAll(static_cast<Allowed>(++rounds % 3));
              }).detach();
              while (rounds < 100) std::this_thread::yield();
              crash();
            }),
            kCrashed);
}

TEST_F(Signals, TheProgramsHandlerGetsOnlyItsOwnFaults) {
  for (const auto set : {signal, bsd_signal, sysv_signal}) {
    for (const bool isSetFirst : {true, false}) {
      EXPECT_EQ(statusOf([&] {
                  if (!isSetFirst) guardAll();
                  EXPECT_EQ(set(SIGSEGV, jumpOut), SIG_DFL);
                  guardAll();
                  store(page(1));
                  EXPECT_TRUE(jumpsOutOfCrash());
                  store(page(2));
                  EXPECT_THAT(touches(), SizeIs(2));
                  EXPECT_EQ(set(SIGSEGV, SIG_DFL), set == sysv_signal ? SIG_DFL : jumpOut);
                }),
                0);
    }
  }
}

TEST_F(Signals, ItSeesItsOwnActionAndMayRepairTheFault) {
  EXPECT_EQ(guarded([&] {
              struct sigaction action {};
              action.sa_flags = SA_SIGINFO;
              sigaddset(&action.sa_mask, SIGUSR1);
              action.sa_sigaction = [](int, siginfo_t* info, void*) {
                EXPECT_TRUE(isBlocked(SIGSEGV) && isBlocked(SIGUSR1) && !isBlocked(SIGUSR2));
                store(target);
                mprotect(info->si_addr, kPage, PROT_READ | PROT_WRITE);
              };
              sigaction(SIGSEGV, &action, nullptr);
              struct sigaction seen {};
              sigaction(SIGSEGV, nullptr, &seen);
              EXPECT_EQ(seen.sa_sigaction, action.sa_sigaction);
              EXPECT_EQ(seen.sa_flags, SA_SIGINFO);
              crash();
              EXPECT_EQ(load(forbidden_), 1);
              EXPECT_FALSE(isBlocked(SIGSEGV) || isBlocked(SIGUSR1));
              EXPECT_THAT(told(), ElementsAre("owner 1 stores page 1"));
            }),
            0);
}

TEST_F(Signals, ACrashInItsHandlerKillsUnlessThatIsNotDeferred) {
  const auto crashTwice = [&](int flags) {
    return guarded([&] {
      target = forbidden_;
      install(
          SIGSEGV,
          [](int) {
            calls = calls + 1;
            if (calls == 2) _exit(42);
            store(target);
          },
          flags);
      crash();
    });
  };
  EXPECT_EQ(crashTwice(0), kCrashed);
  EXPECT_EQ(crashTwice(SA_NODEFER), 42);
  EXPECT_EQ(crashTwice(SA_NODEFER | SA_RESETHAND), kCrashed);
}

TEST_F(Signals, OneThatIsSentWaitsWhileItIsBlocked) {
  EXPECT_EQ(guarded([&] {
              install(SIGSEGV, [](int) { calls = calls + 1; });
              const sigset_t all = everySignal();
              sigprocmask(SIG_BLOCK, &all, nullptr);
              raise(SIGSEGV);
              EXPECT_EQ(calls, 0);
              sigprocmask(SIG_UNBLOCK, &all, nullptr);
              EXPECT_EQ(calls, 1);
              store(page(1));
            }),
            0);
}

int recurse(int depth) { return depth < 0 ? 0 : recurse(depth + 1) + 1; }

TEST_F(Signals, AStackOverflowReachesItsHandlerOnTheAlternateStack) {
  EXPECT_EQ(guarded([&] {
              std::thread([] {
                useAlternateStack(SIGSTKSZ);
                install(
                    SIGSEGV, [](int) { _exit(42); }, SA_ONSTACK);
                recurse(0);
              }).join();
            }),
            42);
}

TEST_F(Signals, ASmallAlternateStackRecordsLess) {
  const std::size_t least = std::max<std::size_t>(getauxval(AT_MINSIGSTKSZ), 4096) + 2048;
  for (std::size_t size = least; size < least + (20 << 10); size += 256) {
    EXPECT_EQ(guarded([&] {
                useAlternateStack(size);
                install(SIGSEGV, jumpOut, SA_ONSTACK);
                std::thread([&] {
                  useAlternateStack(size);
                  store(page(1));
                }).join();
                store(page(2));
                const std::vector<Touch> all = touches();
                if (size < least + (8 << 10)) return;
                ASSERT_THAT(all, SizeIs(2));
                if (size < 16 << 10) {
                  EXPECT_EQ(all[0].stack, 0U);
                }
              }),
              0)
        << size;
  }
}

TEST_F(Signals, ThreadsThatBlockEverythingSurviveAGuardButNoCrash) {
  const auto blockAndTouch = [&] {
    install(SIGSEGV, [](int) { _exit(42); });
    const sigset_t all = everySignal();
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    store(page(1));
    std::thread([&] {
      EXPECT_TRUE(isBlocked(SIGSEGV));
      store(page(2));
    }).join();
    EXPECT_THAT(touches(), SizeIs(2));
  };
  EXPECT_EQ(guarded(blockAndTouch), 0);
  EXPECT_EQ(guarded([&] {
              blockAndTouch();
              crash();
            }),
            kCrashed);
}

TEST_F(Signals, AThreadMayStartWithEverythingBlocked) {
  guardAll();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const sigset_t all = everySignal();
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_t thread{};
  const auto touch = [](void* address) {
    store(static_cast<char*>(address));
    return address;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, touch, page(1)), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_THAT(told(), ElementsAre("owner 1 stores page 1"));
}

TEST_F(Signals, ATimersFunctionSurvivesAGuard) {
  EXPECT_EQ(guarded([&] {
              static std::atomic<bool> touched = false;
              sigevent event{.sigev_value = {.sival_ptr = page(1)}, .sigev_notify = SIGEV_THREAD};
              event.sigev_notify_function = [](sigval value) {
                store(static_cast<char*>(value.sival_ptr));
                touched = true;
              };
              timer_t timer{};
              ASSERT_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
              const itimerspec soon{.it_value = {0, 1}};
              timer_settime(timer, 0, &soon, nullptr);
              while (!touched) std::this_thread::yield();
              EXPECT_THAT(told(), ElementsAre("owner 1 stores page 1"));
            }),
            0);
}

TEST_F(Signals, HandlersThatBlockEverythingSurviveAGuard) {
  EXPECT_EQ(guarded([&] {
              const sighandler_t touch = [](int) { store(target += kPage); };
              sigset_t mask = everySignal();
              install(SIGUSR1, touch, 0, mask);
              raise(SIGUSR1);
              struct sigaction seen {};
              sigaction(SIGUSR1, nullptr, &seen);
              EXPECT_EQ(sigismember(&seen.sa_mask, SIGSEGV), 1);

              install(SIGUSR2, touch);
              sigprocmask(SIG_BLOCK, &mask, nullptr);
              raise(SIGUSR2);
              sigdelset(&mask, SIGUSR2);
              sigsuspend(&mask);
              EXPECT_THAT(told(), ElementsAre("owner 1 stores page 2", "owner 1 stores page 3"));
            }),
            0);
}

TEST_F(Signals, TheChildOfAVforkLeavesItsParentsHandlerAlone) {
  EXPECT_EQ(guarded([&] {
              install(SIGSEGV, jumpOut);
              if (vfork() == 0) _exit(signal(SIGSEGV, SIG_DFL) == jumpOut ? 0 : 1);
              int status = -1;
              wait(&status);
              EXPECT_EQ(status, 0);
              EXPECT_TRUE(jumpsOutOfCrash());
            }),
            0);
}

}  // namespace
}  // namespace bufscope::test
