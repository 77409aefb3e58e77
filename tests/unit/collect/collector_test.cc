// The sources' threads, on the real clock.

#include "collect/refresh/collector.h"

#include <future>

#include <gtest/gtest.h>

#include "support/fake_cluster.h"
#include "support/readings.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;
using test::Always;
using test::Failure;
using test::NodesUsing;
using test::OneJob;
using test::SourceOf;

class RunningCollector {
 public:
  RunningCollector(Timing timing, std::vector<Source> sources)
      : store(clock_, std::move(sources), timing, {}) {
    store.Subscribe([this](const auto&) {
      const MutexLock lock(mutex_);
      published_.NotifyAll();
    });
    collector.emplace(clock_, runner_, store);
  }

  SourceHealth Health(SourceId id) const { return store.Current()->snapshot.health(id); }

  bool Reaches(SourceId id, uint64_t runs) {
    const Tick deadline = clock_.Now().tick + 60s;
    const MutexLock lock(mutex_);
    while (Health(id).runs < runs && clock_.Now().tick < deadline)
      published_.Wait(mutex_, deadline);
    return Health(id).runs >= runs;
  }

 private:
  Clock clock_;
  test::FakeSlurm runner_;
  Mutex mutex_;
  CondVar published_;

 public:
  SnapshotStore store;
  std::optional<Collector> collector;
};

TEST(Collector, AHangingSourceHoldsUpNoOtherAndIsNotCalledAgain) {
  const std::array ids = {SourceId::kNodes, SourceId::kJobs, SourceId::kLayout};
  for (size_t hanging = 0; hanging < ids.size(); ++hanging) {
    SCOPED_TRACE(hanging);
    std::promise<void> entered;
    std::promise<void> release;
    std::atomic<int> calls = 0;
    std::vector sources = {Always(ids[0], NodesUsing(3)), Always(ids[1], OneJob()),
                           Always(ids[2], {})};
    sources[hanging] =
        SourceOf(ids[hanging], [&, released = release.get_future().share()](const Snapshot&) {
          if (++calls == 1) entered.set_value();
          released.wait();
          return Failure();
        });
    RunningCollector running({.interval = 5ms, .layout_interval = 5ms}, sources);
    EXPECT_EQ(entered.get_future().wait_for(60s), std::future_status::ready);
    for (const SourceId id : ids) {
      EXPECT_TRUE(id == ids[hanging] || running.Reaches(id, running.Health(id).runs + 3));
    }
    EXPECT_EQ(calls, 1);
    release.set_value();
  }
}

TEST(Collector, NoKindOfFailureEndsASourcesThread) {
  const Source source = SourceOf(SourceId::kLayout, [](const Snapshot& current) -> Reading {
    switch (current.health(SourceId::kLayout).runs) {
      case 0:
        return Failure();
      case 1:
        return {.status = absl::CancelledError("by someone")};
      case 2:
        throw std::bad_alloc();
      case 3:
        return {.apply = [](Snapshot&) { throw std::logic_error("while publishing"); }};
      default:
        return {};
    }
  });
  RunningCollector running({.interval = 5ms, .layout_interval = 24h}, {source});
  ASSERT_TRUE(running.Reaches(SourceId::kLayout, 5));
  EXPECT_TRUE(running.Health(SourceId::kLayout).up());
  EXPECT_EQ(running.Health(SourceId::kLayout).failures, 4U);
}

TEST(Collector, AnUnknownNodeBringsTheLayoutForward) {
  const Reading no_nodes{.apply = [](Snapshot& next) {
    next.layout = {.nodes = std::make_shared<NodeLayout>(),
                   .partitions = std::make_shared<std::vector<Partition>>()};
  }};
  std::atomic<bool> node_added = false;
  const Source nodes = SourceOf(
      SourceId::kNodes, [&](const Snapshot&) { return node_added ? NodesUsing(3) : Reading(); });
  RunningCollector running({.interval = 5ms, .layout_interval = 24h},
                           {nodes, Always(SourceId::kLayout, no_nodes)});
  ASSERT_TRUE(running.Reaches(SourceId::kLayout, 1));
  ASSERT_TRUE(running.Reaches(SourceId::kNodes, running.Health(SourceId::kNodes).runs + 5));
  EXPECT_EQ(running.Health(SourceId::kLayout).runs, 1U);
  node_added = true;
  EXPECT_TRUE(running.Reaches(SourceId::kLayout, 2));
}

}  // namespace
}  // namespace slurmlens::collect
