// What is said of a job that does not start now: never, later, the nearest, and what is unchecked.

#include "site.h"

namespace slurmlens::test {
namespace {

// n1 is full for an hour, and n2 for two.
Site Full(Site site = {}) {
  site.nodes = {GpuNode("n1", 8), GpuNode("n2", 8)};
  site.jobs = {Running({.nodes = "n1"}, 8),
               Running({.id = "2", .user = "ben", .nodes = "n2"}, 8, 120)};
  return site;
}

TEST(Never, IsOnlyForWhatAnEmptyClusterWouldRefuse) {
  const std::pair<const char*, const char*> cases[] = {
      {"gpus: 8 nodes: 2", "wait: Resources"},   {"gpus: 9", "never: Hardware"},
      {"gpus: 1 nodes: 3", "never: Hardware"},   {"cpus: 64", "wait: Resources"},
      {"cpus: 65", "never: Hardware"},           {"gpus: 1 memory: '1G'", "wait: Resources"},
      {"memory: '1025M'", "never: Hardware"},    {"total_gpus: 16", "wait: Resources"},
      {"total_gpus: 17", "never: Hardware"},     {"gpu_model: 'h100'", "never: Hardware"},
      {"constraint: 'ib'", "never: Constraint"}, {"nodes: 2 exclude: 'n1'", "never: Hardware"}};
  for (const auto& [request, verdict] : cases)
    EXPECT_EQ(Verdict(Full(), request), verdict) << request;
}

TEST(Never, IsNotSaidWhileAnyWayCouldOpen) {
  Site site = Full({.normal = "MaxTRES=gres/gpu=4", .qos = {"Name=big"}});
  const std::string request = "user: 'ana' gpus: 8";
  EXPECT_EQ(Verdict(site, request), "never: qos normal MaxTRESPerJob 4 +8");
  EXPECT_EQ(Later(site, request), "");
  site.ana = "QOS=big,normal DefQOS=normal";
  EXPECT_EQ(Verdict(site, request), "wait: Resources");
  EXPECT_EQ(Brief(Fit(site, request).later().at(0)),
            "idle n1: --partition=main --qos=big --gres=gpu:8");
  site.main = "AllowAccounts=other";
  EXPECT_EQ(Verdict(site, request), "never: Access");
}

TEST(Later, IsWhenEnoughRunningJobsHaveEnded) {
  Site site = Full();
  EXPECT_EQ(Later(site, "gpus: 8"), "main n1 13600");
  EXPECT_EQ(Later(site, "gpus: 1 nodes: 2"), "main n1,n2 17200");
  EXPECT_THAT(Fit(site, "gpus: 8").explanation(),
              testing::HasSubstr("by 1970-01-01T03:46:40Z in partition main; that is an estimate"));
  site.nodes[0].state = "mixed+drain";
  EXPECT_EQ(Later(site, "gpus: 8"), "main n2 17200");
  site.jobs[1].time_limit = "UNLIMITED";
  site.jobs[1].end = "NONE";
  EXPECT_EQ(Later(site, "gpus: 8"), "");
}

TEST(Later, HasEachPartitionWithTheEarliestFirst) {
  Site site = Full({.partitions = {"other"}});
  site.nodes[0].partition = site.jobs[0].partition = "other";
  EXPECT_EQ(Later(site, "gpus: 8"), "other n1 13600; main n2 17200");
}

TEST(Later, ComesAfterTheJobsAheadAndEachTaskOfAnArray) {
  Site site = Full();
  site.nodes.pop_back();
  site.jobs[1] = Pending({.id = "2"}, 8);
  EXPECT_EQ(Later(site, "gpus: 8"), "main n1 17200");
  site.jobs[1].id = "2_[1-3]";
  EXPECT_EQ(Later(site, "gpus: 8"), "main n1 24400");
  site.jobs[1].reason = "JobHeldUser";
  EXPECT_EQ(Later(site, "gpus: 8"), "main n1 13600");
}

TEST(Later, ComesAfterAReservationUnlessTheJobEndsBeforeIt) {
  const Site site =
      Full({.reservations = {"fix StartTime=15000 EndTime=30000 Nodes=n[1-2] Users=root"}});
  EXPECT_EQ(Later(site, "gpus: 8 time_limit_seconds: 1200"), "main n1 13600");
  EXPECT_EQ(Later(site, "gpus: 8 nodes: 2 time_limit_seconds: 1200"), "main n1,n2 30000");
  EXPECT_EQ(Later(site, "gpus: 8 exclude: 'n2' time_limit_seconds: 1800"), "main n1 30000");
}

TEST(Later, WaitsForALimitToHaveRoom) {
  Site site{.jobs = {Running({.nodes = "n3"}, 4, 30), Running({.id = "2", .nodes = "n2"}, 6, 90)},
            .normal = "MaxTRESPU=gres/gpu=10"};
  const auto start = [&](const std::string& request) {
    return Fit(site, "user: 'ana' " + request).later().at(0).expected_start_time().seconds();
  };
  EXPECT_EQ(start("gpus: 4"), 11800);
  EXPECT_EQ(start("gpus: 5"), 15400);
}

TEST(Later, IsPrivateWhereJobsAre) {
  Site site = Full({.config = "PrivateData = jobs"});
  EXPECT_EQ(Later(site, "user: 'ana' gpus: 8"), "");
  site.caller = 6001;
  EXPECT_EQ(Later(site, "user: 'ana' gpus: 8"), "main n1 13600");
  EXPECT_EQ(Later(site, "user: 'ben' gpus: 8"), "");
}

TEST(Nearest, KeepsAsMuchAsTheNodesAndLimitsAllow) {
  Site site{.nodes = {GpuNode("n2", 6), GpuNode("n3", 3)}};
  EXPECT_EQ(Nearest(site, "gpus: 8"), "idle n3: --partition=main --nodes=1 --gres=gpu:5");
  site.normal = "MaxTRESPU=gres/gpu=3";
  EXPECT_EQ(Nearest(site, "user: 'ana' gpus: 8"),
            "idle n3: --partition=main --nodes=1 --gres=gpu:3");
  site.normal = "MaxWall=02:00:00";
  EXPECT_EQ(Nearest(site, "user: 'ana' gpus: 5 time_limit_seconds: 9000"),
            "idle n3: --partition=main --nodes=1 --gres=gpu:5 --time=2:00:00");
}

TEST(Nearest, MayBeTheSameJobInAnotherPartition) {
  const Site site{.nodes = {GpuNode("n1", 6), GpuNode("n2", 0, "other")}, .partitions = {"other"}};
  EXPECT_EQ(Nearest(site, "gpus: 8 partition: 'main'"),
            "idle n2: --partition=other --nodes=1 --gres=gpu:8");
}

TEST(Nearest, PrefersIdleNodesToAnEqualPreemption) {
  const Site site{
      .nodes = {GpuNode("n1", 6), GpuNode("n2", 8, "a"), GpuNode("n3", 0, "b")},
      .jobs = {Running({.user = "ben", .qos = "low", .partition = "a", .nodes = "n2"}, 8)},
      .config = "PreemptType = preempt/qos\nPreemptMode = REQUEUE",
      .partitions = {"a", "b"},
      .normal = "Preempt=low",
      .qos = {"Name=low"}};
  ASSERT_EQ(Verdict(site, "user: 'ana' gpus: 8 partition: 'a'"),
            "preemption n2: --partition=a --gres=gpu:8");
  EXPECT_EQ(Nearest(site, "user: 'ana' gpus: 8 partition: 'main'"),
            "idle n3: --partition=b --nodes=1 --gres=gpu:8");
}

TEST(Later, ComesAfterAllTasksOfAnArrayThoughSlurmPlansOnlyTwenty) {
  const Site site{.nodes = {GpuNode("n1", 8)},
                  .jobs = {Running({.nodes = "n1"}, 8), Pending({.id = "9_[1-50]"}, 8)}};
  EXPECT_EQ(Later(site, "gpus: 8 time_limit_seconds: 3600"),
            "main n1 " + std::to_string(13600 + 50 * 3600));
}

TEST(Blockers, NameARequiredNodeThatCannotHoldTheJob) {
  const Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 0, "other")}, .partitions = {"other"}};
  EXPECT_EQ(Why(site, "gpus: 1 partition: 'main' node_list: 'n2'"),
            "It names n2, which cannot hold it in partition main.");
}

TEST(Unchecked, NamesWhatCouldStillHoldTheJob) {
  const auto unchecked = [](const Site& site, const std::string& request) {
    return Join(Fit(site, request).unchecked(), "; ");
  };
  const std::pair<const char*, const char*> cases[] = {
      {"JobSubmitPlugins = (null)\nMCSPlugin = mcs/none\nTopologyPlugin = topology/default", ""},
      {"JobSubmitPlugins = lua", "the job submit plugin (JobSubmitPlugins=lua)"},
      {"CliFilterPlugins = lua", "the CLI filter plugin (CliFilterPlugins=lua)"},
      {"MCSPlugin = mcs/user", "MCS labels (MCSPlugin=mcs/user)"},
      {"TopologyPlugin = topology/ring", "the network's topology (TopologyPlugin=topology/ring)"}};
  for (const auto& [config, phrases] : cases)
    EXPECT_EQ(unchecked({.config = config}, "user: 'ana' nodes: 2"), phrases);
  EXPECT_EQ(unchecked({.config = "TopologyPlugin = topology/ring"}, "user: 'ana'"), "");
  EXPECT_THAT(unchecked({}, ""), testing::HasSubstr("no user was named"));
  EXPECT_EQ(unchecked({.failing = {"sacctmgr-qos.txt"}}, "user: 'ana'"),
            "the limits of QOS and associations, which could not all be read");
  EXPECT_EQ(
      unchecked({.vision = "GrpWall=90", .failing = {"scontrol-assoc-mgr.txt"}}, "user: 'ana'"),
      "what has been used of a GrpWall limit, which could not be read");
}

}  // namespace
}  // namespace slurmlens::test
