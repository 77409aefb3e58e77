// What GetJob says of a waiting job: the jobs ahead, what holds it, and what would start it.

#include "site.h"

namespace slurmlens::test {
namespace {

const std::string kNeverStarts =
    "This job will never start. Cancel it, and submit it anew with other options.";

std::string AheadOf(const Site& site, const std::string& id) {
  const v1::Job job = JobAt(site, id);
  return job.has_jobs_ahead() ? fmt::format("{} jobs, {} GPUs", job.jobs_ahead(), job.gpus_ahead())
                              : "none";
}

TEST(JobsAhead, AreTheEligibleOnesThatGoFirstWithEachTask) {
  const Site site{.nodes = {GpuNode("n1", 8)},
                  .jobs = {Pending({.id = "1_[1-50]"}, 2),
                           Pending({.id = "2", .reason = "JobHeldUser", .priority = "900"}, 1),
                           Pending({.id = "3", .reason = "Priority"}, 1),
                           Pending({.id = "4", .reason = "Priority", .priority = "101"}, 4),
                           Pending({.id = "5", .reason = "Priority"}, 1)}};
  EXPECT_EQ(AheadOf(site, "4"), "0 jobs, 0 GPUs");
  EXPECT_EQ(AheadOf(site, "3"), "51 jobs, 104 GPUs");
  EXPECT_EQ(AheadOf(site, "5"), "52 jobs, 105 GPUs");
  EXPECT_EQ(AheadOf(site, "2"), "none");
  EXPECT_THAT(JobAt(site, "3").explanation(),
              testing::HasSubstr("51 eligible jobs are ahead of it in main, asking for 104 GPUs."));
}

TEST(JobsAhead, IncludeThoseOfPartitionsThatShareANodeAndCountOnce) {
  Site site{.nodes = {GpuNode("n1", 8), GpuNode("n1", 8, "overlap"), GpuNode("n2", 8, "apart")},
            .jobs = {Pending({.id = "1", .partition = "overlap"}, 1),
                     Pending({.id = "2", .partition = "apart"}, 2),
                     Pending({.id = "3", .partition = "main,overlap"}, 4), Pending({.id = "4"}, 8)},
            .partitions = {"overlap", "apart"}};
  EXPECT_EQ(AheadOf(site, "4"), "2 jobs, 5 GPUs");
  EXPECT_EQ(AheadOf(site, "2"), "0 jobs, 0 GPUs");
  site.main = "PriorityTier=2";
  EXPECT_EQ(AheadOf(site, "4"), "1 jobs, 4 GPUs");
}

// ana holds 4 GPUs of n3. Her job 9 waits for `gpus` more.
Site Waiting(Site site, SqueueRow job, int gpus) {
  job.id = "9";
  site.jobs = {Running({.nodes = "n3"}, 4), Pending(std::move(job), gpus)};
  return site;
}

std::string AdviceAt(const Site& site) { return JobAt(site, "9").advice(); }

TEST(Advice, PrefersAMoveToASmallerJob) {
  Site site = Waiting({.normal = "MaxTRESPU=gres/gpu=6", .qos = {"Name=big"}},
                      {.reason = "QOSMaxGRESPerUser"}, 4);
  const v1::Job job = JobAt(site, "9");
  EXPECT_EQ(Brief(job.blocker().limit()), "qos normal MaxTRESPerUser 4/6");
  EXPECT_THAT(
      job.explanation(),
      testing::EndsWith("User ana holds 4 of the 6 GPUs that QOS normal allows one user, and "
                        "this job needs 4. Job 1 ends by 1970-01-01T03:46:40Z."));
  EXPECT_EQ(job.advice(), "scontrol update JobId=9 Gres=gpu:a100:2");
  site.ana = "QOS=big,normal DefQOS=normal";
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 QOS=big");
}

TEST(Advice, NamesAnotherAccountPartitionOrReservation) {
  EXPECT_EQ(
      AdviceAt(Waiting({.vision = "GrpTRES=gres/gpu=6",
                        .associations = {"Account=nlp ParentName=root", "Account=nlp User=ana"}},
                       {.reason = "AssocGrpGRES"}, 4)),
      "scontrol update JobId=9 Account=nlp");
  Site site = Waiting({.partitions = {"other"}}, {}, 8);
  site.nodes[0].partition = "other";
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 Partition=other");
  site = Waiting(
      {.reservations = {"paper StartTime=9000 EndTime=20000 Nodes=n1 State=ACTIVE Users=ana"}}, {},
      8);
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 ReservationName=paper");
}

TEST(Advice, ShortensTheTimeDropsRequiredNodesOrTakesAnotherModel) {
  EXPECT_EQ(AdviceAt(Waiting({.normal = "MaxWall=00:30:00"},
                             {.reason = "QOSMaxWallDurationPerJobLimit"}, 8)),
            "scontrol update JobId=9 TimeLimit=0:30:00");
  EXPECT_EQ(AdviceAt(Waiting({}, {.required_nodes = "n3"}, 8)),
            "scontrol update JobId=9 ReqNodeList=");
  EXPECT_EQ(AdviceAt(Waiting({.nodes = {GpuNode("n3", 8), {.gres = "gpu:h100:4"}}}, {}, 4)),
            "scontrol update JobId=9 Gres=gpu:h100:4");
  EXPECT_EQ(AdviceAt(Waiting({.nodes = {GpuNode("n3", 8), {.gres = "gpu:1g.10gb:7"}}}, {}, 4)), "");
}

// Up to 23.02, `scontrol update` adds the new model to the old one.
TEST(Advice, KeepsTheModelOnOldReleases) {
  const Site site{.nodes = {GpuNode("n3", 8), {.gres = "gpu:h100:4"}},
                  .config = "SLURM_VERSION = 23.02.7"};
  EXPECT_EQ(AdviceAt(Waiting(site, {}, 4)), "");
}

TEST(Advice, ForAnArrayNamesOnlyTheTasksThatWait) {
  const Site site{.jobs = {Pending({.id = "9_[3-5]", .reason = "PartitionTimeLimit"}, 1)},
                  .main = "MaxTime=00:30:00"};
  EXPECT_EQ(AdviceAt(site), "scontrol update 'JobId=9_[3-5]' TimeLimit=0:30:00");
}

TEST(Advice, ForAnArraySetsNoNodes) {
  Site site{.jobs = {Pending({.id = "9", .required_nodes = "n3"}, 8)}};
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 ReqNodeList=");
  site.jobs[0].id = "9_[3-5]";
  EXPECT_THAT(AdviceAt(site), testing::Not(testing::HasSubstr("Node")));
}

TEST(Advice, MovesAJobOnlyWhereItsOtherNeedsAreMet) {
  Site site = Waiting({.partitions = {"other"},
                       .details = {"n1 CPUTot=64 Sockets=2 CoresPerSocket=16 TmpDisk=1000"}},
                      {}, 8);
  site.nodes[0].partition = "other";
  const auto moves = [&](const auto& change) {
    Site changed = site;
    change(changed.jobs[1]);
    return AdviceAt(changed) == "scontrol update JobId=9 Partition=other";
  };
  EXPECT_TRUE(moves([](SqueueRow& job) { job.tmp = "1000M", job.min_cpus = "64"; }));
  EXPECT_FALSE(moves([](SqueueRow& job) { job.tmp = "9T"; }));
  EXPECT_FALSE(moves([](SqueueRow& job) { job.min_cpus = "65"; }));
  EXPECT_FALSE(moves([](SqueueRow& job) { job.min_cpus = "40", job.threads_per_core = "1"; }));
  EXPECT_FALSE(moves([](SqueueRow& job) { job.threads_per_core = "4"; }));
}

TEST(Advice, MovesAJobThatWantsItsNodesAloneOrAllTheirMemoryOnlyWhereItHasThat) {
  Site site{.nodes = {GpuNode("n1", 1, "other"), GpuNode("n3", 8)},
            .jobs = {Running({.user = "ben", .nodes = "n1"}, 1), Pending({.id = "9"}, 1)},
            .partitions = {"other"}};
  site.nodes[0].memory = "4096";
  site.nodes[0].allocated_memory = "1";
  site.jobs[1].tres = "cpu=1,mem=1G,node=1,gres/gpu=1";
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 Partition=other");
  site.jobs[1].oversubscribe = "USER";
  EXPECT_EQ(AdviceAt(site), "");
  site.jobs[1].oversubscribe = "OK";
  site.jobs[1].min_memory = "0";
  EXPECT_EQ(AdviceAt(site), "");
}

TEST(Advice, MovesAJobUnderDenyOnLimitOnlyIfItCouldBeSubmittedThere) {
  Site site = Waiting({.normal = "MaxJobsPU=1", .ana = "QOS=small,normal DefQOS=normal"},
                      {.reason = "QOSMaxJobsPerUserLimit"}, 4);
  site.qos = {"Name=small MaxTRES=gres/gpu=2"};
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 QOS=small Gres=gpu:a100:2");
  site.qos[0] += " Flags=DenyOnLimit";
  EXPECT_EQ(AdviceAt(site), "");
  site.config = "SelectTypeParameters = CR_CORE";
  site.jobs[1].min_memory = "100M";
  site.qos = {"Name=small MaxTRES=mem=50"};
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 QOS=small");
  site.qos[0] += " Flags=DenyOnLimit";
  EXPECT_EQ(AdviceAt(site), "");
}

TEST(Advice, KeepsTheGpusOfAJobWhoseCpusGoByThem) {
  Site site = Waiting({.normal = "MaxTRESPU=gres/gpu=6"}, {.reason = "QOSMaxGRESPerUser"}, 4);
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 Gres=gpu:a100:2");
  site.jobs[1].cpus_per_gres = "gres/gpu:1";
  EXPECT_EQ(AdviceAt(site), "");
}

TEST(Advice, IsNotGivenWhereTheNodesMustBeContiguous) {
  Site site{.jobs = {Pending({.id = "9", .reason = "PartitionTimeLimit"}, 2)},
            .main = "MaxTime=00:30:00"};
  site.jobs[0].node_count = "2";
  EXPECT_EQ(AdviceAt(site), "scontrol update JobId=9 TimeLimit=0:30:00");
  site.jobs[0].contiguous = "1";
  EXPECT_FALSE(JobAt(site, "9").advice_is_command());
}

TEST(Advice, SaysWhenAJobWillNeverStart) {
  const v1::Job capped =
      JobAt(Waiting({.normal = "MaxJobsPU=0"}, {.reason = "QOSMaxJobsPerUserLimit"}, 1), "9");
  EXPECT_TRUE(capped.blocker().permanent());
  EXPECT_EQ(capped.advice(), kNeverStarts);
  const v1::Job orphan = JobAt(
      Waiting({}, {.reason = "DependencyNeverSatisfied", .dependency = "afterok:5(failed)"}, 1),
      "9");
  EXPECT_EQ(orphan.blocker().rule(), "Dependency");
  EXPECT_EQ(orphan.advice(), kNeverStarts);
}

TEST(Advice, IsAbsentWhereNoChangeIsKnownToHelp) {
  Site site = Waiting({.nodes = {GpuNode("n3", 4)}}, {}, 8);
  ASSERT_EQ(AdviceAt(site), "scontrol update JobId=9 Gres=gpu:a100:4");
  for (const char* reason : {"JobHeldUser", "Dependency", "BeginTime", "JobArrayTaskLimit"}) {
    site.jobs[1].reason = reason;
    EXPECT_EQ(AdviceAt(site), "") << reason;
  }
  site.jobs[1] = Pending({.id = "9", .licenses = "solver|matlab"}, 8);
  EXPECT_EQ(AdviceAt(site), "");
  // It is about to start.
  site.jobs[1] = Pending({.id = "9"}, 4);
  EXPECT_EQ(AdviceAt(site), "");
}

TEST(RunningJobs, HaveTheirLatestEnd) {
  EXPECT_EQ(JobAt(Waiting({}, {}, 1), "1").expected_end_time().seconds(), 13600);
}

TEST(Advice, FromBeforeTheOwnersGroupsArriveIsNotKept) {
  const Site site{.nodes = {GpuNode("n1", 8), GpuNode("n2", 0, "theirs")},
                  .jobs = {Running({.user = "ben", .nodes = "n1"}, 8), Pending({.id = "2"}, 1)},
                  .partitions = {"theirs AllowGroups=ana"}};
  const auto [before, after] = AdviceAsGroupsArrive(site, "2");
  EXPECT_EQ(before, "");
  EXPECT_EQ(after, "scontrol update JobId=2 Partition=theirs");
}

}  // namespace
}  // namespace slurmlens::test
