#include "collect/process/replay_runner.h"

#include <filesystem>

#include <gmock/gmock.h>

#include "collect/history/ended_jobs.h"
#include "collect/lookups/identity_commands.h"
#include "collect/refresh/collector.h"
#include "support/fake_cluster.h"

namespace slurmlens::collect {
namespace {

using test::Must;
using testing::ElementsAre;

// A copy of fixtures/25.11.
class Replay : public testing::Test {
 protected:
  Replay() { std::filesystem::copy(FIXTURES_DIR "/25.11", folder); }
  ~Replay() override { std::filesystem::remove_all(folder); }

  Snapshot ReadWithout(std::initializer_list<const char*> files) {
    for (const char* file : files) std::filesystem::remove(folder + "/" + file);
    const Clock clock;
    SnapshotStore store(clock, EnabledSources({}), {}, {});
    RunEachSourceOnce(clock, runner, store);
    return store.Current()->snapshot;
  }

  const std::string folder = fmt::format("{}replay-{}", testing::TempDir(), getpid());
  ReplayRunner runner{folder};
  const GpuGres gpu_gres;
};

TEST_F(Replay, WithoutAConfigurationItServesNodesButNoJobs) {
  const auto visibility = usage::VisibilityOf(ReadWithout({"scontrol-config.txt"}), {}, false);
  EXPECT_EQ(visibility.nodes, usage::Access::kOpen);
  EXPECT_EQ(visibility.jobs, usage::Access::kAwaitsController);
}

TEST_F(Replay, WithAConfigurationItsPrivateDataDecides) {
  EXPECT_FALSE(ReadWithout({}).health(SourceId::kNodes).is_public);
}

TEST_F(Replay, WithoutSlurmdbdsConfigurationItServesJobs) {
  EXPECT_EQ(usage::VisibilityOf(ReadWithout({"sacctmgr-config.txt"}), {}, false).jobs,
            usage::Access::kOpen);
}

TEST_F(Replay, TheHistoryIsWholeForTheDayBeforeTheRecording) {
  const Snapshot snapshot = ReadWithout({});
  EXPECT_LT(snapshot.history->now, 1798188541U + 3600);  // Job 1 was submitted then.
  EXPECT_EQ(snapshot.history->now - snapshot.history->CoveredSince(), 86400U);
}

TEST_F(Replay, SacctGivesOnlyTheJobsThatEndedInTheRange) {
  const EndedJobs accounting(runner, gpu_gres, 2511);
  const JobTable all = Must(accounting.In({1, UINT32_MAX - 1})).jobs;
  const UnixTime end = all.jobs.at(0).end_time.value_or(0);
  const JobTable some = Must(accounting.In({end, end})).jobs;
  EXPECT_EQ(std::ssize(some.jobs),
            std::ranges::count_if(all.jobs, [&](const Job& job) { return job.end_time == end; }));
  EXPECT_LT(some.jobs.size(), all.jobs.size());
  EXPECT_TRUE(Must(accounting.In({1, 1000})).jobs.jobs.empty());
}

TEST_F(Replay, IdKnowsTheRecordedUsersAndThisMachines) {
  EXPECT_THAT(Must(AskGroupsOfUser(runner, "ana")), ElementsAre("ana", "lab-vision"));
  EXPECT_TRUE(absl::IsNotFound(AskGroupsOfUser(runner, "root").status()));
  EXPECT_THAT(Must(AskUidOfName(runner, "ana")), ElementsAre("6001"));
  EXPECT_THAT(Must(AskUidOfName(runner, "root")), ElementsAre("0"));
}

}  // namespace
}  // namespace slurmlens::collect
