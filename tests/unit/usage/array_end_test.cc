#include "usage/descriptions/array_end.h"

#include <gtest/gtest.h>

namespace slurmlens::usage {
namespace {

constexpr UnixTime kSweepNow = 100000;

class ArrayEnd : public testing::Test {
 protected:
  Job& Add(Phase phase) {
    Job& task = tasks_.emplace_back(Job{.phase = phase, .reason_class = ReasonClass::kEligible});
    task.time_limit_seconds = 3600;
    return task;
  }
  void Ended(uint32_t seconds, Phase phase = Phase::kSucceeded) {
    Job& task = Add(phase);
    task.start_time = 1000;
    task.end_time = 1000 + seconds;
  }
  void Runs(uint32_t seconds) {
    Job& task = Add(Phase::kRunning);
    task.start_time = kSweepNow - seconds;
    task.expected_end_time = kSweepNow - seconds + 3600;
  }
  // In seconds from now, or -1.
  int64_t End(std::optional<ArrayStart> start = std::nullopt) const {
    std::vector<const Job*> members;
    for (const Job& task : tasks_) members.push_back(&task);
    return int64_t{LikelyEndOfTasks(members, kSweepNow, start).value_or(kSweepNow - 1)} - kSweepNow;
  }

  std::vector<Job> tasks_;
};

TEST_F(ArrayEnd, GoesByTheTimeLimitUntilThreeTasksHaveSucceeded) {
  Runs(100);
  Runs(200);
  Add(Phase::kPending).tasks = 4;
  Ended(500);
  Ended(595);
  Ended(1, Phase::kFailed);
  EXPECT_EQ(End(), 3500 + 2 * 3600);
  Ended(400);
  EXPECT_EQ(End(), 500 + 2 * 600);
}

TEST_F(ArrayEnd, ATaskThatHasOutlastedTheOthersNeedsAsLongAgainWithinItsLimit) {
  for (int i = 0; i < 3; ++i) Ended(95);
  Runs(700);
  EXPECT_EQ(End(), 700);
  Runs(2000);
  EXPECT_EQ(End(), 1600);
}

TEST_F(ArrayEnd, WithoutARunningTaskItNeedsAStartAndAHeldTaskLeavesNoEnd) {
  Add(Phase::kPending).tasks = 9;
  EXPECT_EQ(End(), -1);
  EXPECT_EQ(End(ArrayStart{kSweepNow + 50, 4}), 50 + 3 * 3600);
  Add(Phase::kPending).reason_class = ReasonClass::kHeld;
  EXPECT_EQ(End(ArrayStart{kSweepNow + 50, 4}), -1);
}

}  // namespace
}  // namespace slurmlens::usage
