// Each way to start now, and which is preferred.

#include "site.h"

namespace slurmlens::test {
namespace {

const std::string kWholeNode = "user: 'ana' gpus: 8 ";

// n1 is idle, and Slurm keeps it for a job that also needs n2 when that is free, in an hour.
Site WithPlannedNode() {
  Site site{
      .nodes = {GpuNode("n1", 0), GpuNode("n2", 8)},
      .jobs = {
          Running({.user = "ben", .nodes = "n2"}, 8),
          Pending({.id = "2", .user = "ben", .scheduled_nodes = "n[1-2]", .start = "13620"}, 8)}};
  site.nodes[0].state = "idle+planned";
  site.jobs[1].node_count = "2";
  site.jobs[1].cpus = "16";
  site.jobs[1].tres = "cpu=16,mem=2M,node=2,gres/gpu=16,gres/gpu:a100=16";
  return site;
}

TEST(How, BackfillIsForAJobThatEndsBeforeTheWaitingOneIsDue) {
  const Site site = WithPlannedNode();
  EXPECT_EQ(Verdict(site, kWholeNode + "time_limit_seconds: 3540"),
            "backfill n1: --partition=main --gres=gpu:8 --time=0:59:00");
  EXPECT_EQ(Verdict(site, kWholeNode + "time_limit_seconds: 3541"), "wait: Priority");
  EXPECT_EQ(Why(site, kWholeNode),
            "The nodes of partition main that have room are kept for waiting jobs that come "
            "first. A job of at most 59m would end in time.");
}

TEST(How, WithoutBackfillAJobAheadClosesThePartition) {
  Site site = WithPlannedNode();
  for (const char* config :
       {"SchedulerType = sched/builtin", "SchedulerParameters = bf_max_job_test=1"}) {
    site.config = config;
    EXPECT_EQ(Verdict(site, kWholeNode + "time_limit_seconds: 60"), "wait: Priority") << config;
  }
}

// n2 would be free first, but ben's jobs are on it.
TEST(How, BackfillKeepsNoNodeOfOthersForAJobThatWantsItsNodesAlone) {
  Site site{
      .nodes = {GpuNode("n1", 4), GpuNode("n2", 8)},
      .jobs = {Running({.id = "1", .nodes = "n1"}, 4, 120),
               Running({.id = "2", .user = "ben", .nodes = "n2"}, 8, 60), Pending({.id = "3"}, 8)}};
  const std::string request = "user: 'ana' gpus: 1 time_limit_seconds: 36000";
  EXPECT_EQ(Nodes(site, request), "n1");
  site.jobs[2].oversubscribe = "USER";
  EXPECT_EQ(Nodes(site, request), "wait: Priority");
}

TEST(How, AJobOfHigherPriorityTakesAPlannedNode) {
  Site site = WithPlannedNode();
  site.normal = "Priority=1";
  site.config = "PriorityType = priority/multifactor\nPriorityWeightQOS = 101";
  EXPECT_EQ(Nodes(site, kWholeNode), "n1");
  site.config = "PriorityType = priority/multifactor\nPriorityWeightQOS = 100";
  EXPECT_EQ(Nodes(site, kWholeNode), "wait: Priority");
}

TEST(How, TheWaitingJobsShowWhetherOldReleasesNormalizeAWeight) {
  Site site = WithPlannedNode();
  site.normal = "Priority=10";
  const std::string weight =
      "PriorityType = priority/multifactor\nPriorityWeightQOS = 50\nPriorityFlags = "
      "NO_NORMAL_ALL\n";
  site.config = weight + "SLURM_VERSION = 26.05.3";
  EXPECT_EQ(Nodes(site, kWholeNode), "n1");
  site.config = weight + "SLURM_VERSION = 22.05.8";
  EXPECT_EQ(Nodes(site, kWholeNode), "wait: Priority");
  site.qos = {"Name=low Priority=2"};
  site.jobs[1].qos = "low";
  EXPECT_EQ(Nodes(site, kWholeNode), "n1");
}

TEST(How, NoNodeIsKeptForAJobBelowBackfillsThresholds) {
  Site site = WithPlannedNode();
  site.nodes[0].state = "idle";
  site.jobs[1].scheduled_nodes = "(null)";
  const std::pair<const char*, const char*> cases[] = {
      {"bf_min_age_reserve=9000", "wait: Priority"},
      {"bf_min_age_reserve=9900", "n1"},
      {"bf_min_prio_reserve=100", "wait: Priority"},
      {"bf_min_prio_reserve=101", "n1"}};
  for (const auto& [parameter, nodes] : cases) {
    site.config = std::string("SchedulerParameters = ") + parameter;
    EXPECT_EQ(Nodes(site, kWholeNode), nodes) << parameter;
  }
}

TEST(How, ANodeIsKeptForAJobAtALimitOnlyWithAssocLimitStop) {
  Site site = WithPlannedNode();
  site.nodes[0].state = "idle";
  site.jobs[1].reason = "QOSMaxGRESPerUser";
  EXPECT_EQ(Nodes(site, kWholeNode), "n1");
  site.config = "SchedulerParameters = assoc_limit_stop";
  EXPECT_EQ(Nodes(site, kWholeNode), "wait: Priority");
}

TEST(How, AJobThatWasTriedInAMagneticReservationStillComesFirst) {
  Site site = WithPlannedNode();
  site.config = "SchedulerType = sched/builtin";
  site.jobs[1].reason = "Reservation";
  EXPECT_EQ(Nodes(site, kWholeNode + "time_limit_seconds: 60"), "wait: Priority");
}

TEST(How, PreemptionIsInDoubtForATotalOfGpusAndFreesNoNodeOfOthers) {
  Site site{.nodes = {GpuNode("n1", 8), GpuNode("n2", 8)},
            .jobs = {Running({.id = "1", .user = "ben", .qos = "low", .nodes = "n1"}, 8),
                     Running({.id = "2", .user = "ben", .qos = "low", .nodes = "n2"}, 8)},
            .config = "PreemptType = preempt/qos\nPreemptMode = CANCEL",
            .normal = "Preempt=low",
            .qos = {"Name=low"}};
  EXPECT_THAT(Fit(site, kWholeNode + "nodes: 2").unchecked(), testing::IsEmpty());
  EXPECT_THAT(Fit(site, "user: 'ana' total_gpus: 12").unchecked(),
              testing::ElementsAre(testing::StartsWith("whom Slurm preempts")));
  site.main = "ExclusiveUser=YES";
  EXPECT_EQ(Nodes(site, kWholeNode), "wait: Resources");
}

TEST(How, BeyondBackfillJobsAtLimitsUseUpThePartitionsDepth) {
  Site site{.jobs = {Pending({.id = "2", .user = "ben", .reason = "QOSMaxGRESPerUser"}, 1)}};
  site.config = "SchedulerParameters = bf_max_job_test=1,partition_job_depth=2";
  EXPECT_EQ(Nodes(site, kWholeNode), "n1");
  site.config = "SchedulerParameters = bf_max_job_test=1,partition_job_depth=1";
  EXPECT_EQ(Nodes(site, kWholeNode), "wait: Priority");
}

TEST(How, BeyondBackfillAJobThatMayPreemptClosesAReservationToo) {
  Site site = WithPlannedNode();
  site.nodes[0].state = "idle+reserved";
  site.reservations = {"paper StartTime=9000 EndTime=20000 Nodes=n1 State=ACTIVE Users=ana"};
  site.jobs[1].qos = "high";
  site.jobs.push_back(site.jobs[1]);
  site.jobs[2].id = "3";
  for (const std::string limit :
       {"SchedulerType = sched/builtin", "SchedulerParameters = bf_node_space_size=2",
        "SchedulerParameters = bf_max_job_part=2"}) {
    site.config = limit + "\nPreemptType = preempt/qos\nPreemptMode = CANCEL";
    site.qos = {"Name=high"};
    EXPECT_EQ(Nodes(site, kWholeNode + "time_limit_seconds: 60"), "n1") << limit;
    site.qos = {"Name=high Preempt=normal"};
    EXPECT_FALSE(Fit(site, kWholeNode + "time_limit_seconds: 60").fits()) << limit;
  }
}

TEST(How, AReservationIsForThoseThatItNames) {
  const std::pair<const char*, bool> cases[] = {
      {"Users=ana", true},       {"Users=ben", false},
      {"Users=-ben", true},      {"Users=-ana", false},
      {"Accounts=vision", true}, {"Accounts=science", true},
      {"Accounts=other", false}, {"Users=ana Accounts=other", false}};
  Site site{.nodes = {GpuNode("n1", 0)}};
  site.nodes[0].state = "idle+reserved";
  for (const auto& [who, usable] : cases) {
    site.reservations = {std::string("paper StartTime=9000 EndTime=20000 Nodes=n1 State=ACTIVE ") +
                         who};
    EXPECT_EQ(Verdict(site, kWholeNode),
              usable ? "reservation n1: --partition=main --reservation=paper --gres=gpu:8"
                     : "wait: Reservation")
        << who;
    const v1::Reservation listed = ReservationsAt(site, "user: 'ana'").reservations().at(0);
    EXPECT_EQ(listed.usable(), usable) << who;
    EXPECT_EQ(listed.gpus(), 8U);
    EXPECT_TRUE(listed.active());
  }
}

TEST(How, AReservationIsUsedOnlyIfNeededAndOnceItHasBegun) {
  Site site{.reservations = {"paper StartTime=9000 EndTime=20000 Nodes=n2 State=ACTIVE Users=ana"}};
  EXPECT_EQ(Verdict(site, "user: 'ana' gpus: 1"), "idle n3: --partition=main --gres=gpu:1");
  EXPECT_EQ(Nodes(site, "user: 'ana' gpus: 1 reservation: 'paper'"), "n2");
  EXPECT_EQ(Nodes(site, "user: 'ben' gpus: 1 reservation: 'paper'"), "never: Access");
  site.reservations = {"paper StartTime=15000 EndTime=20000 Nodes=n1 Users=ana"};
  EXPECT_EQ(Nodes(site, kWholeNode + "reservation: 'paper'"), "wait: ReservationNotBegun");
  EXPECT_EQ(Later(site, kWholeNode + "reservation: 'paper' time_limit_seconds: 60"),
            "main n1 15000");
}

TEST(How, APoweredDownNodeBootsOnlyIfNoOtherHasRoom) {
  Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 4)}};
  site.nodes[0].state = "idle+powered_down";
  EXPECT_EQ(Verdict(site, "gpus: 4"), "idle n2: --partition=main --gres=gpu:4");
  EXPECT_EQ(Verdict(site, "gpus: 5"), "boot n1: --partition=main --gres=gpu:5");
}

TEST(How, OversubscriptionSharesCpusAsOftenAsThePartitionAllows) {
  const SqueueRow all_cpus{.nodes = "node1", .cpus = "64", .tres = "cpu=64,mem=1M,node=1"};
  Site site{.nodes = {{.state = "allocated", .cpus = "64/0/0/64"}}, .jobs = {all_cpus}};
  EXPECT_EQ(Verdict(site, "cpus: 4"), "wait: Resources");
  site.main = "OverSubscribe=FORCE:2";
  EXPECT_EQ(Verdict(site, "cpus: 4"), "oversubscription node1: --partition=main --cpus-per-task=4");
  EXPECT_EQ(Verdict(site, "cpus: 4 exclusive: true"), "wait: Resources");
  site.main = "OverSubscribe=YES:2";
  site.jobs[0].oversubscribe = "YES";
  EXPECT_EQ(Verdict(site, "cpus: 4"),
            "oversubscription node1: --partition=main --cpus-per-task=4 --oversubscribe");
  site.jobs.push_back(site.jobs[0]);
  site.jobs[1].id = "2";
  EXPECT_EQ(Verdict(site, "cpus: 4"), "wait: Resources");
}

// A job of the QOS low has all of n1, and normal may preempt it.
Site WithScavenger() {
  return {.nodes = {GpuNode("n1", 8)},
          .jobs = {Running({.user = "ben", .qos = "low", .nodes = "n1"}, 8)},
          .config = "PreemptType = preempt/qos\nPreemptMode = REQUEUE",
          .normal = "Preempt=low",
          .qos = {"Name=low"}};
}

TEST(How, PreemptionFollowsTheQosOfBothJobs) {
  const std::pair<const char*, const char*> cases[] = {
      {"Name=low", "preemption n1: --partition=main --gres=gpu:8"},
      {"Name=low PreemptMode=off", "wait: Resources"},
      // A suspended job keeps its GPUs.
      {"Name=low PreemptMode=suspend", "wait: Resources"},
      {"Name=low PreemptExemptTime=00:10:00", "wait: Resources"},
      {"Name=low GraceTime=00:05:00", "wait: GraceTime"}};
  Site site = WithScavenger();
  for (const auto& [low, verdict] : cases) {
    site.qos = {low};
    EXPECT_EQ(Verdict(site, kWholeNode), verdict) << low;
  }
  EXPECT_EQ(Later(site, kWholeNode), "main n1 10300");
  site = WithScavenger();
  site.normal.clear();
  EXPECT_EQ(Verdict(site, kWholeNode), "wait: Resources");
}

TEST(How, PreemptionByPartitionNeedsAHigherTier) {
  Site site{.nodes = {GpuNode("n1", 8), GpuNode("n1", 8, "low")},
            .jobs = {Running({.user = "ben", .partition = "low", .nodes = "n1"}, 8)},
            .config = "PreemptType = preempt/partition_prio\nPreemptMode = CANCEL",
            .main = "PriorityTier=2",
            .partitions = {"low PriorityTier=1"}};
  EXPECT_EQ(Verdict(site, kWholeNode), "preemption n1: --partition=main --gres=gpu:8");
  EXPECT_TRUE(JobAt(site, "1").preemptible());
  site.main = "PriorityTier=1";
  EXPECT_EQ(Verdict(site, kWholeNode), "wait: Resources");
  EXPECT_FALSE(JobAt(site, "1").preemptible());
}

TEST(How, OffersThatDisturbNoOneComeFirst) {
  Site site = WithScavenger();
  site.partitions = {"cloud", "spare"};
  site.nodes.push_back(GpuNode("c1", 0, "cloud"));
  site.nodes.back().state = "idle+powered_down";
  site.nodes.push_back(GpuNode("s1", 0, "spare"));
  const v1::FindCapacityResponse reply = Fit(site, kWholeNode);
  std::string order;
  for (const v1::PartitionFit& offer : reply.partitions()) order += offer.how() + " ";
  EXPECT_EQ(order, "idle boot preemption ");
}

TEST(How, AnotherQosOrAccountIsNamedOnlyIfTheDefaultWouldNotDo) {
  Site site = WithScavenger();
  site.nodes.push_back(GpuNode("n2", 0));
  site.normal += " MaxTRES=gres/gpu=4";
  site.ana = "QOS=low,normal DefQOS=normal";
  EXPECT_EQ(Verdict(site, "user: 'ana' gpus: 4"), "idle n2: --partition=main --gres=gpu:4");
  EXPECT_FALSE(Fit(site, "user: 'ana' gpus: 4").partitions().at(0).preemptible());
  EXPECT_EQ(Verdict(site, kWholeNode), "idle n2: --partition=main --qos=low --gres=gpu:8");
  EXPECT_TRUE(Fit(site, kWholeNode).partitions().at(0).preemptible());
  EXPECT_EQ(Verdict(site, kWholeNode + "qos: 'normal'"), "never: qos normal MaxTRESPerJob 4 +8");
  EXPECT_EQ(Verdict(site, "user: 'ben' qos: 'low'"), "never: Access");

  site = {.vision = "GrpTRES=gres/gpu=4",
          .associations = {"Account=nlp ParentName=root", "Account=nlp User=ana"}};
  EXPECT_EQ(Verdict(site, "user: 'ana' gpus: 4"), "idle n3: --partition=main --gres=gpu:4");
  EXPECT_EQ(Verdict(site, kWholeNode), "idle n1: --partition=main --account=nlp --gres=gpu:8");
  EXPECT_EQ(Verdict(site, "user: 'ben' account: 'nlp'"), "never: Access");
}

}  // namespace
}  // namespace slurmlens::test
