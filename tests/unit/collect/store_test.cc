// What readers see between the runs of sources.

#include <gtest/gtest.h>

#include "support/fake_cluster.h"
#include "support/readings.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;
using test::Failure;
using test::NodesUsing;
using test::OneJob;

constexpr SourceId kNodes = SourceId::kNodes;
constexpr SourceId kJobs = SourceId::kJobs;

class Store : public testing::Test {
 protected:
  void Attempt(SourceId id, const Reading& reading, Duration takes = 0s) {
    const Moment started = clock_.now;
    Pass(takes);
    store_.Record(store_.sources()[static_cast<size_t>(id)],
                  {.runner = test::FakeSlurm(), .started = started, .readings = {reading}});
  }

  void Pass(Duration time) {
    clock_.Pass(time);
    store_.Age();
  }

  SourceHealth Health(SourceId id) const { return store_.Current()->snapshot.health(id); }

  static std::optional<uint64_t> IdleGpus(const std::shared_ptr<const usage::Analysis>& data) {
    if (!data->cluster) return std::nullopt;
    return data->cluster->total().gpus[usage::State::kIdle];
  }
  std::optional<uint64_t> IdleGpus() const { return IdleGpus(store_.Current()); }

  test::FakeClock clock_;
  SnapshotStore store_{clock_, EnabledSources({}), {.interval = 30s, .max_age = 15min}, {}};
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
  EXPECT_EQ(MessageOf(health.status), "no controller");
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

TEST_F(Store, OneSlowRunStretchesNothingAndIsSoonStale) {
  Attempt(kJobs, OneJob(), 1s);
  Attempt(kJobs, OneJob(), 40s);
  EXPECT_EQ(Health(kJobs).period, 30s);
  Pass(51s);
  EXPECT_EQ(Health(kJobs).freshness, Freshness::kStale);
}

TEST_F(Store, SlowFailuresStretchNothing) {
  for (int i = 0; i < 3; ++i) Attempt(kJobs, Failure(), 60s);
  Attempt(kJobs, OneJob(), 20s);
  EXPECT_EQ(Health(kJobs).period, 30s);
}

TEST_F(Store, AReloadKeepsTheSumsUnlessTheRulesChange) {
  Attempt(kNodes, NodesUsing(3));
  const auto cluster = store_.Current()->cluster;
  store_.Configure({.interval = 10s}, {});
  EXPECT_EQ(store_.Current()->cluster, cluster);
  store_.Configure({}, {.gpu_model_features = {"a100"}});
  EXPECT_NE(store_.Current()->cluster, cluster);
}

TEST_F(Store, ASourceThatIsAlwaysSlowIsJudgedByItsStretchedPeriod) {
  Attempt(kNodes, NodesUsing(3), 10s);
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

}  // namespace
}  // namespace slurmlens::collect
