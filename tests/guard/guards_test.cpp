#include <fcntl.h>

#include <barrier>
#include <cstring>
#include <random>

#include "capture/agent/base/thread_state.h"
#include "capture/agent/guard/lock.h"
#include "capture/agent/guard/pages.h"
#include "tests/guard/guard_test.h"

namespace bufscope::test {
namespace {

using Guards = GuardTest;

TEST_F(Guards, APageTellsOfOneLoadAndOneStoreUntilItIsClosedAgain) {
  store(page(2), 7);
  for (int round = 0; round < 2; ++round) {
    guardAll();
    errno = EDOM;
    EXPECT_EQ(load(page(2)), 7);
    load(page(2) + 1);
    store(page(2) + 8, 9);
    store(page(2) + 9);
    EXPECT_EQ(errno, EDOM);
    EXPECT_EQ(load(page(2) + 8), 9);
    EXPECT_THAT(told(), ElementsAre("owner 1 loads page 2", "owner 1 stores page 2"));
  }
}

TEST_F(Guards, LoadsCanBeAllowed) {
  guardAll(Allowed::Loads);
  load(page(1));
  store(page(1));
  EXPECT_THAT(told(), ElementsAre("owner 1 stores page 1"));
}

TEST_F(Guards, PagesThatAreSharedWithOtherDataAreLeftAlone) {
  guard(1, Range::of(page(0) + 1, 3 * kPage));
  guard(2, Range::of(page(8) + 1, kPage));
  for (const int index : {0, 1, 2, 3, 8, 9}) store(page(index) + 5);
  EXPECT_THAT(told(), ElementsAre("owner 1 stores page 1", "owner 1 stores page 2"));
}

TEST_F(Guards, TheStrictestOwnerHoldsAndEachIsTold) {
  guard(1, pages(0, 4), Allowed::Loads);
  guard(2, pages(2, 4));
  load(page(1));
  load(page(2));
  EXPECT_THAT(told(), ElementsAre("owner 2 loads page 2"));
  store(page(2));
  EXPECT_THAT(told(),
              testing::UnorderedElementsAre("owner 1 stores page 2", "owner 2 stores page 2"));
  agent::dropGuards(2);
  EXPECT_EQ(protectionOf(page(3)), "r--");
  EXPECT_EQ(protectionOf(page(4)), "rw-");
}

TEST_F(Guards, ALoopOverAnArrayFaultsOnlyAtFirst) {
  guardAll();
  for (std::size_t i = 0; i < kPages; ++i) load(page(i));
  EXPECT_THAT(touches(), SizeIs(16));
  for (std::size_t i = 0; i < kPages; ++i) store(page(i));
  EXPECT_THAT(touches(), SizeIs(16));
}

TEST_F(Guards, SettingTheSameAgainChangesNoProtection) {
  guardAll();
  const std::uint64_t before = agent::guard::protectionChanges();
  guardAll();
  guard(2, pages(1, 2), Allowed::Loads);
  EXPECT_EQ(agent::guard::protectionChanges(), before);
}

TEST_F(Guards, ALiftCoversGuardsThatComeLater) {
  const agent::LiftId reading = agent::liftGuards(pages(1, 1), Allowed::Loads);
  guardAll();
  const agent::LiftId writing = agent::liftGuards(Range::of(page(3) + 9, 1), Allowed::Everything);
  load(page(1));
  store(page(3));
  EXPECT_THAT(told(), IsEmpty());
  EXPECT_EQ(protectionOf(page(1)), "r--");
  agent::endLift(reading);
  agent::endLift(writing);
  load(page(1));
  store(page(3));
  EXPECT_THAT(told(), ElementsAre("owner 1 loads page 1", "owner 1 stores page 3"));
}

TEST_F(Guards, DroppingThoseOnSomeMemoryKeepsTheRest) {
  guardAll();
  guard(2, pages(2, 1));
  agent::dropGuardsOn(pages(2, 2));
  for (const int index : {1, 2, 3, 4}) store(page(index));
  EXPECT_THAT(told(), ElementsAre("owner 1 stores page 1", "owner 1 stores page 4"));
}

TEST_F(Guards, EachPageGetsItsOwnProtectionBack) {
  mprotect(page(1), kPage, PROT_READ);
  mprotect(page(2), kPage, PROT_READ | PROT_EXEC);
  mprotect(page(3), kPage, PROT_NONE);
  const int file = open("/proc/self/exe", O_RDONLY);
  ASSERT_EQ(mmap(page(4), kPage, PROT_READ, MAP_SHARED | MAP_FIXED, file, 0), page(4));
  close(file);
  munmap(page(5), kPage);
  for (const Allowed allowed : {Allowed::Loads, Allowed::Nothing, Allowed::Loads, Allowed::Nothing})
    guardAll(allowed);
  EXPECT_EQ(load(page(4) + 1), 'E');
  store(page(6));
  EXPECT_THAT(told(), ElementsAre("owner 1 loads page 4", "owner 1 stores page 6"));
  agent::dropGuards(1);
  std::array<std::string, 8> found;
  for (std::size_t index = 0; index < found.size(); ++index)
    found[index] = protectionOf(page(index));
  EXPECT_THAT(found, ElementsAre("rw-", "r--", "r-x", "---", "r--", "", "rw-", "rw-"));
}

TEST_F(Guards, TheProgramsOwnProtectionKeepsItsEffect) {
  guardAll();
  ASSERT_EQ(mprotect(page(1), kPage, PROT_READ), 0);
  load(page(1));
  ASSERT_EQ(mprotect(page(2), kPage, PROT_READ | PROT_WRITE), 0);
  store(page(2));
  EXPECT_THAT(told(), ElementsAre("owner 1 loads page 1", "owner 1 stores page 2"));
  agent::dropGuards(1);
  EXPECT_EQ(protectionOf(page(1)), "r--");
  EXPECT_EQ(statusOf([&] {
              guardAll();
              store(page(1));
            }),
            kCrashed);
}

TEST_F(Guards, MemoryThatIsMappedAnewHasNoGuard) {
  guardAll();
  ASSERT_EQ(mmap(page(1), kPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
            page(1));
  load(page(1));
  EXPECT_THAT(told(), IsEmpty());
  guardAll();
  agent::dropGuards(1);
  EXPECT_EQ(protectionOf(page(1)), "r--");
}

TEST_F(Guards, NoThreadsStackIsGuarded) {
  const auto guardedFromElsewhere = [] {
    std::array<char, 1 << 18> array{};
    std::thread([&] { guard(3, Range::of(array.data(), array.size())); }).join();
    EXPECT_EQ(protectionOf(&array[array.size() / 2]), "rw-");
    agent::dropGuards(3);
  };
  guardedFromElsewhere();
  std::thread(guardedFromElsewhere).join();
}

TEST_F(Guards, AForkedChildStartsWithNone) {
  guardAll();
  EXPECT_EQ(statusOf([&] {
              EXPECT_EQ(protectionOf(page(1)), "rw-");
              guard(2, pages(1, 1));
              store(page(1));
              EXPECT_THAT(told(), ElementsAre("owner 2 stores page 1"));
            }),
            0);
  EXPECT_EQ(protectionOf(page(1)), "---");
}

TEST_F(Guards, TheAgentsOwnTouchesPassUntold) {
  guardAll();
  agent::ThreadState& thread = agent::threadState();
  thread.activeFrame = 1;
  store(page(1));
  thread.forwarding = true;
  store(page(2));
  thread.forwarding = false;
  thread.activeFrame = 0;
  {
    const agent::guard::Lock lock;
    store(page(3));
  }
  EXPECT_THAT(told(), ElementsAre("owner 1 stores page 2"));
}

TEST_F(Guards, TheListenerMayTouchThePageAndCloseItAgain) {
  static int calls = 0;
  static Range guarded;
  calls = 0;
  guarded = pages(1, 1);
  agent::setTouchListener([](const Touch& touch) {
    ++calls;
    load(reinterpret_cast<const char*>(touch.range.begin));
    guard(1, guarded);
  });
  guard(1, guarded);
  store(page(1), 5);
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(load(page(1)), 5);
}

TEST_F(Guards, TheStackStartsAtTheVeryLine) {
  guardAll();
  volatile char* const byte = page(1);
  int line = 0;
  std::thread([&] {
    line = __LINE__ + 1;
    *byte = 1;
  }).join();
  const std::vector<Touch> all = touches();
  ASSERT_THAT(all, SizeIs(1));
  EXPECT_EQ(frameOf(all[0], 0).line, line);
  EXPECT_THAT(frameOf(all[0], 0).file, testing::EndsWith("guards_test.cpp"));
  EXPECT_GT(recordedStack(all[0].stack).size(), 2U);
  for (const RecordedFrame& frame : recordedStack(all[0].stack))
    EXPECT_THAT(frame.module, testing::Not(testing::ContainsRegex("guard.*\\.so")));
}

TEST_F(Guards, ThreadsThatFaultOnOnePageAtOnceTellOnce) {
  constexpr int kRounds = 200;
  std::barrier together(4, [this]() noexcept { guardAll(); });
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        for (int round = 0; round < kRounds; ++round) {
          together.arrive_and_wait();
          __atomic_add_fetch(reinterpret_cast<int*>(page(1)), 1, __ATOMIC_RELAXED);
        }
      });
  }
  EXPECT_THAT(touches(), SizeIs(kRounds));
  EXPECT_EQ(*reinterpret_cast<int*>(page(1)), 4 * kRounds);
}

TEST_F(Guards, FaultsAndSystemCallsMayRaceWithAnyChange) {
  std::atomic<bool> stop = false;
  const auto work = [&](int first) {
    const int zero = open("/dev/zero", O_RDONLY);
    for (char value = 0; !stop; ++value) {
      store(page(first), value);
      ASSERT_EQ(load(page(first)), value);
      ASSERT_EQ(read(zero, page(first) + 1, 2 * kPage), 2 * kPage);
    }
    close(zero);
  };
  std::thread first(work, 0);
  std::thread second(work, 4);
  std::minstd_rand random;
  for (int round = 0; round < 20'000; ++round) {
    const Range some = pages(random() % 8, random() % 8);
    if (round % 5 == 0) agent::dropGuardsOn(some);
    guard(1 + random() % 3, some, static_cast<Allowed>(random() % 3));
  }
  stop = true;
  first.join();
  second.join();
  agent::dropGuardsOn(pages(0, kPages));
  for (int index = 0; index < 16; ++index) EXPECT_EQ(protectionOf(page(index)), "rw-");
}

}  // namespace
}  // namespace bufscope::test
