// Methods that cannot answer at once.

#include "api_test.h"

namespace slurmlens::api {
namespace {

using namespace std::chrono_literals;

using Waiting = ApiTest;

TEST_F(Waiting, ASlowLookupIsAwaitedForFifteenSeconds) {
  RefreshAll();
  lookups.slow = true;
  EXPECT_EQ(Error(GetJob, JobWithId("7")), "OK");
  EXPECT_EQ(Error(GetJob, JobWithId("999")), "not yet");
  EXPECT_EQ(call_state.retry_at, clock.now.tick + 1s);
  Pass(15s);
  EXPECT_THAT(Error(GetJob, JobWithId("999")), testing::StartsWith("RESOURCE_EXHAUSTED"));
}

TEST_F(Waiting, SlowGroupsAreAwaitedForTwoSecondsAndThenLeftUnchecked) {
  RefreshAll();
  groups.slow = true;
  v1::ListPartitionsRequest request;
  request.set_user("dev");
  EXPECT_EQ(Error(ListPartitions, request), "not yet");
  Pass(2s);
  EXPECT_THAT(WarningCodes(Call(ListPartitions, request)), testing::ElementsAre("access_unknown"));
}

TEST_F(Waiting, AWaitOutlastsAnOutageAndEndsWithItsJob) {
  lookups.slow = true;
  slurm.answers["squeue.txt"] = test::SqueueOutput({{.id = "7"}});
  RefreshAll();
  v1::WaitJobRequest request;
  request.set_id("7");
  EXPECT_EQ(Error(WaitJob, request), "not yet");
  slurm.Fail("squeue.txt");
  Refresh(SourceId::kJobs);
  EXPECT_EQ(Error(WaitJob, request), "not yet");
  slurm.answers["squeue.txt"] =
      test::SqueueOutput({{.id = "7", .state = "FAILED", .exit_code = "3:0"}});
  Refresh(SourceId::kJobs);
  const v1::WaitJobResponse reply = Call(WaitJob, request);
  EXPECT_TRUE(reply.reached());
  EXPECT_EQ(reply.job().exit_code(), 3U);
}

}  // namespace
}  // namespace slurmlens::api
