#include "usage/counting/queue.h"

#include <gtest/gtest.h>

#include "support/builders.h"
#include "support/spelling.h"
#include "usage/analysis/analysis.h"
#include "usage/counting/job_gpus.h"

namespace slurmlens::usage {
namespace {

using test::JobsWith;
using test::NodesWith;
using test::SnapshotWith;
using test::Spell;
using test::SqueueRow;

// "ana 9/2/24/8": running, suspended, pending and eligible GPUs.
std::string Gpus(const std::vector<UsageTotals>& all_totals) {
  std::vector<std::string> words;
  words.reserve(all_totals.size());
  for (const UsageTotals& totals : all_totals) {
    words.push_back(fmt::format("{} {}/{}/{}/{}", totals.name, totals.gpus.running,
                                totals.gpus.suspended, totals.gpus.pending, totals.eligible_gpus));
  }
  return Join(words, ", ");
}

Queue QueueWith(const std::vector<SqueueRow>& rows) { return {JobsWith(rows), nullptr, {}}; }
std::string UserGpus(const std::vector<SqueueRow>& rows) {
  return Gpus(QueueWith(rows).totals.cluster.users);
}

TEST(UsageTotals, GpusCountByTheJobsPhase) {
  constexpr std::pair<const char*, std::string_view> kCases[] = {{"RUNNING", "ana 4/0/0/0"},
                                                                 {"CONFIGURING", "ana 4/0/0/0"},
                                                                 {"SUSPENDED", "ana 0/4/0/0"},
                                                                 {"PENDING", "ana 0/0/4/4"},
                                                                 {"REQUEUED", "ana 0/0/4/4"},
                                                                 {"COMPLETING", "ana 0/0/0/0"},
                                                                 {"STAGE_OUT", "ana 0/0/0/0"},
                                                                 {"COMPLETED", ""},
                                                                 {"TIMEOUT", ""},
                                                                 {"HIBERNATING", ""}};
  for (const auto& [state, gpus] : kCases) {
    EXPECT_EQ(UserGpus({{.state = state, .tres = "gres/gpu=4"}}), gpus) << state;
  }
}

TEST(UsageTotals, OnlyJobsThatWaitForNodesAreEligible) {
  const Queue queue =
      QueueWith({{.id = "1",
                  .state = "PENDING",
                  .reason = "Priority",
                  .tres = "gres/gpu=1",
                  .eligible = "50"},
                 {.id = "2",
                  .state = "PENDING",
                  .reason = "QOSGrpGRES",
                  .tres = "gres/gpu=2",
                  .eligible = "9"},
                 {.id = "3", .state = "PENDING", .reason = "JobHeldUser", .tres = "gres/gpu=4"}});
  const ScopeTotals& totals = queue.totals.cluster;
  EXPECT_EQ(Gpus(totals.users), "ana 0/0/7/1");
  EXPECT_EQ(totals.oldest_eligible_time, 50U);
  EXPECT_EQ(totals.pending_gpus.at("any")[static_cast<size_t>(ReasonClass::kLimit)], 2U);
  EXPECT_EQ(totals.pending_gpus.at("any")[static_cast<size_t>(ReasonClass::kHeld)], 4U);
}

TEST(UsageTotals, EveryTaskOfAnArrayCounts) {
  const Queue queue = QueueWith({{.id = "14_0", .raw_id = "15", .tres = "gres/gpu=2"},
                                 {.id = "14_[1-100:3]", .state = "PENDING", .tres = "gres/gpu=2"}});
  EXPECT_EQ(Gpus(queue.totals.cluster.users), "ana 2/0/68/68");
  EXPECT_EQ(queue.totals.cluster.all.jobs.pending, 34U);
  EXPECT_EQ(queue.totals.cut_task_lists, 0U);
}

TEST(UsageTotals, ACutTaskListIsALowerBoundAndIsReported) {
  const Queue queue =
      QueueWith({{.id = "14_[1,4,9,16,...]", .state = "PENDING", .tres = "gres/gpu=1"}});
  EXPECT_EQ(queue.totals.cluster.all.gpus.pending, 4U);
  EXPECT_EQ(queue.totals.cut_task_lists, 1U);
}

TEST(UsageTotals, AJobWaitingInSeveralPartitionsCountsOnceAndInEach) {
  const Queue queue = QueueWith({{.partition = "a,b", .state = "PENDING", .tres = "gres/gpu=2"}});
  for (const std::string_view scope : {"", "a", "b"}) {
    EXPECT_EQ(Gpus(queue.totals.In(scope).users), "ana 0/0/2/2") << scope;
  }
  EXPECT_EQ(Gpus(queue.totals.In("c").users), "");
  ASSERT_EQ(queue.totals.account_gpus.size(), 1U);
  EXPECT_EQ(queue.totals.account_gpus.at({"vision", "a,b", "any"}).pending, 2U);
}

TEST(UsageTotals, EachComponentOfAHeterogeneousJobCountsInItsOwnPartition) {
  const Queue queue =
      QueueWith({{.id = "17+0", .partition = "a", .tres = "gres/gpu=1"},
                 {.id = "17+1", .raw_id = "18", .partition = "b", .tres = "gres/gpu=2"}});
  EXPECT_EQ(Gpus(queue.totals.cluster.users), "ana 3/0/0/0");
  EXPECT_EQ(Gpus(queue.totals.In("b").users), "ana 2/0/0/0");
}

TEST(UsageTotals, ShardsAreNotGpus) {
  const Queue queue = QueueWith({{.tres = "gres/shard=3"}});
  EXPECT_EQ(Gpus(queue.totals.cluster.users), "ana 0/0/0/0");
  EXPECT_EQ(queue.totals.cluster.users.at(0).shards, 3U);
}

TEST(UsageTotals, ASuspendedJobKeepsItsGpusAndGivesUpItsCpus) {
  const Queue queue = QueueWith({{.state = "SUSPENDED", .tres = "cpu=8,gres/gpu=2"}});
  EXPECT_EQ(queue.totals.cluster.all.gpus.suspended, 2U);
}

TEST(UsageTotals, MostRunningGpusComeFirst) {
  const Queue queue = QueueWith({{.id = "1", .user = "ana", .account = "x", .tres = "gres/gpu=2"},
                                 {.id = "2", .user = "ben", .account = "y", .tres = "gres/gpu=3"},
                                 {.id = "3", .user = "cai", .account = "x", .tres = "gres/gpu=2"}});
  EXPECT_EQ(Gpus(queue.totals.cluster.users), "ben 3/0/0/0, ana 2/0/0/0, cai 2/0/0/0");
  EXPECT_EQ(Gpus(queue.totals.cluster.accounts), "x 4/0/0/0, y 3/0/0/0");
}

std::string Models(const SqueueRow& row) {
  const CountingRules rules{.gpu_model_features = {"a40", "t4"}};
  const Cluster cluster(NodesWith({{.name = "typed", .gres = "gpu:A100:8"},
                                   {.name = "both", .gres = "gpu:v100:2,gpu:p100:2"},
                                   {.name = "featured", .gres = "gpu:4", .features = "t4"},
                                   {.name = "plain", .gres = "gpu:4"}}),
                        {}, rules);
  return Spell(GpusByModel(JobsWith({row})->jobs.at(0), &cluster, rules));
}

TEST(JobModels, AStartedJobsUntypedGpusAreThoseOfItsNodes) {
  EXPECT_EQ(Models({.nodes = "typed", .tres = "gres/gpu=2"}), "A100=2");
  EXPECT_EQ(Models({.nodes = "featured", .tres = "gres/gpu=2"}), "t4=2");
  EXPECT_EQ(Models({.nodes = "plain", .tres = "gres/gpu=2"}), "untyped=2");
  EXPECT_EQ(Models({.nodes = "both", .tres = "gres/gpu=3,gres/gpu:v100=1"}), "v100=1 p100=2");
}

TEST(JobModels, AreUnknownWhereTheNodesDoNotTell) {
  for (const char* nodes : {"both", "typed,plain", "gone"}) {
    EXPECT_EQ(Models({.nodes = nodes, .tres = "gres/gpu=2"}), "unknown=2") << nodes;
  }
}

TEST(JobModels, AreSpelledAsTheNodesSpellThem) {
  EXPECT_EQ(Models({.state = "PENDING", .tres = "gres/gpu=2,gres/gpu:a100=2"}), "A100=2");
}

TEST(JobModels, APendingJobsUntypedGpusAreTheFirstListedFeatureThatItAsksFor) {
  EXPECT_EQ(Models({.state = "PENDING", .tres = "gres/gpu=2", .constraint = "t4|a40"}), "a40=2");
  EXPECT_EQ(Models({.state = "PENDING", .tres = "gres/gpu=2", .constraint = "ib"}), "any=2");
}

// Four GPUs are allocated, and the only job accounts for `tres`.
Snapshot FourAllocated(const std::string& tres) {
  return SnapshotWith({{.gres = "gpu:8", .used = "gpu:4"}}, {{.nodes = "node1", .tres = tres}});
}

TEST(Gaps, AreReportedOnceTheyHaveLastedTwoRefreshesAndUntilTheyClose) {
  const Analysis first = Analyze(FourAllocated("gres/gpu=1"), {});
  EXPECT_EQ(first.lasting_gap(), 0U);
  const Analysis second = Analyze(FourAllocated("gres/gpu=1"), {}, first);
  EXPECT_EQ(second.lasting_gap(), 3U);
  const Analysis closed = Analyze(FourAllocated("gres/gpu=4"), {}, second);
  EXPECT_EQ(closed.lasting_gap(), 0U);
  EXPECT_EQ(Analyze(FourAllocated("gres/gpu=1"), {}, closed).lasting_gap(), 0U);
}

TEST(Gaps, PublishingTheSameReadingAgainIsNoRefresh) {
  const Analysis first = Analyze(FourAllocated("cpu=1"), {});
  const Analysis again = Analyze(first.snapshot, {}, first);
  EXPECT_EQ(again.lasting_gap(), 0U);
  EXPECT_EQ(again.cluster, first.cluster);
  EXPECT_EQ(again.queue, first.queue);
}

const CountingRules kAtOnce{.refreshes_before_gap_warning = 1};

TEST(Gaps, SharedGpusAndThoseOfSuspendedJobsAreAccountedFor) {
  const Snapshot snapshot =
      SnapshotWith({{.gres = "gpu:2,shard:8", .used = "gpu:1(IDX:1),shard:3(3/4,0/4)"}},
                   {{.state = "SUSPENDED", .tres = "gres/gpu=1"}});
  EXPECT_EQ(Analyze(snapshot, kAtOnce).lasting_gap(), 0U);
}

TEST(Gaps, AreNotMeasuredAgainstNodesThatFailedToRefresh) {
  Snapshot snapshot = FourAllocated("cpu=1");
  EXPECT_EQ(Analyze(snapshot, kAtOnce).lasting_gap(), 4U);
  snapshot.health(SourceId::kNodes).status = Unavailable("timed out");
  EXPECT_EQ(Analyze(snapshot, kAtOnce).lasting_gap(), 0U);
}

TEST(Gaps, ABootingCloudNodeMayShowFewerGpusThanItsJobHas) {
  const Analysis analysis = Analyze(
      SnapshotWith({{.state = "mixed+cloud+powering_up", .gres = "gpu:t4:1", .used = "gpu:t4:0"}},
                   {{.state = "CONFIGURING", .nodes = "node1", .per_node = "gres/gpu:1"}}),
      kAtOnce);
  EXPECT_EQ(Spell(analysis.cluster->total().gpus), "powered_down=1");
  EXPECT_EQ(Gpus(analysis.queue->totals.cluster.users), "ana 1/0/0/0");
  EXPECT_EQ(analysis.lasting_gap(), 0U);
}

TEST(Analyses, LeaveOutOnlyTheSourceThatIsWithdrawn) {
  Snapshot snapshot = FourAllocated("gres/gpu=4");
  snapshot.jobs = nullptr;
  const Analysis analysis = Analyze(snapshot, kAtOnce);
  EXPECT_NE(analysis.cluster, nullptr);
  EXPECT_EQ(analysis.queue, nullptr);
  EXPECT_EQ(analysis.lasting_gap(), 0U);
}

TEST(JobGroups, EachHasItsJobsInTheOrderOfTheTable) {
  const Queue queue = QueueWith({{.id = "3", .user = "ana", .nodes = "n[1-2]"},
                                 {.id = "2", .user = "ben", .nodes = "n2"},
                                 {.id = "1", .user = "ana", .nodes = "n1"}});
  const auto ids = [](JobGroup group) {
    std::string text;
    for (const Job* job : group) text += ToString(job->id);
    return text;
  };
  EXPECT_EQ(ids(queue.by_user["ana"]), "13");
  EXPECT_EQ(ids(queue.by_node["n2"]), "23");
  EXPECT_EQ(ids(queue.by_user["cai"]), "");
}

TEST(Analyses, EveryReleaseGivesTheSameNumbers) {
  for (const std::string_view release : test::kReleases) {
    SCOPED_TRACE(release);
    const Analysis analysis = Analyze(test::FixtureSnapshot(release), kAtOnce);
    const bool hides_cloud_nodes = release < "23";
    const bool has_shards = release != "21.08";
    const bool untracked = release.ends_with("untracked");  // Job 9 then shows no GPUs.
    EXPECT_EQ(Spell(analysis.cluster->total().gpus),
              fmt::format("allocated=35 idle=13 stranded=4 reserved=8 {}unavailable=20",
                          hides_cloud_nodes ? "" : "powered_down=2 "));
    EXPECT_EQ(
        Gpus(analysis.queue->totals.cluster.users),
        fmt::format("ben {}/2/18/0, {}, dev 0/0/0/0", has_shards ? 16 : 17,
                    untracked ? "cai 7/0/114/0, ana 5/0/24/8" : "ana 9/0/24/8, cai 7/0/114/0"));
    EXPECT_EQ(analysis.lasting_gap(), untracked ? 4U : 0U);
  }
}

}  // namespace
}  // namespace slurmlens::usage
