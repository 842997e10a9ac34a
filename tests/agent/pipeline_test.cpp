#include <thread>

#include "capture/agent/checks/contents/contents_checker.h"
#include "capture/agent/checks/effects/effects_checker.h"
#include "capture/agent/checks/emulation/emulation.h"
#include "capture/agent/checks/guards/guard_checker.h"
#include "tests/agent/stand_in_driver.h"

namespace bufscope::test {
namespace {

using agent::Command;
using agent::Enqueue;
using testing::ElementsAre;

std::vector<std::string> heard;

struct Listener : agent::Checker {
  void planEnqueue(Enqueue& /*enqueue*/) override { heard.emplace_back("plan"); }
  void beforeEnqueue(Enqueue& /*enqueue*/) override { heard.emplace_back("before"); }
  void afterEnqueue(Enqueue& /*enqueue*/) override { heard.emplace_back("after"); }
  void onComplete(Command& /*command*/, bool /*forSure*/) override {
    heard.emplace_back("complete");
  }
  void onAbandoned(Command& /*command*/, bool /*running*/, wire::Limit /*why*/) override {
    heard.emplace_back("abandoned");
  }
  void onEnded(Command& /*command*/) override { heard.emplace_back("ended"); }
};

using Pipeline = Alone<Listener>;

TEST_F(Pipeline, ACommandIsCompleteOnlyOnceTheProgramKnows) {
  heard.clear();
  queue_.read(queue_.buffer(), host_.data(), false);
  queue_.runUnseen();
  EXPECT_THAT(std::exchange(heard, {}), ElementsAre("plan", "before", "after"));
  queue_.finish();
  EXPECT_THAT(heard, ElementsAre("complete", "ended"));
}

TEST_F(Pipeline, ARefusedCommandIsAbandoned) {
  heard.clear();
  queue_.read(queue_.buffer(), host_.data(), false, kBytes + 1);
  EXPECT_THAT(heard, ElementsAre("plan", "before", "after", "abandoned", "ended"));
}

using AllCheckers = Alone<agent::ContentsChecker>;

TEST_F(AllCheckers, AreSilentOnCorrectThreads) {
  agent::checkers().add<agent::EffectsChecker>(true);
  agent::checkers().add<agent::GuardChecker>();
  agent::checkers().add<agent::Emulation>();
  const auto frames = [] {
    Bytes array(kBytes);
    Bytes result(kBytes);
    StandInQueue queue;
    cl_mem buffer = queue.buffer(array.data());
    for (char frame = 0; frame < 20; ++frame) {
      char* mappedRegion = queue.map(buffer, CL_MAP_WRITE);
      mappedRegion[0] = frame;
      queue.unmap(buffer, mappedRegion);
      queue.launch(buffer, [](std::span<char> bytes) { bytes[1] = bytes[0]; });
      queue.read(buffer, result.data(), false);
      queue.finish();
      EXPECT_EQ(result[1], frame);
    }
  };
  {
    const std::array<std::jthread, 3> threads{std::jthread(frames), std::jthread(frames),
                                              std::jthread(frames)};
  }
  EXPECT_THAT(factsOf(wire::FactKind::StrayBytesUsed), testing::IsEmpty());
  EXPECT_THAT(factsOf(wire::FactKind::InFlight), testing::IsEmpty());
}

}  // namespace
}  // namespace bufscope::test
