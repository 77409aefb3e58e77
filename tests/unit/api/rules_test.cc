// A fit says how old its rules are, and ends when its caller has gone.

#include "api_test.h"

namespace slurmlens::api {
namespace {

using namespace std::chrono_literals;
using collect::RunKind;
using testing::Contains;
using testing::Not;

using Fits = ApiTest;

TEST_F(Fits, OldLimitsAreNotFresh) {
  RefreshAll();
  const int64_t read_at = ToUnixTime(clock.now.wall);
  Pass(61s);
  for (const SourceId id : {SourceId::kNodes, SourceId::kJobs}) Refresh(id);
  for (const SourceId id : {SourceId::kLayout, SourceId::kAssociations})
    Refresh(id, RunKind::kRules);
  const auto old = Call(FindCapacity);
  EXPECT_TRUE(old.snapshot().stale());
  EXPECT_THAT(WarningCodes(old), Contains("rules_stale"));
  EXPECT_EQ(old.rules_read_at().seconds(), read_at);

  for (const SourceId id : {SourceId::kLayout, SourceId::kAssociations})
    Refresh(id, RunKind::kLimits);
  const auto renewed = Call(FindCapacity);
  EXPECT_FALSE(renewed.snapshot().stale());
  EXPECT_THAT(WarningCodes(renewed), Not(Contains("rules_stale")));
  EXPECT_EQ(renewed.rules_read_at().seconds(), read_at + 61);
}

TEST_F(Fits, OneWhoseCallerLeavesIsNotAnswered) {
  RefreshAll();
  int looks = 0;
  call_state.is_abandoned = [&] { return ++looks > 1; };
  EXPECT_THAT(Error(FindCapacity), testing::StartsWith("CANCELLED"));
}

}  // namespace
}  // namespace slurmlens::api
