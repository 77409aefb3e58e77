#include <gtest/gtest.h>

#include "base/utf8.h"
#include "support/builders.h"
#include "usage/analysis.h"
#include "usage/fit_words.h"

namespace slurmlens::usage {
namespace {

test::SinfoRow GpuNode(const std::string& name, int used) {
  return {.name = name,
          .state = used > 0 ? "mixed" : "idle",
          .cpus = fmt::format("{}/{}/0/64", used, 64 - used),
          .gres = "gpu:a100:8",
          .used = fmt::format("gpu:a100:{}", used)};
}

struct FitCase {
  JobRequest request = {{.gpus = 1}};
  std::string rules;
  std::vector<test::SinfoRow> nodes = {GpuNode("n1", 0), GpuNode("n2", 6), GpuNode("n3", 4)};
  std::vector<test::SqueueRow> jobs;
  std::string user;
  NodeDetailsByName details;
  std::vector<Reservation> reservations;  // The time is 1000.
  bool hide_reservations = false;
  std::string config;  // Lines of `scontrol show config`.
};

// The nodes and flags of the fit, or else "shortage; nearest".
std::string Offer(const FitCase& test) {
  const Analysis data =
      Analyze(test::SnapshotOf(test::NodesWith(test.nodes), test::JobsWith(test.jobs),
                               {.nodes = std::make_shared<NodeLayout>(NodeLayout{test.details}),
                                .partitions = test::WholePart(slurm::ParsePartitions(
                                    "PartitionName=main\n   State=UP " + test.rules + "\n\n"))}),
              {.gpu_model_features = {"v100"}});
  const EligiblePartition eligible_partitions[] = {{data.cluster->FindPartition("main")}};
  const auto config = test::WholePart(slurm::ParseConfig("PrivateData = none\n" + test.config));
  const auto groups = FindCandidates({data.cluster.get(), data.queue.get(), true, config.get(),
                                      test.reservations, test.hide_reservations, 1000, test.user},
                                     eligible_partitions, test.request.size);
  const std::vector<Fit> fits = FindFits(groups, test.request);
  if (fits.empty()) {
    const auto near = FindNearest(groups, test.request);
    return DescribeShortage(eligible_partitions, groups, test.request) + "; " +
           (near ? DescribeFit(near->first, near->second) : "nothing");
  }
  std::string names;
  for (const NodeUsage* node : fits[0].nodes) names += node->node->name + " ";
  return names + Join(SbatchFlags(test.request, fits[0]), " ");
}

std::string OfferedNodes(const FitCase& test) {
  const std::string offer = Offer(test);
  return offer.substr(0, offer.find(" --"));
}

TEST(Fit, TheTightestNodesComeFirst) {
  EXPECT_EQ(OfferedNodes({{{.gpus = 2}, 3}}), "n2 n3 n1");
  EXPECT_EQ(Offer({{{3, 4, 512 * kMiB, 5400}}}),
            "n3 --partition=main --nodes=1 --gres=gpu:a100:3 --cpus-per-task=4 --mem=512M "
            "--time=1:30:00");
}

TEST(Fit, OnlyIdleResourcesAreOffered) {
  for (const char* state : {"idle+planned", "idle+drain", "idle+reserved", "idle+powered_down"}) {
    EXPECT_EQ(Offer({.nodes = {{.state = state, .gres = "gpu:8"}}}),
              "no node that this job may use has an idle GPU; nothing");
  }
  EXPECT_EQ(Offer({.request = {.partition = "main"}, .nodes = {{.partition_state = "down"}}}),
            "partition main is DOWN; nothing");
}

TEST(Fit, AFeatureThatNamesTheModelBecomesAConstraint) {
  EXPECT_EQ(Offer({.nodes = {{.gres = "gpu:2", .features = "ib,V100"}}}),
            "node1 --partition=main --nodes=1 --gres=gpu:1 --constraint=V100 --cpus-per-task=1");
}

TEST(Fit, AllNodesHaveOneModel) {
  EXPECT_EQ(Offer({.request = {{.gpus = 1}, 2}, .nodes = {GpuNode("n1", 0), {.gres = "gpu:t4:1"}}}),
            "there is room on only 1 node of one partition, not 2; "
            "1 node with 1 t4 GPU and 1 CPU, in partition main, on node1");
}

TEST(Fit, AnOwnedNodeIsOnlyItsOwners) {
  const NodeDetailsByName details = {{"n2", {.owner = "ana"}}, {"n1", {.owner = "gone"}}};
  EXPECT_EQ(OfferedNodes({.user = "ana", .details = details}), "n2");
  EXPECT_EQ(OfferedNodes({.request = {{.gpus = 1}, 2}, .user = "ben", .details = details}),
            "n3 n1");
  const std::vector<test::SqueueRow> jobs = {{.nodes = "n2", .oversubscribe = "USER"}};
  EXPECT_EQ(OfferedNodes({.jobs = jobs, .user = "ana"}), "n2");
  EXPECT_EQ(OfferedNodes({.jobs = jobs}), "n3");
}

TEST(Fit, ExclusivePartitionsNeedNodesWithoutOthers) {
  const std::vector<test::SqueueRow> jobs = {{.nodes = "n2"},
                                             {.id = "2", .user = "ben", .nodes = "n3"}};
  EXPECT_EQ(OfferedNodes({.rules = "ExclusiveUser=YES", .jobs = jobs, .user = "ben"}), "n3");
  EXPECT_EQ(OfferedNodes({.rules = "ExclusiveUser=YES", .jobs = jobs}), "n1");
  EXPECT_EQ(OfferedNodes({.rules = "OverSubscribe=EXCLUSIVE", .jobs = jobs, .user = "ben"}), "n1");
}

TEST(Fit, APartitionsLimitsHold) {
  EXPECT_EQ(Offer({{{.gpus = 8}}, "MinNodes=2"}),
            "a job in partition main has at least 2 nodes; "
            "2 nodes with 4 a100 GPUs and 1 CPU each, in partition main, on n3 and n1");
  EXPECT_EQ(
      Offer({{{}, 3}, "MaxNodes=1"}),
      "a job in partition main has at most 1 node; 1 node with 1 CPU, in partition main, on n2");
  EXPECT_EQ(
      Offer({{{.cpus = 9, .memory_bytes = 600 * kMiB}}, "MaxCPUsPerNode=8 MaxMemPerNode=500"}),
      "the most that one node offers is 8 CPUs and 500M of memory; "
      "1 node with 8 CPUs and 500M of memory, in partition main, on n2");
  EXPECT_EQ(OfferedNodes({.request = {{.cpus = 3}},
                          .rules = "MaxCPUsPerNode=8",
                          .jobs = {{.nodes = "n2", .cpus = "6", .tres = "cpu=6,node=1"}}}),
            "n3");
  EXPECT_EQ(Offer({{{.seconds = 3600}}, "MaxTime=00:30:00"}),
            "time is short: a partition's maximum or a coming reservation allows at most 30m; "
            "1 node with 1 CPU for 30m, in partition main, on n2");
}

// n2, the tightest, has 100M idle. n3 has 624M and n1 1,024M.
FitCase WithMemoryInUse(FitCase test) {
  test.nodes[1].allocated_memory = "924";
  test.nodes[2].allocated_memory = "400";
  return test;
}

TEST(Fit, AJobThatNamesNoMemoryNeedsSlurmsDefault) {
  const auto offered = [](const std::string& rules, const std::string& config, uint64_t gpus = 2) {
    return OfferedNodes(
        WithMemoryInUse({.request = {{gpus, 4}}, .rules = rules, .config = config}));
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

TEST(Fit, TheNearestNamesItsMemoryWhereTheDefaultIsTooMuch) {
  EXPECT_EQ(Offer({.config = "DefMemPerNode = 2048\n"}),
            "no node with room for the rest has Slurm's default memory, 2G; "
            "1 node with 1 a100 GPU, 1 CPU and 1G of memory, in partition main, on n2");
}

TEST(Fit, WhereTheDefaultIsAWholeNodeTheFlagsAskForWhatIsIdle) {
  FitCase test =
      WithMemoryInUse({.request = {{.gpus = 3}, 2}, .config = "DefMemPerNode = UNLIMITED\n"});
  EXPECT_EQ(Offer(test),
            "n3 n1 --partition=main --nodes=2 --gres=gpu:a100:3 --cpus-per-task=1 --mem=624M");
  test.request.size.memory_bytes = 5 * kMiB;
  EXPECT_TRUE(Offer(test).ends_with("--mem=5M")) << Offer(test);
}

TEST(Fit, MemoryAboveMaxMemPerCpuNeedsIdleCpus) {
  const JobRequest request = {{.gpus = 1, .memory_bytes = 590 * kMiB}};  // n2 has 58 CPUs idle.
  const std::string config = "DefMemPerCPU = 1\nMaxMemPerCPU = 10\n";
  EXPECT_EQ(OfferedNodes({.request = request, .config = config}), "n3");
  EXPECT_EQ(OfferedNodes({.request = request, .rules = "MaxMemPerCPU=11", .config = config}), "n2");
}

TEST(Fit, AReservationBarsJobsThatWouldRunIntoIt) {
  const std::vector<Reservation> soon = {{.start_time = 4630, .end_time = 9000, .nodes = {"n2"}},
                                         {.start_time = 10, .end_time = 900, .nodes = {"n3"}}};
  EXPECT_EQ(OfferedNodes({.request = {{.seconds = 3600}}, .reservations = soon}), "n2");
  EXPECT_EQ(OfferedNodes({.request = {{.seconds = 3660}}, .reservations = soon}), "n3");
  EXPECT_EQ(OfferedNodes({.reservations = soon}), "n3");
  EXPECT_EQ(OfferedNodes({.rules = "DefaultTime=00:10:00", .reservations = soon}), "n2");
  FitCase test{.nodes = {GpuNode("n2", 0)}, .reservations = soon};
  EXPECT_TRUE(Offer(test).ends_with("for 1h, in partition main, on n2")) << Offer(test);
  test.hide_reservations = true;
  EXPECT_EQ(Offer(test), "no node that this job may use has an idle GPU; nothing");
}

TEST(Fit, TheNearestMayHaveAnotherModel) {
  EXPECT_EQ(Offer({{{.gpus = 8}, 1, "h100"}}),
            "no node that this job may use has any " + Quoted("h100") +
                " GPU; 1 node with 8 a100 GPUs and 1 CPU, in partition main, on n1");
}

}  // namespace
}  // namespace slurmlens::usage
