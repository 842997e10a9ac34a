#include <gmock/gmock.h>

#include <random>

#include "tests/model/script.h"

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using wire::Api;
using wire::Field;
using wire::Kind;

Fields writeOf(std::uint64_t queue, std::uint64_t buffer, Fields more = {}) {
  more.insert(more.begin(), {{Field::Queue, queue},
                             {Field::Destination, buffer},
                             {Field::DestinationOffset, 0},
                             {Field::Size, 64}});
  return more;
}

TEST(Tracker, NeverBlamesAnAdoptedHandle) {
  Script script;
  const std::uint64_t foreign = script.newHandle();
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), foreign));
  script.call(Api::clEnqueueUnmapMemObject,
              {{Field::Queue, script.queue()}, {Field::Memory, foreign}, {Field::Pointer, 8}});
  for (int i = 0; i < 3; ++i) script.call(Api::clReleaseMemObject, {{Field::Memory, foreign}});
  EXPECT_THAT(script.faults(), IsEmpty());
}

TEST(Tracker, AnUnknownFunctionMayHaveMadeAnObjectAtAReleasedAddress) {
  Script script;
  const std::uint64_t buffer = script.buffer();
  script.call(Api::clReleaseMemObject, {{Field::Memory, buffer}});
  script.call(Api::Opaque, {{Field::Value, 1}});
  script.call(Api::clReleaseMemObject, {{Field::Memory, buffer}});
  EXPECT_THAT(script.faults(), IsEmpty());
}

TEST(Tracker, AWaitForAnUnknownEventMayOrderAnything) {
  Script script;
  const std::uint64_t buffer = script.buffer();
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), buffer));
  script.call(Api::clEnqueueWriteBuffer,
              writeOf(script.queue(), buffer, {{Field::Wait, script.newHandle()}}));
  EXPECT_THAT(script.faults(), IsEmpty());
}

/// Each of `count` queues gets a write that waits for the one before. Gives the last event.
std::uint64_t chainOfQueues(Script& script, std::uint64_t buffer, int count) {
  std::uint64_t last = 0;
  for (script.site = 1; count > 0; --count) {
    const Fields waits = last != 0 ? Fields{{Field::Wait, last}} : Fields();
    const std::uint64_t queue = script.queue();
    script.call(Api::clEnqueueWriteBuffer, writeOf(queue, buffer, waits),
                {{Field::Event, last = script.newHandle()}});
    script.call(Api::clFlush, {{Field::Queue, queue}});
  }
  script.site = 0;
  return last;
}

TEST(Tracker, ALongChainOfQueuesIsJudgedWhole) {
  Script script;
  const std::uint64_t buffer = script.buffer();
  script.call(Api::clWaitForEvents, {{Field::Wait, chainOfQueues(script, buffer, 3000)}});
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), buffer));
  EXPECT_THAT(script.faults(), testing::Not(testing::Contains("unordered-access")));
  EXPECT_THAT(script.tracker().summary().unjudged, IsEmpty());
}

TEST(Tracker, OrderThatIsOnlyAssumedIsCounted) {
  Script script;
  const std::uint64_t early = script.buffer();
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), early));
  const std::uint64_t last = chainOfQueues(script, script.buffer(), 300);
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), early, {{Field::Wait, last}}));
  EXPECT_TRUE(script.tracker().summary().omits(Omission::ManyQueues));
}

TEST(Tracker, ARaceIsFoundAmongManyQueues) {
  Script script;
  const std::uint64_t buffer = script.buffer(1 << 20);
  const auto writeAt = [&](std::uint64_t offset) {
    script.call(Api::clEnqueueWriteBuffer, {{Field::Queue, script.queue()},
                                            {Field::Destination, buffer},
                                            {Field::DestinationOffset, offset},
                                            {Field::Size, 64}});
  };
  for (std::uint64_t i = 0; i < 5000; ++i) writeAt(64 * i);
  EXPECT_THAT(script.blamed, IsEmpty());
  writeAt(std::uint64_t{64} * 20);
  EXPECT_THAT(script.faults(), testing::Contains("unordered-access"));
}

TEST(Tracker, NoRuleJudgesAfterALoss) {
  Script script;
  const std::uint64_t buffer = script.buffer();
  script.record(Kind::Loss, {{Field::Count, 2}});
  for (int i = 0; i < 2; ++i) script.call(Api::clReleaseMemObject, {{Field::Memory, buffer}});
  EXPECT_THAT(script.faults(), IsEmpty());
  EXPECT_EQ(script.tracker().summary().lostRecords, 2);
  EXPECT_FALSE(script.tracker().summary().complete);
  EXPECT_TRUE(script.tracker().summary().lacksCalls());
}

TEST(Tracker, AnAddressIsReusedBeforeTheReleaseHasReturned) {
  Script script;
  const std::uint64_t buffer = script.buffer();
  script.begin(Api::clReleaseMemObject, {{Field::Memory, buffer}});
  script.thread = 2;
  script.call(Api::clCreateBuffer, {{Field::Size, 64}}, {{Field::Memory, buffer}});
  script.thread = 1;
  script.end();
  script.call(Api::clReleaseMemObject, {{Field::Memory, buffer}});
  EXPECT_THAT(script.faults(), IsEmpty());
}

TEST(Tracker, ACommandBehindAnotherThreadsBlockingCallFollowsIt) {
  Script script;
  const std::uint64_t queue = script.queue();
  const std::uint64_t buffer = script.buffer();
  script.begin(Api::clEnqueueWriteBuffer, writeOf(queue, buffer, {{Field::Blocking, 1}}));
  script.thread = 2;
  script.call(Api::clEnqueueWriteBuffer, writeOf(queue, buffer));
  script.call(Api::clFinish, {{Field::Queue, queue}});
  script.thread = 1;
  script.end();
  EXPECT_THAT(script.faults(), IsEmpty());
}

TEST(Tracker, ACommandCanBeCompleteBeforeTheCallAheadOfItHasReturned) {
  Script script;
  const std::uint64_t shared = script.queue();
  const std::uint64_t buffer = script.buffer();
  script.begin(Api::clEnqueueWriteBuffer, writeOf(shared, script.buffer(), {{Field::Blocking, 1}}));
  script.thread = 2;
  script.call(Api::clEnqueueWriteBuffer, writeOf(shared, buffer, {{Field::Blocking, 1}}));
  const std::uint64_t own = script.queue();
  script.call(Api::clEnqueueWriteBuffer, writeOf(own, buffer));
  script.call(Api::clEnqueueMapBuffer,
              {{Field::Queue, own},
               {Field::Memory, buffer},
               {Field::Flags, CL_MAP_WRITE},
               {Field::Size, 64}},
              {{Field::Pointer, 8}});
  script.thread = 1;
  script.end();
  EXPECT_THAT(script.faults(), IsEmpty());
}

TEST(Tracker, AnEventOutlivesItsReleaseWhileItsCallbackRuns) {
  Script script;
  const std::uint64_t event = script.newHandle();
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), script.buffer()),
              {{Field::Event, event}});
  script.call(Api::clSetEventCallback, {{Field::Event, event}, {Field::Callback, 1}});
  script.thread = 2;
  script.record(Kind::CallbackBegin, {{Field::Callback, 1}});
  script.thread = 1;
  script.call(Api::clReleaseEvent, {{Field::Event, event}});
  script.thread = 2;
  script.call(Api::clGetEventInfo, {{Field::Event, event}});
  script.record(Kind::CallbackEnd);
  const CallId late = script.call(Api::clGetEventInfo, {{Field::Event, event}});
  EXPECT_THAT(script.blamed, ElementsAre(late));
}

TEST(Tracker, ManyIndependentCommandsMayFeedOneChain) {
  struct : Observer {
    void onAdmit(const CommandPtr& command) override {
      if (command->clock) longest = std::max(longest, command->clock->positions.size());
    }
    std::size_t longest = 0;
  } clocks;
  Script script(&clocks);
  const std::uint64_t queue = script.queue(true);
  const std::uint64_t total = script.buffer();
  Fields previous;
  for (int i = 0; i < 400; ++i) {
    const std::uint64_t uploaded = script.newHandle();
    const std::uint64_t added = script.newHandle();
    script.call(Api::clEnqueueWriteBuffer, writeOf(queue, script.buffer()),
                {{Field::Event, uploaded}});
    previous.emplace_back(Field::Wait, uploaded);
    script.call(Api::clEnqueueWriteBuffer, writeOf(queue, total, previous),
                {{Field::Event, added}});
    previous = {{Field::Wait, added}};
  }
  EXPECT_THAT(script.faults(), IsEmpty());
  EXPECT_LE(clocks.longest, 130);
}

TEST(Tracker, AFinishDoesNotCoverWhatIsEnqueuedWhileItWaits) {
  Script script;
  const std::uint64_t queue = script.queue();
  const std::uint64_t buffer = script.buffer();
  script.begin(Api::clFinish, {{Field::Queue, queue}});
  script.thread = 2;
  script.call(Api::clEnqueueWriteBuffer, writeOf(queue, buffer));
  script.thread = 1;
  script.end();
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), buffer));
  EXPECT_THAT(script.faults(), ElementsAre("unordered-access"));
}

TEST(Tracker, TheThreadThatOwnsAQueueMayFlushItLater) {
  for (const bool flushes : {true, false}) {
    Script script;
    const std::uint64_t producer = script.queue();
    const std::uint64_t event = script.newHandle();
    script.call(Api::clEnqueueWriteBuffer, writeOf(producer, script.buffer()),
                {{Field::Event, event}});
    script.thread = 2;
    script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), script.buffer(),
                                                   {{Field::Blocking, 1}, {Field::Wait, event}}));
    script.thread = 1;
    if (flushes) script.call(Api::clFlush, {{Field::Queue, producer}});
    EXPECT_EQ(script.faults().size(), flushes ? 0 : 1);
  }
}

TEST(Tracker, ACallThatNeverReturnsIsStillJudged) {
  Script script;
  const std::uint64_t event = script.newHandle();
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), script.buffer()),
              {{Field::Event, event}});
  script.begin(Api::clEnqueueWriteBuffer, writeOf(script.queue(), script.buffer(),
                                                  {{Field::Blocking, 1}, {Field::Wait, event}}));
  EXPECT_THAT(script.faults(), ElementsAre("missing-flush"));
  EXPECT_EQ(script.tracker().unfinishedCalls().size(), 1);
}

TEST(Tracker, ACommandBufferIsJudgedWhenItIsEnqueued) {
  Script script;
  const std::uint64_t queue = script.queue();
  const std::uint64_t buffer = script.buffer();
  const std::uint64_t recorded = script.newHandle();
  script.call(Api::clCreateCommandBufferKHR, {{Field::Queue, queue}},
              {{Field::CommandBuffer, recorded}});
  script.call(Api::clEnqueueMapBuffer,
              {{Field::Queue, queue},
               {Field::Memory, buffer},
               {Field::Flags, CL_MAP_WRITE},
               {Field::Size, 64}},
              {{Field::Pointer, 8}});
  script.call(Api::clCommandFillBufferKHR,
              {{Field::CommandBuffer, recorded}, {Field::Destination, buffer}, {Field::Size, 64}});
  const CallId replay =
      script.call(Api::clEnqueueCommandBufferKHR, {{Field::CommandBuffer, recorded}});
  const std::vector<Finding> findings = script.finish();
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].rule, "transfer-on-mapped-buffer");
  EXPECT_EQ(findings[0].call, replay);
}

class SharedMemory : public testing::TestWithParam<bool> {
 protected:
  SharedMemory() {
    if (GetParam())
      script.call(Api::clCreateFromGLBuffer, {}, {{Field::Size, 64}, {Field::Memory, shared}});
    else
      script.call(Api::clCreateBufferWithProperties,
                  {{Field::Property, 0x2067}, {Field::Property, 5}, {Field::Size, 64}},
                  {{Field::Memory, shared}});
  }
  void acquire(const Fields& outputs = {}) {
    script.call(
        GetParam() ? Api::clEnqueueAcquireGLObjects : Api::clEnqueueAcquireExternalMemObjectsKHR,
        {{Field::Queue, queue}, {Field::Memory, shared}}, outputs);
  }
  void handBack() {
    script.call(
        GetParam() ? Api::clEnqueueReleaseGLObjects : Api::clEnqueueReleaseExternalMemObjectsKHR,
        {{Field::Queue, queue}, {Field::Memory, shared}});
  }

  Script script;
  std::uint64_t queue = script.queue();
  std::uint64_t shared = script.newHandle();
};

TEST_P(SharedMemory, IsUsedBetweenAcquireAndRelease) {
  const std::uint64_t acquired = script.newHandle();
  acquire();
  handBack();
  acquire({{Field::Event, acquired}});
  script.call(Api::clEnqueueWriteBuffer,
              writeOf(script.queue(), shared, {{Field::Wait, acquired}}));
  EXPECT_THAT(script.faults(), IsEmpty());
}

TEST_P(SharedMemory, IsNeverAcquired) {
  script.call(Api::clEnqueueWriteBuffer, writeOf(queue, shared));
  EXPECT_THAT(script.faults(), ElementsAre("not-acquired"));
}

TEST_P(SharedMemory, IsUsedAfterItsRelease) {
  acquire();
  handBack();
  script.call(Api::clEnqueueWriteBuffer, writeOf(queue, shared));
  EXPECT_THAT(script.faults(), ElementsAre("not-acquired"));
}

TEST_P(SharedMemory, IsAcquiredInNoOrderWithItsUse) {
  acquire();
  script.call(Api::clEnqueueWriteBuffer, writeOf(script.queue(), shared));
  EXPECT_THAT(script.faults(), ElementsAre("not-acquired"));
}

INSTANTIATE_TEST_SUITE_P(FromGlOrADmaBuf, SharedMemory, testing::Bool());

// Streams are untrusted. Under the sanitizers this shows that nonsense does no harm.
TEST(Tracker, CountsTheCallsOfAStreamOfNonsense) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const auto someFields = [&random](std::span<const wire::Parameter> parameters) {
      Fields fields;
      for (const wire::Parameter& parameter : parameters)
        fields.emplace_back(parameter.field, random() % 5);
      for (auto extra = random() % 4; extra > 0; --extra)
        fields.emplace_back(static_cast<Field>(random() % 54), random() % 5);
      return fields;
    };
    Script script;
    script.site = 1;
    constexpr std::uint64_t kCalls = 400;
    for (std::uint64_t i = 0; i < kCalls; ++i) {
      script.thread = random() % 3;
      const auto api = static_cast<Api>(random() % 190);
      script.begin(api, someFields(wire::infoOf(api).parameters()));
      if (random() % 8 == 0) script.thread = random() % 3;
      Fields outputs = someFields(
          {&wire::infoOf(api).result,
           random() % 8 == 0 || wire::infoOf(api).result.field != Field::Status ? 1U : 0U});
      outputs.emplace_back(Field::Event, random() % 5);
      script.end(outputs);
      if (random() % 4 == 0) script.record(static_cast<Kind>(14 + random() % 9), someFields({}));
    }
    script.finish();
    EXPECT_EQ(script.tracker().summary().calls, kCalls);
  }
}

}  // namespace
}  // namespace bufscope::test
