#include <gtest/gtest.h>

#include "support/builders.h"
#include "usage/counting/gpu_models.h"

namespace slurmlens::usage {
namespace {

// A node with 4 free GPUs and 1,500 MiB free, in the partitions "a" and "b".
Cluster ClusterWith(std::string_view config, std::string_view a, std::string_view b,
                    const std::string& state = "mixed") {
  test::SinfoRow row{.partition = "a",
                     .state = state,
                     .cpus = "2/62/0/64",
                     .memory = "9000",
                     .allocated_memory = "7500",
                     .gres = "gpu:4",
                     .used = "gpu:0"};
  test::SinfoRow other = row;
  other.partition = "b";
  if (b.starts_with("State=DOWN")) other.partition_state = "down";
  return {
      test::NodesWith({row, other}),
      {.config =
           test::WholePart(slurm::ParseConfig(fmt::format("PrivateData = none\n{}\n", config))),
       .nodes = test::WholePart(slurm::ParseNodeLayout(
           "NodeName=node1 CoresPerSocket=16\n   CPUTot=64 Sockets=2 State=MIXED Partitions=a,b\n",
           {})),
       .partitions = test::WholePart(slurm::ParsePartitions(fmt::format(
           "PartitionName=a\n   {} State=UP\nPartitionName=b\n   {} State=UP\n", a, b)))},
      {}};
}

TEST(Stranded, GpusNeedTheDefaultMemoryOfAJobOfOneGpu) {
  const std::tuple<std::string_view, std::string_view, uint64_t> cases[] = {
      {"", "DefMemPerCPU=1500", 0},
      {"", "DefMemPerCPU=1501", 4},
      {"", "DefMemPerNode=2000", 4},
      {"", "JobDefaults=DefMemPerGPU=2000", 4},
      {"", "JobDefaults=DefMemPerGPU=1000 DefMemPerCPU=2000", 0},
      {"", "JobDefaults=DefCpuPerGPU=2 DefMemPerCPU=1000", 4},
      {"DefMemPerCPU = 2000", "DefMemPerNode=UNLIMITED", 4},
      {"DefMemPerCPU = 2000", "DefMemPerCPU=1000", 0},
      {"SelectTypeParameters = CR_CORE_MEMORY", "DefMemPerCPU=1000", 4},
      {"SelectTypeParameters = CR_CPU_MEMORY", "DefMemPerCPU=1000", 0},
      {"SelectTypeParameters = CR_CORE", "DefMemPerCPU=2000", 0},
      {"DefMemPerNode = UNLIMITED", "DefMemPerNode=UNLIMITED", 0}};
  for (const auto& [config, rules, stranded] : cases) {
    const Counts gpus = ClusterWith(config, rules, rules).total().gpus;
    EXPECT_EQ(gpus[State::kStranded], stranded) << config << " " << rules;
    EXPECT_EQ(gpus[State::kIdle], 4 - stranded) << config << " " << rules;
  }
}

TEST(Stranded, EachPartitionHasItsOwnDefaultAndTheNodeTheLeast) {
  const Cluster cluster = ClusterWith("", "DefMemPerCPU=2000", "DefMemPerCPU=1000");
  EXPECT_EQ(cluster.total().gpus[State::kIdle], 4U);
  EXPECT_EQ(cluster.FindPartition("a")->gpus[State::kStranded], 4U);
  EXPECT_EQ(cluster.FindPartition("b")->gpus[State::kIdle], 4U);
  EXPECT_EQ(OfferModels(cluster, cluster.FindPartition("a"), 1)[0].max_idle_on_node, 0U);
  EXPECT_EQ(OfferModels(cluster, cluster.FindPartition("b"), 1)[0].max_idle_on_node, 4U);
}

TEST(Stranded, APartitionThatIsDownOffersNothing) {
  EXPECT_EQ(ClusterWith("", "DefMemPerCPU=2000", "State=DOWN DefMemPerCPU=1000")
                .total()
                .gpus[State::kStranded],
            4U);
}

TEST(Stranded, AnExternalNodeIsUnavailableInstead) {
  EXPECT_EQ(
      ClusterWith("", "DefMemPerCPU=2000", "", "idle+external").total().gpus[State::kUnavailable],
      4U);
}

}  // namespace
}  // namespace slurmlens::usage
