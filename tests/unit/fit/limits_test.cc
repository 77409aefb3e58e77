// Each limit of QOS and associations, and which of several holds.

#include "site.h"

namespace slurmlens::test {
namespace {

const std::string kTwoGpusForAnHour = "user: 'ana' gpus: 2 memory: '100M' time_limit_seconds: 3600";

// ana has 4 GPUs for an hour and a held job. ben has 6 GPUs for two hours.
Site InUse(Site site = {}) {
  site.jobs = {Running({.nodes = "n3"}, 4),
               Running({.id = "2", .user = "ben", .nodes = "n2"}, 6, 120),
               Pending({.id = "3", .reason = "JobHeldUser"}, 1)};
  return site;
}

TEST(Limits, EachAdmitsAJobThatJustFitsAndNoMore) {
  const struct {
    std::string Site::*owner;
    const char* column;
    int enough;
    const char* with_one_less;
  } cases[] = {
      {&Site::normal, "GrpSubmit", 4, "wait: qos normal GrpSubmitJobs 3/3 +1"},
      {&Site::normal, "MaxSubmitPA", 4, "wait: qos normal MaxSubmitJobsPerAccount 3/3 +1"},
      {&Site::normal, "MaxSubmitPU", 3, "wait: qos normal MaxSubmitJobsPerUser 2/2 +1"},
      {&Site::normal, "GrpJobs", 3, "wait: qos normal GrpJobs 2/2 +1"},
      {&Site::normal, "MaxJobsPA", 3, "wait: qos normal MaxJobsPerAccount 2/2 +1"},
      {&Site::normal, "MaxJobsPU", 2, "wait: qos normal MaxJobsPerUser 1/1 +1"},
      {&Site::normal, "MaxWall", 60, "never: qos normal MaxWall 3540 +3600"},
      {&Site::normal, "GrpTRES=gres/gpu", 12, "wait: qos normal GrpTRES 10/11 +2"},
      {&Site::normal, "GrpTRESRunMins=gres/gpu", 1080,
       "wait: qos normal GrpTRESRunMins 960/1079 +120"},
      {&Site::normal, "MaxTRESRunMinsPA=gres/gpu", 1080,
       "wait: qos normal MaxTRESRunMinsPerAccount 960/1079 +120"},
      {&Site::normal, "MaxTRESRunMinsPU=gres/gpu", 360,
       "wait: qos normal MaxTRESRunMinsPerUser 240/359 +120"},
      {&Site::normal, "MaxTRESMins=gres/gpu", 120, "never: qos normal MaxTRESMinsPerJob 119 +120"},
      {&Site::normal, "MaxTRES=gres/gpu", 2, "never: qos normal MaxTRESPerJob 1 +2"},
      {&Site::normal, "MaxTRES=mem", 100, "never: qos normal MaxTRESPerJob 103809024 +104857600"},
      {&Site::normal, "MaxTRESPerNode=gres/gpu", 2, "never: qos normal MaxTRESPerNode 1 +2"},
      {&Site::normal, "MaxTRESPA=gres/gpu", 12, "wait: qos normal MaxTRESPerAccount 10/11 +2"},
      {&Site::normal, "MaxTRESPU=gres/gpu", 6, "wait: qos normal MaxTRESPerUser 4/5 +2"},
      {&Site::normal, "MaxTRESPU=cpu", 5, "wait: qos normal MaxTRESPerUser 4/4 +1"},
      {&Site::ana, "MaxSubmit", 3, "wait: association ana MaxSubmitJobs 2/2 +1"},
      {&Site::ana, "MaxJobs", 2, "wait: association ana MaxJobs 1/1 +1"},
      {&Site::ana, "MaxWall", 60, "never: association ana MaxWall 3540 +3600"},
      {&Site::ana, "MaxTRES=gres/gpu", 2, "never: association ana MaxTRESPerJob 1 +2"},
      {&Site::ana, "MaxTRESPerNode=gres/gpu", 2, "never: association ana MaxTRESPerNode 1 +2"},
      {&Site::ana, "MaxTRESMins=gres/gpu", 120,
       "never: association ana MaxTRESMinsPerJob 119 +120"},
      {&Site::ana, "GrpTRES=gres/gpu", 6, "wait: association ana GrpTRES 4/5 +2"},
      {&Site::vision, "GrpTRES=gres/gpu", 12, "wait: association vision GrpTRES 10/11 +2"},
      {&Site::vision, "GrpSubmit", 4, "wait: association vision GrpSubmitJobs 3/3 +1"},
      {&Site::science, "GrpJobs", 3, "wait: association science GrpJobs 2/2 +1"},
      {&Site::science, "GrpTRESRunMins=gres/gpu", 1080,
       "wait: association science GrpTRESRunMins 960/1079 +120"}};
  Site site = InUse();
  for (const auto& [owner, column, enough, with_one_less] : cases) {
    site.*owner = fmt::format("{}={}", column, enough);
    EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "n2") << site.*owner;
    site.*owner = fmt::format("{}={}", column, enough - 1);
    EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), with_one_less);
    (site.*owner).clear();
  }
}

TEST(Limits, TheFirstOfPartitionQosJobQosAndAssociationHolds) {
  const struct {
    const char* of_partition;
    const char* of_job;
    const char* of_ana;
    const char* verdict;
  } cases[] = {
      {"MaxTRES=gres/gpu=2", "MaxTRES=gres/gpu=1", "MaxTRES=gres/gpu=1", "n2"},
      {"MaxTRES=gres/gpu=1", "MaxTRES=gres/gpu=2", "", "never: qos part MaxTRESPerJob 1 +2"},
      {"MaxTRES=gres/gpu=1", "MaxTRES=gres/gpu=2 Flags=OverPartQOS", "", "n2"},
      {"MaxTRES=gres/gpu=2", "MaxTRES=gres/gpu=1 Flags=OverPartQOS", "",
       "never: qos normal MaxTRESPerJob 1 +2"},
      {"MaxTRES=gres/gpu=1", "Flags=OverPartQOS", "", "never: qos part MaxTRESPerJob 1 +2"},
      {"", "MaxTRES=gres/gpu=2", "MaxTRES=gres/gpu=1", "n2"},
      {"", "MaxJobsPU=2", "MaxJobs=1", "n2"},
      {"", "GrpTRES=gres/gpu=12", "GrpTRES=gres/gpu=1", "n2"},
      // Only the same rule on the same resource is replaced.
      {"MaxTRES=cpu=9", "MaxTRES=gres/gpu=1", "", "never: qos normal MaxTRESPerJob 1 +2"},
      {"MaxTRESPU=gres/gpu=9", "", "MaxTRES=gres/gpu=1",
       "never: association ana MaxTRESPerJob 1 +2"},
      // A partition's QOS counts the partition's jobs, whatever their own QOS.
      {"MaxTRESPU=gres/gpu=5", "", "", "wait: qos part MaxTRESPerUser 4/5 +2"},
      {"", "MaxTRESPU=gres/gpu=5 MaxJobsPU=1", "", "wait: qos normal MaxJobsPerUser 1/1 +1"},
      {"", "MinTRES=gres/gpu=2", "", "n2"},
      {"MinTRES=gres/gpu=3", "", "", "never: qos part MinTRESPerJob 3 +2"},
      {"", "MaxTRES=gres/gpu:h100=0", "", "n2"},
      {"", "MaxJobsPU=0", "", "never: qos normal MaxJobsPerUser 1/0 +1"},
      {"", "LimitFactor=2", "GrpTRES=gres/gpu=3", "n2"},
      {"", "LimitFactor=0.5", "GrpTRES=gres/gpu=10", "wait: association ana GrpTRES 4/5 +2"},
      // The cluster has 24 GPUs.
      {"", "Flags=Relative MaxTRESPU=gres/gpu=25", "", "n2"},
      {"", "Flags=Relative MaxTRESPU=gres/gpu=21", "", "wait: qos normal MaxTRESPerUser 4/5 +2"}};
  Site site = InUse({.main = "QoS=part"});
  for (const auto& [of_partition, of_job, of_ana, verdict] : cases) {
    site.qos = {std::string("Name=part ") + of_partition};
    site.normal = of_job;
    site.ana = of_ana;
    EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), verdict)
        << of_partition << "; " << of_job << "; " << of_ana;
  }
}

TEST(Limits, AUsersOwnReplacesWhatIsInheritedButGroupLimitsHoldAtEachLevel) {
  EXPECT_EQ(Nodes(InUse({.ana = "MaxJobs=2", .vision = "MaxJobs=1"}), kTwoGpusForAnHour), "n2");
  Site site = InUse({.ana = "GrpTRES=gres/gpu=99",
                     .vision = "GrpTRES=gres/gpu=99",
                     .science = "GrpTRES=gres/gpu=12",
                     .associations = {"Account=nlp ParentName=science", "Account=nlp User=cai"}});
  EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "n2");
  site.jobs.push_back(Running({.id = "4", .user = "cai", .account = "nlp", .nodes = "n1"}, 1));
  EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "wait: association science GrpTRES 11/12 +2");
}

TEST(Limits, OneOnAModelHoldsOnlyAJobThatNamesIt) {
  const Site site = InUse({.normal = "MaxTRESPU=gres/gpu:a100=5"});
  EXPECT_EQ(Nodes(site, "user: 'ana' gpus: 1 gpu_model: 'a100'"), "n2");
  EXPECT_EQ(Nodes(site, "user: 'ana' gpus: 2 gpu_model: 'a100'"),
            "wait: qos normal MaxTRESPerUser 4/5 +2");
  // Slurm counts what a job asks for, and learns the model of any other only once it has started.
  EXPECT_EQ(Verdict(site, "user: 'ana' gpus: 2"), "idle n2: --partition=main --gres=gpu:2");
}

TEST(Limits, OnlyAPartitionsHoldUnlessTheyAreEnforced) {
  Site site{.config = "AccountingStorageEnforce = associations", .normal = "MaxTRES=gres/gpu=1"};
  EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "n2");
  site.main = "MaxTime=00:30:00";
  EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "never: partition main MaxTime 1800 +3600");
}

TEST(Limits, AQosMayLiftAPartitions) {
  const Site site{.main = "MaxTime=00:30:00 MaxNodes=1", .normal = "Flags=PartitionTimeLimit"};
  EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "n2");
  EXPECT_EQ(Nodes(site, "user: 'ana' nodes: 2"), "never: partition main MaxNodes 1 +2");
}

TEST(Limits, ASpentBudgetStopsAJobAndUnderSafeSoDoesOneThatItCouldSpend) {
  const auto verdict = [](const std::string& limit, const std::string& spent, bool safe) {
    return Nodes({.config = safe ? "AccountingStorageEnforce = associations,limits,qos,safe" : "",
                  .vision = limit,
                  .past_use = spent},
                 kTwoGpusForAnHour);
  };
  const std::string gpus = "GrpTRESMins=gres/gpu=500";
  EXPECT_EQ(verdict(gpus, gpus + "(499)", false), "n2");
  EXPECT_EQ(verdict(gpus, gpus + "(500)", false),
            "wait: association vision GrpTRESMins 500/500 +120");
  EXPECT_EQ(verdict(gpus, gpus + "(380)", true), "n2");
  EXPECT_EQ(verdict(gpus, gpus + "(381)", true),
            "wait: association vision GrpTRESMins 381/500 +120");
  EXPECT_EQ(verdict("GrpWall=90", "GrpWall=90(89.00)", false), "n2");
  EXPECT_EQ(verdict("GrpWall=90", "GrpWall=90(90.00)", false),
            "wait: association vision GrpWall 5400/5400 +3600");
}

TEST(Limits, DenyOnLimitJudgesABudgetByWhatIsAskedAndNotByTheWholeNode) {
  const Site site{.normal = "GrpTRESMins=gres/gpu=200 Flags=DenyOnLimit"};
  const std::string request = "user: 'ana' exclusive: true time_limit_seconds: 3600 gpus: ";
  EXPECT_EQ(Nodes(site, request + "3"), "n1");
  EXPECT_THAT(Nodes(site, request + "4"), testing::StartsWith("never: qos normal GrpTRESMins"));
}

TEST(Limits, AtALimitOnNodesAnOfferNamesOneThatAlreadyCounts) {
  const Site site{.jobs = {Running({.nodes = "n3"}, 4)}, .normal = "GrpTRES=node=1"};
  EXPECT_EQ(Verdict(site, "user: 'ana' gpus: 1"),
            "idle n3: --partition=main --gres=gpu:1 --nodelist=n3");
  EXPECT_THAT(Verdict(site, "user: 'ana' gpus: 5"),
              testing::StartsWith("wait: qos normal GrpTRES"));
}

TEST(Limits, AJobThatMayBeSpreadNamesEnoughNodesForALimitOnEach) {
  Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 0), GpuNode("n3", 0)},
            .normal = "MaxTRESPerNode=gres/gpu=3"};
  EXPECT_EQ(Verdict(site, "user: 'ana' total_gpus: 9"),
            "idle n1 n2 n3: --partition=main --nodes=3 --gpus=9");
  EXPECT_EQ(Verdict(site, "user: 'ana' total_gpus: 9 nodes: 2"),
            "never: qos normal MaxTRESPerNode 3 +4");
  EXPECT_EQ(Verdict(site, "user: 'ana' total_gpus: 16"), "never: qos normal MaxTRESPerNode 3 +8");
  site.nodes[2] = GpuNode("n3", 8);
  EXPECT_EQ(Verdict(site, "user: 'ana' total_gpus: 9"), "wait: Resources");
}

TEST(Limits, BillingFollowsThePartitionsWeights) {
  Site site{.main = "TRESBillingWeights=CPU=1.0,GRES/gpu=10", .normal = "MaxTRES=billing=20"};
  EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "never: qos normal MaxTRESPerJob 20 +21");
  site.config = "PriorityFlags = MAX_TRES";
  EXPECT_EQ(Nodes(site, kTwoGpusForAnHour), "n2");
}

TEST(Limits, ABlockerSaysItsNumbersAndWhichJobFreesEnough) {
  EXPECT_EQ(Why(InUse({.normal = "MaxTRESPU=gres/gpu=4"}), kTwoGpusForAnHour),
            "User ana holds 4 of the 4 GPUs that QOS normal allows one user. Job 1 ends by "
            "1970-01-01T03:46:40Z.");
  EXPECT_EQ(Why(InUse({.vision = "GrpTRES=gres/gpu=11"}), "user: 'ana' gpus: 8"),
            "Account vision holds 10 of the 11 GPUs that it may have, and this job needs 8. Job 2 "
            "ends by 1970-01-01T04:46:40Z.");
  EXPECT_EQ(Why(InUse({.normal = "MaxTRESPU=gres/gpu=4"}), "user: 'ana' gpus: 5"),
            "QOS normal allows one user 4 GPUs, and this job needs 5.");
}

std::string Listed(const Site& site, const std::string& request) {
  const v1::ListLimitsResponse reply = LimitsAt(site, request);
  std::vector<std::string> lines;
  for (const v1::Limit& limit : reply.limits()) lines.push_back(Brief(limit));
  return Join(lines, "; ");
}

TEST(Limits, AreListedWithTheirUse) {
  const Site site = InUse({.main = "MaxTime=01:00:00",
                           .normal = "MaxTRESPU=gres/gpu=8",
                           .qos = {"Name=other GrpJobs=5"},
                           .ana = "MaxJobs=3",
                           .science = "GrpTRES=gres/gpu=20"});
  const std::string shared = "association science GrpTRES 10/20; ";
  const std::string partition = "partition main MaxTime 3600";
  EXPECT_EQ(Listed(site, "user: 'ana'"), "qos normal MaxTRESPerUser 4/8; " + shared +
                                             "association ana MaxJobs 1/3; " + partition);
  EXPECT_EQ(Listed(site, "user: 'ben'"), "qos normal MaxTRESPerUser 6/8; " + shared + partition);
  EXPECT_EQ(Listed(site, "account: 'vision'"),
            "qos normal MaxTRESPerUser 8; " + shared + partition);
  EXPECT_EQ(Listed(site, ""),
            "qos normal MaxTRESPerUser 8; qos other GrpJobs 0/5; " + shared + partition);
}

TEST(Limits, UnderPrivateJobsOnlyTheCallersOwnUseIsTold) {
  Site site = InUse({.config = "PrivateData = jobs",
                     .normal = "MaxTRESPU=gres/gpu=8",
                     .vision = "GrpTRES=gres/gpu=11"});
  EXPECT_EQ(Listed(site, "user: 'ana'"),
            "qos normal MaxTRESPerUser 8; association vision GrpTRES 11");
  site.caller = 6001;
  EXPECT_EQ(Listed(site, "user: 'ana'"),
            "qos normal MaxTRESPerUser 4/8; association vision GrpTRES 11");
  EXPECT_EQ(Why(site, "user: 'ana' gpus: 2"),
            "Account vision allows all its jobs together 11 GPUs, and too little of that is left.");
}

}  // namespace
}  // namespace slurmlens::test
