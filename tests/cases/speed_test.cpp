// The speed rules and the report on time, over real drivers.
#include "tests/support/product.h"

namespace bufscope::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class SpeedCase : public ProductTest {
 protected:
  Words rulesOf(const std::string& scenario, const Environment& driver = pocl(),
                const Words& options = {}) {
    EXPECT_EQ(record({testProgram("case_speed"), scenario}, driver, options).status, 0);
    json_ = report();
    Words rules;
    for (const Json& finding : json_["findings"]) rules.push_back(finding["rule"]);
    return rules;
  }

  Json json_;
};

TEST_F(SpeedCase, UploadsThatChangeSomethingAreNotRedundant) {
  EXPECT_THAT(rulesOf("one_byte_of_the_table_changes"), Not(Contains("redundant-transfer")));
  EXPECT_THAT(rulesOf("upload_resets_what_a_kernel_wrote"), Not(Contains("redundant-transfer")));
}

TEST_F(SpeedCase, BuffersThatCouldNotBeReusedAreNotBlamed) {
  EXPECT_THAT(rulesOf("a_pool_and_buffers_that_grow"), Not(Contains("created-in-loop")));
}

TEST_F(SpeedCase, EventsPileUpUnlessTheyGoInBatches) {
  EXPECT_THAT(rulesOf("events_are_kept_to_the_end"), Contains("events-pile-up"));
  EXPECT_THAT(rulesOf("events_are_released_in_batches"), Not(Contains("events-pile-up")));
}

TEST_F(SpeedCase, ABacklogIsOneThatNothingBounds) {
  EXPECT_THAT(rulesOf("the_host_runs_ahead"), Contains("queue-backlog"));
  EXPECT_THAT(rulesOf("the_host_waits_now_and_then"), Not(Contains("queue-backlog")));
  EXPECT_THAT(rulesOf("a_user_event_holds_a_batch_back"), Not(Contains("queue-backlog")));
}

TEST_F(SpeedCase, AnEmulatedRunIsNotJudged) {
  EXPECT_THAT(rulesOf("scratch_made_for_each_frame", pocl(), {"--emulate", "noncoherent"}),
              Not(Contains("created-in-loop")));
}

TEST_F(SpeedCase, AFinishIsSpentOnTheKernelAheadOfIt) {
  rulesOf("reads_that_should_not_block");
  const Json& time = json_["time"];
  EXPECT_EQ(time["frames"]["call"], "clFinish");
  EXPECT_EQ(time["frames"]["count"], 19);
  Json::number_integer_t sum = 0;
  for (const Json& part : time["frames"]["parts"]) sum += part.get<Json::number_integer_t>();
  EXPECT_EQ(sum, time["frames"]["duration_ns"]);
  EXPECT_EQ(time["waits"][0]["behind"], "churn");
  EXPECT_THAT(time["start_up"].dump(), HasSubstr("the build of 'churn'"));
}

TEST_F(SpeedCase, AnImx8IsSlowToCreateKernelsAndBlocksInReads) {
  Environment board = pocl();
  board["LD_PRELOAD"] = testProgram("libstand_in_mali.so");
  board["STAND_IN_KERNEL_MS"] = "churn=1500,add=100";
  board["STAND_IN_BLOCKS"] = "1";
  EXPECT_THAT(rulesOf("reads_that_should_not_block", board, {"--no-probe"}),
              AllOf(Contains("slow-kernel-creation"), Contains("blocking-async-call")));
  EXPECT_THAT(json_["findings"].dump(), AllOf(HasSubstr("Slowest first: kernel 'churn'"),
                                              HasSubstr("earlier work, such as kernel 'churn'")));
}

}  // namespace
}  // namespace bufscope::test
