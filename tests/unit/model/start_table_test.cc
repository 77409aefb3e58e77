#include "model/starts/start_table.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace slurmlens {
namespace {

constexpr PlannedWait kTwoHours{.seconds = 7200, .gpus = 4, .time_limit = 3600};

void AddPastStarts(int count, const PlannedWait& plan, uint32_t waited,
                   std::vector<PastStart>& starts, uint32_t uid = 1) {
  starts.insert(starts.end(), count, {{.plan = plan, .uid = uid}, waited});
}

WaitEstimate EstimateFrom(std::vector<PastStart> starts, const PlannedWait& plan = kTwoHours) {
  return StartTable(std::move(starts)).Estimate(plan, [](const PastStart& start) {
    return start.uid == 1U;
  });
}

TEST(StartTable, AWaitIsScaledByTheRatioOfThePlans) {
  std::vector<PastStart> starts;
  AddPastStarts(5, {3600, 4, 0, 3600}, 900, starts);
  const WaitEstimate estimate = EstimateFrom(starts);
  EXPECT_EQ(
      std::tuple(estimate.likely, estimate.latest, estimate.samples, estimate.is_from_history),
      std::tuple(1800, 1800, 5, true));
}

TEST(StartTable, AnUnlikePlanOrAHiddenStartIsNoSample) {
  std::vector<PastStart> starts;
  AddPastStarts(50, {2399, 4, 0, 3600}, 10, starts);
  AddPastStarts(50, {21601, 4, 0, 3600}, 10, starts);
  AddPastStarts(50, kTwoHours, 10, starts, /*uid=*/2);
  const WaitEstimate estimate = EstimateFrom(starts);
  EXPECT_EQ(
      std::tuple(estimate.likely, estimate.latest, estimate.samples, estimate.is_from_history),
      std::tuple(7200, 7200, 0, false));
}

TEST(StartTable, LikeJobsOutweighLaterJobsOfAnotherSize) {
  std::vector<PastStart> starts;
  AddPastStarts(10, kTwoHours, 700, starts);
  AddPastStarts(30, {7200, 32, 0, 3600}, 40000, starts);
  EXPECT_EQ(EstimateFrom(starts).likely, 700);
  EXPECT_EQ(EstimateFrom(starts, {7200, 32, 0, 3600}).likely, 40000);
}

TEST(StartTable, LikelyIsInOneOfTwoGroupsAndNotBetweenThem) {
  std::vector<PastStart> starts;
  for (int round = 0; round < 5; ++round) {
    AddPastStarts(2, kTwoHours, 20, starts);
    AddPastStarts(1, kTwoHours, 400, starts);
    AddPastStarts(2, kTwoHours, 5000, starts);
  }
  EXPECT_EQ(EstimateFrom(starts).likely, 5000);
}

TEST(StartTable, TheBoundRisesAfterItHasFailedTooOften) {
  std::vector<PastStart> starts;
  for (uint32_t i = 1; i <= 99; ++i) AddPastStarts(1, kTwoHours, 100 * (100 - i), starts);
  EXPECT_EQ(EstimateFrom(starts).latest, 9000);
  for (int i = 0; i < 5; ++i) starts[i].estimate = {.latest = 1, .is_from_history = true};
  EXPECT_EQ(EstimateFrom(starts).latest, 9500);
}

TEST(StartTable, KeepsAndScoresOnlyTheLastStarts) {
  std::vector<PastStart> starts;
  AddPastStarts(10, kTwoHours, 7200, starts);
  AddPastStarts(StartTable::kMaxStarts - 1, {.seconds = 120}, 5, starts);
  AddPastStarts(1, {.seconds = 121}, 5, starts);
  const StartScore score = StartTable(starts).score();
  EXPECT_EQ(score.plan.tried, StartTable::kMaxStarts);
  EXPECT_EQ(score.plan.right, StartTable::kMaxStarts - 1);
  EXPECT_EQ(score.slurm.tried, 0);
}

RC_GTEST_PROP(StartTable, HiddenStartsChangeNothingAndLikelyIsNeverAfterLatest,
              (const std::vector<std::tuple<uint16_t, uint32_t, bool, bool>>& drawn,
               uint16_t planned)) {
  std::vector<PastStart> all;
  std::vector<PastStart> shown;
  for (const auto& [plan, waited, held, is_shown] : drawn) {
    AddPastStarts(1, {.seconds = plan}, waited, all, is_shown ? 1 : 2);
    all.back().estimate = {.latest = held ? waited : 0, .is_from_history = true};
    if (is_shown) shown.push_back(all.back());
  }
  const WaitEstimate one = EstimateFrom(all, {.seconds = planned});
  const WaitEstimate other = EstimateFrom(shown, {.seconds = planned});
  RC_ASSERT(std::tie(one.likely, one.latest, one.samples) ==
            std::tie(other.likely, other.latest, other.samples));
  RC_ASSERT(one.likely <= one.latest);
}

}  // namespace
}  // namespace slurmlens
