#include "collect/lookups/polled_job.h"

#include <gmock/gmock.h>

#include "collect/lookups/rate_limit.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

const Tick kSeen = Tick() + 100h;

JobSummary Unchanged(Duration age, size_t cost = 1) {
  return {.observed = kSeen, .changed = kSeen - age, .states = 1, .cost = cost};
}

PollPlan PlanAt(Duration since, const std::vector<JobSummary>& jobs, size_t queue = 100,
                bool only_states = false) {
  return PlanPoll(jobs, kSeen + since, {.queue_records = queue, .poll_below = 30s}, only_states);
}

TEST(Polls, ComeInTimeForTwoSecondsOrATwentiethOfTheTimeSinceTheLastChange) {
  EXPECT_EQ(PlanAt(0s, {Unchanged(0s)}).next, kSeen + 1500ms);
  EXPECT_EQ(PlanAt(0s, {Unchanged(40s)}).next, kSeen + 1500ms);
  EXPECT_EQ(PlanAt(0s, {Unchanged(200s)}).next, kSeen + 9500ms);
  EXPECT_THAT(PlanAt(9s, {Unchanged(200s)}).jobs, IsEmpty());
  EXPECT_THAT(PlanAt(10s, {Unchanged(200s)}).jobs, ElementsAre(0));
}

TEST(Polls, LeaveAJobToTheSnapshotsOnceThoseComeOftenEnough) {
  EXPECT_EQ(PlanAt(1h, {Unchanged(10min)}).next, Tick::max());
  EXPECT_THAT(PlanPoll(std::array{Unchanged(0s)}, kSeen + 1h, {}, false).jobs, IsEmpty());
}

TEST(Polls, OfStatesAloneComeInTimeForFourSecondsHoweverLongAJobHasRun) {
  EXPECT_EQ(PlanAt(0s, {Unchanged(0s)}, 100, /*only_states=*/true).next, kSeen + 1500ms);
  EXPECT_EQ(PlanAt(0s, {Unchanged(10h)}, 100, /*only_states=*/true).next, kSeen + 3500ms);
  EXPECT_THAT(PlanAt(4s, {Unchanged(10h)}, 100, /*only_states=*/true).jobs, ElementsAre(0));
}

TEST(Polls, TakeAlongTheJobsThatAreNotDueUnlessTheyAddToTheCost) {
  EXPECT_THAT(PlanAt(2s, {Unchanged(200s), Unchanged(0s), Unchanged(200s, 5000)}).jobs,
              ElementsAre(1, 0));
}

TEST(Polls, OfSeveralJobsCostTheWholeQueueUnlessOnlyStatesAreAskedFor) {
  const std::vector<JobSummary> jobs(1000, Unchanged(0s));
  EXPECT_EQ(CostOf(10ms, PlanAt(2s, jobs, 20'000).records), 10U);
  const PollPlan states = PlanAt(2s, jobs, 20'000, /*only_states=*/true);
  EXPECT_THAT(states.jobs, SizeIs(1000));
  EXPECT_EQ(CostOf(10ms, states.records), 1U);
}

TEST(Polls, GoOneByOneWhereThatCostsLessThanTheQueue) {
  const PollPlan plan = PlanAt(20s, {Unchanged(200s), Unchanged(0s)}, 20'000);
  EXPECT_THAT(plan.jobs, ElementsAre(1));
  EXPECT_EQ(plan.records, 1U);
}

TEST(Polls, LeaveOutAnArrayThatWouldUseUpTheBudget) {
  EXPECT_THAT(PlanAt(2s, {Unchanged(0s, 100'000), Unchanged(0s)}, 100'001).jobs, ElementsAre(1));
}

TEST(PolledJobs, ADifferenceIsAChangeOnlyOnceAndOnlyIfItIsNewer) {
  PolledJob job({7});
  job.Report(Unchanged(0s));
  EXPECT_FALSE(job.Polled(kSeen - 1s, 2));
  EXPECT_FALSE(job.Polled(kSeen + 1s, 1));
  EXPECT_FALSE(job.Polled(kSeen + 2s, std::nullopt));
  EXPECT_EQ(job.changed_at(), Tick::min());
  EXPECT_TRUE(job.Polled(kSeen + 3s, 2));
  EXPECT_FALSE(job.Polled(kSeen + 4s, 2));
  EXPECT_EQ(job.changed_at(), kSeen + 3s);
  EXPECT_EQ(job.summary().observed, kSeen + 4s);
}

TEST(PolledJobs, AReturnToAnEarlierStateIsAChange) {
  PolledJob job({7});
  job.Report(Unchanged(0s));
  ASSERT_FALSE(job.Polled(kSeen + 1s, 1));
  job.Report({.observed = kSeen + 2s, .states = 2});
  EXPECT_TRUE(job.Polled(kSeen + 3s, 1));
}

TEST(TokenBucket, SparesATokenOnlyWhileTwoMoreAreLeft) {
  TokenBucket bucket;
  for (int i = 0; i < 7; ++i) bucket.Reserve(kSeen);
  EXPECT_EQ(bucket.spare_at(), kSeen);
  bucket.Reserve(kSeen);
  EXPECT_EQ(bucket.spare_at(), kSeen + 1s);
  EXPECT_EQ(bucket.Reserve(kSeen), kSeen);
  EXPECT_EQ(bucket.Reserve(kSeen), kSeen);
}

}  // namespace
}  // namespace slurmlens::collect
