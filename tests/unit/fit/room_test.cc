// Which nodes have room for a job, and the flags that ask for it.

#include "site.h"

namespace slurmlens::test {
namespace {

TEST(Room, TheTightestNodesComeFirst) {
  EXPECT_EQ(Nodes({}, "gpus: 2 nodes: 3"), "n2 n3 n1");
  EXPECT_EQ(Verdict({}, "gpus: 3 gpu_model: 'A100' cpus: 4 memory: '512' time_limit_seconds: 5400"),
            "idle n3: --partition=main --gres=gpu:a100:3 --cpus-per-task=4 --mem=512M "
            "--time=1:30:00");
}

TEST(Room, ANodeThatTakesNoJobsIsWaitedFor) {
  for (const char* state : {"idle+planned", "idle+drain", "idle+reserved", "down"}) {
    const Site site{.nodes = {{.state = state, .gres = "gpu:8"}}};
    EXPECT_THAT(Verdict(site, "gpus: 1"), testing::StartsWith("wait: ")) << state;
    EXPECT_EQ(Nearest(site, "gpus: 1"), "nothing") << state;
  }
  const Site closed{.nodes = {{.partition_state = "down"}}, .main = "State=DOWN"};
  EXPECT_EQ(Why(closed, "partition: 'main'"), "Partition main is DOWN.");
  EXPECT_EQ(Verdict(closed, "partition: 'main'"), "wait: PartitionState");
}

TEST(Room, AFeatureThatNamesTheModelBecomesAConstraint) {
  EXPECT_EQ(Verdict({.nodes = {{.gres = "gpu:2", .features = "ib,V100"}}}, "gpu_model: 'v100'"),
            "idle node1: --partition=main --gres=gpu:1 --constraint=V100");
}

TEST(Room, NodesHaveOneModelUnlessNoneIsAskedFor) {
  const Site site{.nodes = {GpuNode("n1", 0), {.gres = "gpu:t4:1"}}};
  const std::string either = "gpus: 1 nodes: 2 gpu_model: 'a100,t4'";
  EXPECT_EQ(Why(site, either), "Only 1 node of partition main could hold it, not 2.");
  EXPECT_EQ(Nearest(site, either), "idle node1: --partition=main --nodes=1 --gres=gpu:t4:1");
  EXPECT_EQ(Verdict(site, "gpus: 1 nodes: 2"),
            "idle node1 n1: --partition=main --nodes=2 --gres=gpu:1");
}

TEST(Room, AnOwnedNodeIsOnlyItsOwners) {
  const Site owned{.details = {"n2 Owner=ana(6001)", "n1 Owner=gone(7)"}};
  EXPECT_EQ(Nodes(owned, "gpus: 1 user: 'ana'"), "n2");
  EXPECT_EQ(Nodes(owned, "gpus: 1 nodes: 2 user: 'ben'"), "n3 n1");
  const Site taken{.jobs = {Running({.nodes = "n2", .oversubscribe = "USER"}, 6)}};
  EXPECT_EQ(Nodes(taken, "gpus: 1 user: 'ana'"), "n2");
  EXPECT_EQ(Nodes(taken, "gpus: 1"), "n3");
}

TEST(Room, ExclusiveJobsAndPartitionsNeedNodesWithoutOthers) {
  Site site{
      .jobs = {Running({.nodes = "n2"}, 6), Running({.id = "2", .user = "ben", .nodes = "n3"}, 4)}};
  EXPECT_EQ(Nodes(site, "gpus: 1 exclusive: true"), "n1");
  site.main = "ExclusiveUser=YES";
  EXPECT_EQ(Nodes(site, "gpus: 1 user: 'ben'"), "n3");
  EXPECT_EQ(Nodes(site, "gpus: 1"), "n1");
  site.main = "OverSubscribe=EXCLUSIVE";
  EXPECT_EQ(Nodes(site, "gpus: 1 user: 'ben'"), "n1");
}

TEST(Room, APartitionsLimitsHold) {
  Site site{.main = "MinNodes=2"};
  EXPECT_EQ(Verdict(site, "gpus: 8 nodes: 1"), "never: partition main MinNodes 2 +1");
  EXPECT_EQ(Nearest(site, "gpus: 8 nodes: 1"),
            "idle n3 n1: --partition=main --nodes=2 --gres=gpu:4");
  site.main = "MaxNodes=1";
  EXPECT_EQ(Verdict(site, "nodes: 3"), "never: partition main MaxNodes 1 +3");
  EXPECT_EQ(Nearest(site, "nodes: 3"), "idle n2: --partition=main --nodes=1");
  site.main = "MaxCPUsPerNode=8 MaxMemPerNode=500";
  site.jobs = {Running({.nodes = "n2"}, 6), Running({.id = "2", .nodes = "n3"}, 4)};
  EXPECT_EQ(Verdict(site, "cpus: 9 memory: '600M'"), "never: partition main MaxCPUsPerNode 8 +9");
  EXPECT_EQ(Nearest(site, "cpus: 9 memory: '600M'"),
            "idle n1: --partition=main --nodes=1 --cpus-per-task=8 --mem=500M");
  EXPECT_EQ(Nodes(site, "cpus: 3"), "n3");
  EXPECT_EQ(Verdict(site, "exclusive: true memory: '1M'"),
            "never: partition main MaxCPUsPerNode 8 +64");
  site.main = "MaxTime=00:30:00";
  EXPECT_EQ(Verdict(site, "time_limit_seconds: 3600"), "never: partition main MaxTime 1800 +3600");
  EXPECT_EQ(Nearest(site, "time_limit_seconds: 3600"),
            "idle n2: --partition=main --nodes=1 --time=0:30:00");
}

// n2, the tightest, has 100M idle. n3 has 624M and n1 1,024M.
Site WithMemoryInUse(Site site) {
  site.nodes[1].allocated_memory = "924";
  site.nodes[2].allocated_memory = "400";
  return site;
}

TEST(Room, AJobThatNamesNoMemoryNeedsSlurmsDefault) {
  const auto offered = [](const std::string& rules, const std::string& config, int gpus = 2) {
    return Nodes(WithMemoryInUse({.config = config, .main = rules}),
                 "cpus: 4 gpus: " + std::to_string(gpus));
  };
  const std::string per_gpu =
      "DefMemPerNode = UNLIMITED\nJobDefaults = DefCpuPerGPU=1,DefMemPerGPU=313\n";
  EXPECT_EQ(offered("", "DefMemPerCPU = 25\n"), "n2");
  EXPECT_EQ(offered("DefMemPerNode=UNLIMITED", "DefMemPerCPU = 26\n"), "n3");
  EXPECT_EQ(offered("DefMemPerNode=700", "DefMemPerCPU = 26\n"), "n1");
  EXPECT_EQ(offered("DefMemPerCPU=1", per_gpu), "n1");
  EXPECT_EQ(offered("DefMemPerCPU=1", per_gpu, 0), "n2");
  EXPECT_EQ(offered("JobDefaults=DefMemPerGPU=312", per_gpu), "n3");
  EXPECT_EQ(offered("", "DefMemPerCPU = 9999\nSelectTypeParameters = CR_CORE\n"), "n2");
}

TEST(Room, TheNearestNamesItsMemoryWhereTheDefaultIsTooMuch) {
  const Site site{.config = "DefMemPerNode = 2048\n"};
  EXPECT_EQ(Why(site, "gpus: 1"), "In partition main, no node has more than 1G of memory.");
  EXPECT_EQ(Nearest(site, "gpus: 1"), "idle n2: --partition=main --nodes=1 --gres=gpu:1 --mem=1G");
}

TEST(Room, WhereTheDefaultIsAWholeNodeTheFlagsAskForWhatIsIdle) {
  const Site site = WithMemoryInUse({.config = "DefMemPerNode = UNLIMITED\n"});
  EXPECT_EQ(Verdict(site, "gpus: 3 nodes: 2"),
            "idle n3 n1: --partition=main --nodes=2 --gres=gpu:3 --mem=624M");
  EXPECT_THAT(Verdict(site, "gpus: 3 nodes: 2 memory: '5'"), testing::EndsWith("--mem=5M"));
}

TEST(Room, MemoryAboveMaxMemPerCpuNeedsIdleCpus) {
  const std::string request = "gpus: 1 memory: '590M'";  // n2 has 58 CPUs idle.
  const std::string config = "DefMemPerCPU = 1\nMaxMemPerCPU = 10\n";
  EXPECT_EQ(Nodes({.config = config}, request), "n3");
  EXPECT_EQ(Nodes({.config = config, .main = "MaxMemPerCPU=11"}, request), "n2");
}

TEST(Room, CpusAreRoundedUpToWholeCoresBeforeMemoryAndLimits) {
  Site site{.nodes = {{.state = "mixed", .cpus = "2/62/0/64", .allocated_memory = "724"}},
            .config = "SelectTypeParameters = CR_CORE_MEMORY\nDefMemPerCPU = 100\n",
            .details = {"node1 CPUTot=64 Sockets=2 CoresPerSocket=16"}};
  EXPECT_EQ(Nodes(site, "cpus: 2"), "node1");
  EXPECT_EQ(Nodes(site, "cpus: 3"), "wait: Resources");
  site.normal = "MaxTRES=cpu=3";
  EXPECT_EQ(Nodes(site, "cpus: 3 memory: '1' user: 'ana'"), "never: qos normal MaxTRESPerJob 3 +4");
  site.config = "SelectTypeParameters = CR_CPU_MEMORY\nDefMemPerCPU = 100\n";
  EXPECT_EQ(Nodes(site, "cpus: 3 user: 'ana'"), "node1");
}

TEST(Room, AReservationBarsJobsThatWouldRunIntoIt) {
  Site site{.reservations = {"soon StartTime=13650 EndTime=19000 Nodes=n2 Users=root",
                             "past StartTime=10 EndTime=9900 Nodes=n3 Users=root"}};
  EXPECT_EQ(Nodes(site, "time_limit_seconds: 3600"), "n2");
  EXPECT_EQ(Nodes(site, "time_limit_seconds: 3660"), "n3");
  EXPECT_EQ(Nodes(site, ""), "n3");
  site.main = "DefaultTime=00:10:00";
  EXPECT_EQ(Nodes(site, ""), "n2");
  site.main.clear();
  site.nodes = {GpuNode("n2", 0)};
  EXPECT_EQ(Why(site, "gpus: 1"),
            "The nodes of partition main that have room are reserved for soon, from "
            "1970-01-01T03:47:30Z to 1970-01-01T05:16:40Z. A job of at most 1h would end in time.");
  // It leaves a few minutes for the offer to be pasted.
  EXPECT_EQ(Nearest(site, "gpus: 1"),
            "idle n2: --partition=main --nodes=1 --gres=gpu:1 --time=0:55:00");
  site.config = "PrivateData = reservations";
  EXPECT_EQ(Verdict(site, "gpus: 1"), "wait: Resources");
  EXPECT_THAT(Fit(site, "gpus: 1").DebugString(),
              testing::Not(testing::ContainsRegex("soon|1970-")));
  EXPECT_EQ(Nearest(site, "gpus: 1"), "nothing");
  EXPECT_EQ(Fit(site, "gpus: 1").later_size(), 0);
}

TEST(Room, TheNearestMayHaveAnotherModel) {
  EXPECT_THAT(Why({}, "gpus: 8 gpu_model: 'h100'"),
              testing::MatchesRegex("No node that this job may use has any .+h100.+ GPU."));
  EXPECT_EQ(Nearest({}, "gpus: 8 gpu_model: 'h100'"),
            "idle n1: --partition=main --nodes=1 --gres=gpu:a100:8");
}

TEST(Room, TheNearestHasAMigSliceOnlyInPlaceOfAnother) {
  const Site site{.nodes = {GpuNode("n1", 8), {.gres = "gpu:1g.10gb:7"}}};
  EXPECT_EQ(Nearest(site, "gpu_model: 'a100'"), "nothing");
  EXPECT_EQ(Nearest(site, "gpus: 8"), "nothing");
  EXPECT_EQ(Nearest(site, "gpu_model: '3g.40gb'"),
            "idle node1: --partition=main --nodes=1 --gres=gpu:1g.10gb:1");
}

TEST(Room, AJobWithoutGpusGoesToNodesWithoutThem) {
  EXPECT_EQ(Verdict({.nodes = {GpuNode("n1", 7), GpuNode("n2", 7), {.name = "c1"}}}, ""),
            "idle c1: --partition=main --exclude=n[1-2]");
  const auto reply = Fit(
      {.nodes = {GpuNode("n1", 7), {.name = "c1", .partition = "cpu"}}, .partitions = {"cpu"}}, "");
  ASSERT_EQ(reply.partitions_size(), 1);
  EXPECT_EQ(Brief(reply.partitions(0)), "idle c1: --partition=cpu");
}

}  // namespace
}  // namespace slurmlens::test
