#include "collect/refresh/schedule.h"

#include <gtest/gtest.h>

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;

TEST(Schedule, ASlowSourceRunsATenthOfTheTime) {
  EXPECT_EQ(Stretch(30s, 3s), 30s);
  EXPECT_EQ(Stretch(30s, 8s), 80s);
}

TEST(Schedule, ItTakesTwoSlowRunsToStretchAndOneQuickRunToRecover) {
  EXPECT_EQ(UsualDuration({40s, 1s, 1s}), 1s);
  EXPECT_EQ(UsualDuration({40s, 30s, 1s}), 30s);
  EXPECT_EQ(UsualDuration({1s, 40s, 30s}), 1s);
}

TEST(Schedule, AFailureIsRetriedWithinTwoIntervals) {
  EXPECT_EQ(RetryDelay(30s, 1, 0), 30s);
  EXPECT_EQ(RetryDelay(30s, 2, 0), 60s);
  EXPECT_EQ(RetryDelay(30s, 1000000, 0), 60s);
  EXPECT_EQ(RetryDelay(30s, 2, 1), 45s);
}

Freshness FreshnessAt(Duration age, Duration period) {
  return FreshnessOf({.collected = Moment()}, period, {.max_age = 15min}, Tick() + age);
}

TEST(Schedule, DataIsStaleAfterThreePeriodsAndWithdrawnAfterMaxAge) {
  EXPECT_EQ(FreshnessOf({}, 30s, {}, Tick()), Freshness::kNever);
  EXPECT_EQ(FreshnessAt(90s, 30s), Freshness::kFresh);
  EXPECT_EQ(FreshnessAt(91s, 30s), Freshness::kStale);
  EXPECT_EQ(FreshnessAt(15min, 30s), Freshness::kStale);
  EXPECT_EQ(FreshnessAt(15min + 1s, 30s), Freshness::kWithdrawn);
}

TEST(Schedule, DataThatIsNotStaleOutlivesMaxAge) {
  EXPECT_EQ(FreshnessAt(2h, 1h), Freshness::kFresh);
  EXPECT_EQ(FreshnessAt(3h + 1s, 1h), Freshness::kWithdrawn);
}

}  // namespace
}  // namespace slurmlens::collect
