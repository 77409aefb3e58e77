// The source table's commands, and what each leaves in the snapshot.

#include <gmock/gmock.h>

#include "support/fake_cluster.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Sources : public testing::Test, public test::FakeCluster {
 protected:
  std::string Error(SourceId id) const { return MessageOf(health(id).status); }
};

TEST(SourceTable, EachSourceHasOneRowInOrderAndANameOfItsOwn) {
  SourceSettings everything{.write_cache = "folder", .gpu_usage = {.is_recorded = true}};
  for (const Source& source : SourcesOnRequest()) everything.requested.insert(source.id);
  std::set<std::string_view> names;
  for (const Source& source : EnabledSources(everything)) {
    EXPECT_EQ(static_cast<size_t>(source.id), names.size()) << source.name;
    EXPECT_FALSE(std::ranges::all_of(source.commands, &SourceCommand::optional)) << source.name;
    names.insert(source.name);
  }
  EXPECT_EQ(names.size(), static_cast<size_t>(SourceId::kCount));
}

TEST_F(Sources, EveryCommandHasARecordingThatReads) {
  for (const char* recording : {"sacctmgr-qos.txt", "scontrol-assoc-mgr.txt"})
    slurm.answers[recording] = test::ReadFixture("limits", recording);
  slurm.answers["sacctmgr-events.txt"] = test::ReadFixture("usage", "sacctmgr-events.txt");
  RefreshAll();
  for (const Source& source : store.sources()) {
    for (const CommandHealth& command : health(source.id).commands) {
      EXPECT_EQ(command.freshness, Freshness::kFresh) << command.name << ": " << command.status;
    }
  }
}

TEST_F(Sources, NodesAndJobsShareOneVersion) {
  slurm.answers["version.txt"] = "slurm 26.05.3\n";
  for (const SourceId id : {SourceId::kJobs, SourceId::kNodes, SourceId::kJobs}) Refresh(id);
  EXPECT_THAT(slurm.asked, ElementsAre("version.txt", "squeue.txt", "sinfo.txt", "squeue.txt"));
  EXPECT_EQ(snapshot().commands_version->text, "26.05.3");
  EXPECT_THAT(slurm.command_lines, Contains(HasSubstr(",Exclusive:")).Times(2));
}

TEST_F(Sources, AnUpgradeIsNoticedAfterAFailureOrWithTheLayout) {
  Refresh(SourceId::kNodes);
  slurm.answers["version.txt"] = "slurm 26.05.3\n";
  slurm.Fail("sinfo.txt");
  Refresh(SourceId::kNodes);
  Refresh(SourceId::kNodes);
  EXPECT_EQ(snapshot().commands_version->release, 2605);
  slurm.answers["version.txt"] = "slurm 26.11.0\n";
  Refresh(SourceId::kLayout);
  EXPECT_EQ(snapshot().commands_version->release, 2611);
}

TEST_F(Sources, AnOldSlurmGetsAClearMessageAndNoNumbers) {
  slurm.answers["version.txt"] = "slurm-wlm 20.11.4\n";
  RefreshAll();
  for (const SourceId id : {SourceId::kNodes, SourceId::kJobs}) {
    EXPECT_EQ(Error(id), "Slurm 20.11.4 is too old: slurmlens needs Slurm 21.08 or later");
  }
  EXPECT_FALSE(snapshot().nodes || snapshot().jobs);
}

TEST_F(Sources, EachRunHasANewSeparator) {
  for (const SourceId id : {SourceId::kNodes, SourceId::kJobs, SourceId::kNodes, SourceId::kJobs})
    Refresh(id);
  slurm.command_lines.erase("--version");
  EXPECT_EQ(slurm.command_lines.size(), 4U);
}

TEST_F(Sources, AnEmptyQueueIsNoFailureButNoOutputIs) {
  slurm.answers["squeue.txt"] = test::SqueueOutput({});
  Refresh(SourceId::kJobs);
  ASSERT_NE(snapshot().jobs, nullptr);
  EXPECT_TRUE(snapshot().jobs->jobs.empty());
  slurm.answers["squeue.txt"] = "";
  Refresh(SourceId::kJobs);
  EXPECT_EQ(Error(SourceId::kJobs), "squeue: there is no output");
}

TEST_F(Sources, AnUnreadableRecordIsSkippedAndCounted) {
  slurm.answers["sinfo.txt"] =
      test::SinfoOutput({{.name = "a"}, {.name = "b", .cpus = "many"}, {.name = "c"}});
  Refresh(SourceId::kNodes);
  EXPECT_TRUE(health(SourceId::kNodes).up());
  EXPECT_EQ(health(SourceId::kNodes).skipped.count, 1U);
  EXPECT_EQ(snapshot().nodes->nodes.size(), 2U);
}

TEST_F(Sources, ACommandThatFailsKeepsItsDataUntilMaxAgeAndCostsNoOther) {
  Refresh(SourceId::kLayout);
  const Layout before = snapshot().layout;
  slurm.Fail("scontrol-reservations.txt");
  slurm.answers["scontrol-partitions.txt"] = "PartitionName=new\n   State=UP\n\n";
  Refresh(SourceId::kLayout);
  EXPECT_EQ(Error(SourceId::kLayout), "scontrol show reservations: no controller");
  EXPECT_EQ(snapshot().layout.reservations, before.reservations);
  EXPECT_NE(snapshot().layout.partitions, before.partitions);
  Pass(16min);
  Refresh(SourceId::kLayout);
  EXPECT_EQ(snapshot().layout.reservations, nullptr);
  EXPECT_NE(snapshot().layout.partitions, nullptr);
  EXPECT_EQ(health(SourceId::kLayout).freshness, Freshness::kStale);
}

TEST_F(Sources, TheLastKnownPrivateDataOutlivesMaxAge) {
  RefreshAll();
  Pass(16min);
  EXPECT_EQ(health(SourceId::kLayout).freshness, Freshness::kWithdrawn);
  EXPECT_FALSE(snapshot().layout.partitions || snapshot().accounting.associations);
  EXPECT_TRUE(snapshot().layout.config && snapshot().accounting.config);
}

TEST_F(Sources, ARetryRunsOnlyWhatFailed) {
  slurm.answers["scontrol-assoc-mgr.txt"] = test::ReadFixture("limits", "scontrol-assoc-mgr.txt");
  slurm.Fail("scontrol-nodes.txt");
  Refresh(SourceId::kLayout);
  slurm.answers.clear();
  slurm.asked.clear();
  Refresh(SourceId::kLayout, RunKind::kRetry);
  EXPECT_THAT(slurm.asked, ElementsAre("scontrol-nodes.txt"));
  EXPECT_TRUE(health(SourceId::kLayout).up());
}

TEST_F(Sources, AfterATimeoutTheOtherCommandsWaitAndThenGoFirst) {
  slurm.answers["scontrol-partitions.txt"] = absl::DeadlineExceededError("timed out");
  Refresh(SourceId::kLayout);
  EXPECT_THAT(slurm.asked, ElementsAre("scontrol-config.txt", "scontrol-partitions.txt"));
  EXPECT_EQ(Error(SourceId::kLayout), "scontrol show partitions: timed out");
  Refresh(SourceId::kLayout, RunKind::kRetry);
  EXPECT_TRUE(snapshot().layout.nodes && snapshot().layout.reservations);
}

TEST_F(Sources, AnOptionalCommandFailsAlone) {
  slurm.Fail("sacctmgr-users.txt");
  Refresh(SourceId::kAssociations);
  const SourceHealth associations = health(SourceId::kAssociations);
  EXPECT_TRUE(associations.up());
  EXPECT_EQ(associations.failures, 0U);
  EXPECT_EQ(associations.commands.at(2).name, "sacctmgr show users");
  EXPECT_TRUE(associations.commands.at(2).failed());
}

TEST_F(Sources, WithoutSlurmdbdItsSourcesAreAbsentAndNotRun) {
  slurm.answers["scontrol-config.txt"] = "PrivateData = none\nAccountingStorageType = (null)\n";
  RefreshAll();
  EXPECT_TRUE(health(SourceId::kAssociations).absent && health(SourceId::kFairShare).absent);
  EXPECT_THAT(slurm.asked, testing::Not(Contains(testing::StartsWith("sacctmgr"))));
}

}  // namespace
}  // namespace slurmlens::collect
