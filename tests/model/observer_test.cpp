#include "model/track/observer.h"

#include <gmock/gmock.h>

namespace bufscope::test {
namespace {

using testing::ElementsAre;
using Role = Observers::Role;

struct MarkLog : Observer {
  void onFrameMark(Time time) override {
    Observer::onFrameMark(time);
    marks.push_back(time);
  }
  std::vector<Time> marks;
};

class MarkAndLossLog : public MarkLog {
 public:
  std::uint64_t lost = 0;

 private:
  void onLoss(Interval /*when*/, std::uint64_t records) override { lost += records; }
};

void notifyTwice(Observers& observers) {
  for (const Time time : {1, 2}) {
    observers.notify<&Observer::onFrameMark>(time);
    observers.notify<&Observer::onLoss>(Interval{}, 5);
  }
}

TEST(Observers, AnOverrideMayCallItsBase) {
  Observers observers;
  MarkLog log;
  observers.subscribe(log, Role::Recorder);
  notifyTwice(observers);
  EXPECT_THAT(log.marks, ElementsAre(1, 2));
}

TEST(Observers, InheritedAndPrivateOverridesSubscribeAndNothingElse) {
  Observers observers;
  MarkAndLossLog log;
  observers.subscribe(log, Role::Recorder);
  notifyTwice(observers);
  EXPECT_THAT(log.marks, ElementsAre(1, 2));
  EXPECT_EQ(log.lost, 10);
  EXPECT_EQ(observers.subscriberCount<&Observer::onProcess>(), 0);
  EXPECT_EQ(observers.subscriberCount<&Observer::onCallEnd>(), 0);
}

TEST(Observers, EventsOfOneSignatureAreToldApart) {
  struct : Observer {
    void onAdmit(const CommandPtr& /*command*/) override {}
  } admissions;
  Observers observers;
  observers.subscribe(admissions, Role::Recorder);
  EXPECT_EQ(observers.subscriberCount<&Observer::onAdmit>(), 1);
  EXPECT_EQ(observers.subscriberCount<&Observer::onEnqueue>(), 0);
}

TEST(Observers, OneGivenAsItsBaseLosesNothing) {
  Observers observers;
  MarkAndLossLog log;
  observers.subscribe<MarkLog>(log, Role::Recorder);
  notifyTwice(observers);
  EXPECT_EQ(log.lost, 10);
}

TEST(Observers, MutingLastsOnlyUntilItIsLifted) {
  Observers observers;
  MarkLog rule;
  MarkLog store;
  observers.subscribe(rule, Role::Rule);
  observers.subscribe(store, Role::Recorder);
  observers.muteRules(true);
  observers.notify<&Observer::onFrameMark>(1);
  observers.muteRules(false);
  observers.notify<&Observer::onFrameMark>(2);
  EXPECT_THAT(rule.marks, ElementsAre(2));
  EXPECT_THAT(store.marks, ElementsAre(1, 2));
}

}  // namespace
}  // namespace bufscope::test
