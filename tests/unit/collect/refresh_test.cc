// When sources run, and what readers see between their runs.

#include <atomic>
#include <future>

#include <gtest/gtest.h>

#include "collect/collector.h"
#include "support/builders.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;
using test::JobsWith;
using test::NodesWith;

constexpr SourceId kNodes = SourceId::kNodes;
constexpr SourceId kJobs = SourceId::kJobs;
constexpr SourceId kLayout = SourceId::kLayout;

TEST(Schedule, ASlowSourceRunsATenthOfTheTime) {
  EXPECT_EQ(Stretch(30s, 3s), 30s);
  EXPECT_EQ(Stretch(30s, 8s), 80s);
}

TEST(Schedule, BackOffDoublesUpToFourIntervals) {
  const auto after = [](int failures) { return Backoff({}, kNodes, failures, 0s, 0); };
  EXPECT_EQ(after(1), 30s);
  EXPECT_EQ(after(2), 60s);
  EXPECT_EQ(after(3), 120s);
  EXPECT_EQ(after(1000000), 120s);
}

TEST(Schedule, AFailedLayoutIsRetriedBeforeItsPeriodEnds) {
  EXPECT_EQ(Backoff({}, kLayout, 1, 0s, 0), 30s);
  EXPECT_EQ(Backoff({}, kLayout, 9, 0s, 0), 5min);
  EXPECT_EQ(Backoff({.interval = 2h}, kLayout, 1, 0s, 0), 5min);
}

TEST(Schedule, JitterAddsUpToAQuarter) { EXPECT_EQ(Backoff({}, kJobs, 2, 0s, 1), 75s); }

TEST(Schedule, ASlowFailureRestsForTwentyIntervalsAtMost) {
  EXPECT_EQ(Backoff({}, kJobs, 1, 20s, 0), 200s);
  EXPECT_EQ(Backoff({}, kJobs, 1, 5min, 0), 5min + 20 * 30s);
}

Freshness FreshnessAt(Duration age, Duration period) {
  return FreshnessOf({.collected = Moment(), .period = period}, {.max_age = 15min}, Tick() + age);
}

TEST(Schedule, DataIsStaleAfterThreePeriodsAndWithdrawnAfterMaxAge) {
  EXPECT_EQ(FreshnessOf({}, {}, Tick()), Freshness::kNever);
  EXPECT_EQ(FreshnessAt(90s, 30s), Freshness::kFresh);
  EXPECT_EQ(FreshnessAt(91s, 30s), Freshness::kStale);
  EXPECT_EQ(FreshnessAt(15min, 30s), Freshness::kStale);
  EXPECT_EQ(FreshnessAt(15min + 1s, 30s), Freshness::kWithdrawn);
}

TEST(Schedule, DataThatIsNotStaleOutlivesMaxAge) {
  EXPECT_EQ(FreshnessAt(2h, 1h), Freshness::kFresh);
  EXPECT_EQ(FreshnessAt(3h + 1s, 1h), Freshness::kWithdrawn);
}

Reading NodesUsing(int gpus) {
  const auto table = NodesWith(
      {{.state = "mixed", .gres = "gpu:a100:8", .used = fmt::format("gpu:a100:{}", gpus)}});
  return {.apply = [table](Snapshot& snapshot) { snapshot.nodes = table; }};
}

Reading OneJob() {
  return {.apply = [table = JobsWith({{.id = "7"}})](Snapshot& next) { next.jobs = table; }};
}

Reading Failure() { return {.status = Unavailable("no controller")}; }

struct FakeClock : Clock {
  Moment Now() const override { return now; }
  Moment now{Tick() + 1h, WallTime() + 500000h};
};

class Store : public testing::Test {
 protected:
  void Attempt(SourceId id, const Reading& reading, Duration takes = 0s) {
    const Moment started = clock_.now;
    Pass(takes);
    store_.Record(id, reading, started);
  }

  void Pass(Duration time) {
    clock_.now = {clock_.now.tick + time, clock_.now.wall + time};
    store_.Age();
  }

  SourceHealth Health(SourceId id) const { return store_.Current()->snapshot.health(id); }

  static std::optional<uint64_t> IdleGpus(const std::shared_ptr<const usage::Analysis>& data) {
    if (!data->cluster) return std::nullopt;
    return data->cluster->total().gpus[usage::State::kIdle];
  }
  std::optional<uint64_t> IdleGpus() const { return IdleGpus(store_.Current()); }

  FakeClock clock_;
  SnapshotStore store_{clock_, {.interval = 30s, .max_age = 15min}, {}};
};

TEST_F(Store, AFailedFirstReadingIsNotAnEmptyCluster) {
  Attempt(kNodes, Failure());
  EXPECT_EQ(IdleGpus(), std::nullopt);
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kNever);
}

TEST_F(Store, AFailureKeepsTheLastGoodDataAndItsTime) {
  const WallTime read_at = clock_.now.wall;
  Attempt(kNodes, NodesUsing(3), 2s);
  Pass(28s);
  Attempt(kNodes, Failure());
  EXPECT_EQ(IdleGpus(), 5U);
  const SourceHealth health = Health(kNodes);
  EXPECT_EQ(health.error, "no controller");
  EXPECT_EQ(health.freshness, Freshness::kFresh);
  EXPECT_EQ(health.collected.value_or(Moment()).wall, read_at);
  EXPECT_EQ(health.last_attempt, read_at + 30s);
  EXPECT_EQ(health.runs, 2U);
  EXPECT_EQ(health.failures, 1U);
}

TEST_F(Store, OldDataGoesStaleThenIsWithdrawnUntilTheNextSuccess) {
  Attempt(kNodes, NodesUsing(3));
  Pass(91s);
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kStale);
  EXPECT_EQ(IdleGpus(), 5U);
  Pass(14min);
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kWithdrawn);
  EXPECT_EQ(IdleGpus(), std::nullopt);
  Attempt(kNodes, NodesUsing(6));
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kFresh);
  EXPECT_EQ(IdleGpus(), 2U);
}

TEST_F(Store, EachSourceHasItsOwnAge) {
  Attempt(kJobs, OneJob());
  ASSERT_NE(store_.Current()->queue, nullptr);
  Pass(16min);
  Attempt(kNodes, NodesUsing(3));
  EXPECT_EQ(store_.Current()->queue, nullptr);
  EXPECT_EQ(IdleGpus(), 5U);
}

TEST_F(Store, ASlowSourceIsJudgedByItsStretchedPeriod) {
  Attempt(kNodes, NodesUsing(3), 10s);
  EXPECT_EQ(Health(kNodes).period, 100s);
  Pass(290s);
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kFresh);
  Pass(1s);
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kStale);
}

TEST_F(Store, JumpsOfTheWallClockNeitherAgeNorRenewData) {
  Attempt(kNodes, NodesUsing(3));
  clock_.now.wall += 24h;
  Pass(1s);
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kFresh);
  clock_.now.wall -= 48h;
  Pass(90s);
  EXPECT_EQ(Health(kNodes).freshness, Freshness::kStale);
}

TEST_F(Store, AReadersSnapshotNeverChanges) {
  Attempt(kNodes, NodesUsing(3));
  const auto held = store_.Current();
  Attempt(kNodes, NodesUsing(8));
  EXPECT_EQ(IdleGpus(held), 5U);
  EXPECT_EQ(IdleGpus(), 0U);
}

TEST_F(Store, SumsOverUnchangedDataAreShared) {
  Attempt(kNodes, NodesUsing(3));
  const auto cluster = store_.Current()->cluster;
  Attempt(kJobs, OneJob());
  Attempt(kNodes, Failure());
  EXPECT_EQ(store_.Current()->cluster, cluster);
}

TEST_F(Store, OnlyAttemptsAndChangesOfFreshnessArePublished) {
  std::vector<Freshness> heard;
  store_.Subscribe(
      [&](const auto& data) { heard.push_back(data->snapshot.health(kNodes).freshness); });
  Attempt(kNodes, NodesUsing(3));
  for (int minute = 0; minute < 20; ++minute) Pass(1min);
  EXPECT_EQ(heard, (std::vector{Freshness::kNever, Freshness::kFresh, Freshness::kStale,
                                Freshness::kWithdrawn}));
}

// A store on the real clock, for a Collector's threads.
class WatchedStore {
 public:
  explicit WatchedStore(Timing timing) : store(clock, timing, {}) {
    store.Subscribe([this](const auto&) {
      const std::lock_guard lock(mutex_);
      published_.notify_all();
    });
  }

  uint64_t Runs(SourceId id) const { return store.Current()->snapshot.health(id).runs; }

  bool Reaches(SourceId id, uint64_t runs) {
    std::unique_lock lock(mutex_);
    return published_.wait_for(lock, 60s, [&] { return Runs(id) >= runs; });
  }

  Clock clock;
  SnapshotStore store;

 private:
  std::mutex mutex_;
  std::condition_variable published_;
};

Source Always(Reading reading) {
  return [reading = std::move(reading)](const Snapshot&) { return reading; };
}

TEST(Collector, AHangingSourceHoldsUpNoOtherAndIsNotCalledAgain) {
  for (const SourceId hanging : {kNodes, kJobs, kLayout}) {
    SCOPED_TRACE(NameOf(hanging));
    WatchedStore watched({.interval = 5ms, .layout_interval = 5ms});
    std::promise<void> entered;
    std::promise<void> release;
    std::atomic<int> calls = 0;
    std::map<SourceId, Source> sources = {
        {kNodes, Always(NodesUsing(3))}, {kJobs, Always(OneJob())}, {kLayout, Always({})}};
    sources[hanging] = [&, released = release.get_future().share()](const Snapshot&) {
      if (++calls == 1) entered.set_value();
      released.wait();
      return Failure();
    };
    const Collector collector(watched.clock, watched.store, sources);
    EXPECT_EQ(entered.get_future().wait_for(60s), std::future_status::ready);
    for (const SourceId id : {kNodes, kJobs, kLayout}) {
      EXPECT_TRUE(id == hanging || watched.Reaches(id, watched.Runs(id) + 3)) << NameOf(id);
    }
    EXPECT_EQ(calls, 1);
    release.set_value();
  }
}

TEST(Collector, AFailingSourceIsTriedUntilItRecovers) {
  WatchedStore watched({.interval = 5ms});
  const Source third_time = [](const Snapshot& current) {
    return current.health(kNodes).runs < 2 ? Failure() : NodesUsing(3);
  };
  const Collector collector(watched.clock, watched.store, {{kNodes, third_time}});
  ASSERT_TRUE(watched.Reaches(kNodes, 3));
  const SourceHealth health = watched.store.Current()->snapshot.health(kNodes);
  EXPECT_TRUE(health.up());
  EXPECT_EQ(health.failures, 2U);
}

TEST(Collector, AnUnknownNodeBringsTheLayoutForward) {
  WatchedStore watched({.interval = 5ms, .layout_interval = 24h});
  const Reading no_nodes{.apply = [](Snapshot& next) {
    next.layout = {.nodes = std::make_shared<NodeDetailsByName>(),
                   .partitions = std::make_shared<std::vector<Partition>>()};
  }};
  std::atomic<bool> node_added = false;
  const Source nodes = [&](const Snapshot&) { return node_added ? NodesUsing(3) : Reading(); };
  const Collector collector(watched.clock, watched.store,
                            {{kNodes, nodes}, {kLayout, Always(no_nodes)}});
  ASSERT_TRUE(watched.Reaches(kLayout, 1));
  ASSERT_TRUE(watched.Reaches(kNodes, watched.Runs(kNodes) + 5));
  EXPECT_EQ(watched.Runs(kLayout), 1U);
  node_added = true;
  EXPECT_TRUE(watched.Reaches(kLayout, 2));
}

}  // namespace
}  // namespace slurmlens::collect
