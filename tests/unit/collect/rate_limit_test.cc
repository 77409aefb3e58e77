#include "collect/lookups/rate_limit.h"

#include <future>

#include <gmock/gmock.h>

#include "collect/lookups/job_lookups.h"
#include "collect/process/replay_runner.h"
#include "support/fake_cluster.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;

const Tick kNoon = Tick() + 12h;

TEST(TokenBucket, AllowsABurstOfTenAndThenOneASecond) {
  TokenBucket bucket;
  for (int i = 0; i < 10; ++i) EXPECT_EQ(bucket.Reserve(kNoon), kNoon);
  EXPECT_EQ(bucket.Reserve(kNoon), kNoon + 1s);
  EXPECT_EQ(bucket.Reserve(kNoon), kNoon + 2s);
  EXPECT_EQ(bucket.Reserve(kNoon + 1h), kNoon + 1h);
}

TEST(LookupBudget, WhatNobodyWaitsForLeavesTokensAndIsNotStarved) {
  test::FakeClock clock;
  LookupBudget budget(clock);
  int taken = 0;
  while (budget.TakeIfSpare()) ++taken;
  EXPECT_EQ(taken, 8);
  // Lookups now use all that comes.
  for (int second = 1; second <= 30; ++second) {
    clock.now.tick += 1s;
    ASSERT_TRUE(budget.Take());
    EXPECT_EQ(budget.TakeIfSpare(), second == 30) << second;
  }
}

TEST(TokenBucket, ASlowCommandCostsUpToTheWholeBurst) {
  TokenBucket bucket;
  bucket.Reserve(kNoon);
  bucket.Charge(1min);
  EXPECT_EQ(bucket.Reserve(kNoon), kNoon + 1s);
}

TEST(LookupQueue, AClientWithThousandsOfIdsDoesNotKeepAnotherOutOfTheBatch) {
  LookupQueue queue;
  for (uint32_t id = 1; id <= LookupQueue::kMaxPerClient; ++id)
    ASSERT_TRUE(queue.Ask(1, {.number = id}, kNoon).ok());
  EXPECT_TRUE(absl::IsResourceExhausted(queue.Ask(1, {.number = 9000}, kNoon)));
  ASSERT_TRUE(queue.Ask(2, {.number = 9001}, kNoon).ok());
  const std::vector<LookupKey> batch = queue.NextBatch(kNoon);
  EXPECT_EQ(batch.size(), LookupQueue::kMaxBatch);
  EXPECT_EQ(batch.back().number, 9001U);
}

TEST(LookupQueue, ARequestThatIsNotRepeatedExpires) {
  LookupQueue queue;
  ASSERT_TRUE(queue.Ask(1, {.number = 7}, kNoon).ok());
  EXPECT_TRUE(queue.HasOpen(kNoon + 2s));
  EXPECT_FALSE(queue.HasOpen(kNoon + 4s));
}

TEST(RateLimitedLookups, TheOldestResultsAreEvicted) {
  const Clock clock;
  ReplayRunner runner(FIXTURES_DIR "/25.11");
  std::array<std::promise<void>, 6> found;
  size_t count = 0;
  RateLimitedLookups lookups(
      clock, runner, [] { return LookupSettings(); }, [&] { found.at(count++).set_value(); },
      /*cache_bytes=*/1);
  for (uint32_t id = 1; id <= found.size(); ++id) {
    ASSERT_TRUE(lookups.Ask(1, {.number = id}, {}, Tick::max()).ok());
    found[id - 1].get_future().wait();
  }
  EXPECT_EQ(lookups.Find({.number = 1}), nullptr);
  EXPECT_EQ(lookups.Find({.number = 2})->jobs->Find({2})[0].exit_code, 3);
}

// A call finds no result, the lookup ends, and only then does the call ask for it.
TEST(RateLimitedLookups, ALookupThatHasJustEndedIsNotRepeated) {
  const Clock clock;
  const Tick began = clock.Now().tick;
  ReplayRunner runner(FIXTURES_DIR "/25.11");
  std::array<std::promise<void>, 2> found;
  size_t count = 0;
  RateLimitedLookups lookups(
      clock, runner, [] { return LookupSettings(); }, [&] { found.at(count++).set_value(); });
  ASSERT_TRUE(lookups.Ask(1, {.number = 1}, {}, began).ok());
  found[0].get_future().wait();
  const auto first = lookups.Find({.number = 1});
  ASSERT_TRUE(lookups.Ask(1, {.number = 1}, {}, began).ok());
  ASSERT_TRUE(lookups.Ask(1, {.number = 2}, {}, began).ok());
  found[1].get_future().wait();
  EXPECT_EQ(lookups.Find({.number = 1}), first);
}

}  // namespace
}  // namespace slurmlens::collect
