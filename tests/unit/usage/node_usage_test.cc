#include "usage/counting/node_usage.h"

#include <gtest/gtest.h>

#include "support/builders.h"
#include "support/spelling.h"
#include "usage/counting/cluster.h"
#include "usage/counting/gpu_models.h"
#include "usage/counting/node_outage.h"

namespace slurmlens::usage {
namespace {

using test::NodesWith;
using test::NodeWith;
using test::SinfoRow;
using test::Spell;

Resources Count(const SinfoRow& row, const NodeDetails& details = {},
                const CountingRules& rules = {}) {
  const Node node = NodeWith(row);
  const NodeUsage usage = CountNode(node, details, rules, Contains(node.flags, "RESERVED"));
  return static_cast<const Resources&>(usage);
}

// In each of `states`, a node with 3 of its 8 GPUs allocated has the other 5 in `free_state`.
void ExpectFreeGpus(const std::string& free_state, std::initializer_list<const char*> states) {
  for (const char* state : states) {
    EXPECT_EQ(Spell(Count({.state = state, .gres = "gpu:a100:8", .used = "gpu:a100:3"}).gpus),
              "allocated=3 " + free_state + "=5")
        << state;
  }
}

TEST(GpuStates, FreeGpusOfAWorkingNodeAreIdle) {
  ExpectFreeGpus("idle",
                 {"idle", "mixed", "idle+cloud", "mixed+dynamic_norm", "idle+dynamic_future",
                  "mixed+reboot_requested", "mixed+power_down", "mixed+unheard_of"});
}

TEST(GpuStates, FreeGpusOfANodeThatTakesNoJobAreUnavailable) {
  ExpectFreeGpus("unavailable",
                 {"down", "unknown", "error", "unheard_of", "mixed+drain", "mixed+fail",
                  "idle+maintenance", "mixed+completing", "idle+reboot_issued", "idle+invalid_reg",
                  "idle+blocked", "mixed+not_responding"});
}

TEST(GpuStates, PowerSavingMakesGpusPoweredDown) {
  ExpectFreeGpus("powered_down",
                 {"idle+powered_down", "idle+powering_down", "mixed+powering_up", "idle+power_down",
                  "idle+powered_down+not_responding", "mixed+not_responding+powering_up"});
}

TEST(GpuStates, TheFirstStateThatAppliesHolds) {
  ExpectFreeGpus("unavailable", {"idle+maintenance+reserved", "idle+drain+powered_down",
                                 "down+powered_down", "allocated+drain", "idle+drain+planned"});
  ExpectFreeGpus("reserved", {"mixed+reserved", "idle+reserved+powered_down", "allocated+reserved",
                              "idle+reserved+planned"});
  ExpectFreeGpus("powered_down", {"allocated+powering_up", "idle+powered_down+planned"});
  ExpectFreeGpus("stranded", {"allocated", "allocated+planned"});
  ExpectFreeGpus("planned", {"idle+planned", "mixed+planned"});
}

TEST(GpuStates, GpusAreStrandedOnceTheEffectiveCpusAreTaken) {
  const SinfoRow row{.state = "mixed", .cpus = "60/4/0/64", .gres = "gpu:2"};
  EXPECT_EQ(Spell(Count(row, {.effective_cpus = 61}).gpus), "idle=2");
  EXPECT_EQ(Spell(Count(row, {.effective_cpus = 60}).gpus), "stranded=2");
}

TEST(GpuStates, GpusAreStrandedOnceTheMemoryOutsideMemSpecLimitIsTaken) {
  const SinfoRow row{
      .state = "mixed", .memory = "1000", .allocated_memory = "900", .gres = "gpu:2"};
  EXPECT_EQ(Spell(Count(row, {.system_memory_bytes = 99 * kMiB}).gpus), "idle=2");
  EXPECT_EQ(Spell(Count(row, {.system_memory_bytes = 100 * kMiB}).gpus), "stranded=2");
}

TEST(GpuStates, MemoryStrandsNothingWhereItIsNotConsumable) {
  const Node node = NodeWith({.memory = "1000", .allocated_memory = "1000", .gres = "gpu:2"});
  EXPECT_EQ(Spell(CountNode(node, {}, {}, /*is_reserved=*/false, /*min_memory_bytes=*/0).gpus),
            "idle=2");
}

TEST(GpuStates, CpusAndMemoryHaveTheSameStatesButAreNeverStranded) {
  const Resources reserved = Count({.state = "mixed+reserved", .cpus = "4/60/0/64"});
  EXPECT_EQ(Spell(reserved.cpus), "allocated=4 reserved=60");
  EXPECT_EQ(reserved.memory_bytes[State::kReserved], 1024 * kMiB);
  EXPECT_EQ(Count({.state = "allocated", .cpus = "64/0/0/64"}).memory_bytes[State::kIdle],
            1024 * kMiB);
}

TEST(GpuStates, ANodeIsAvailableUnlessUnavailableReservedOrPoweredDown) {
  const auto available = [](const char* state) {
    const Node node = NodeWith({.state = state});
    return CountNode(node, {}, {}, Contains(node.flags, "RESERVED")).available();
  };
  for (const char* state : {"idle", "allocated", "idle+planned"}) EXPECT_TRUE(available(state));
  for (const char* state : {"down", "idle+reserved", "idle+powered_down"}) {
    EXPECT_FALSE(available(state)) << state;
  }
}

TEST(GpuModels, AnUntypedGpuTakesTheFirstListedFeatureThatItsNodeHas) {
  const CountingRules rules{.gpu_model_features = {"h100", "a100", "v100"}};
  const auto models = [&](const SinfoRow& row) { return Spell(Count(row, {}, rules).models); };
  EXPECT_EQ(models({.gres = "gpu:2", .features = "ib,v100,a100"}), "a100: idle=2");
  EXPECT_EQ(models({.gres = "gpu:2", .features = "ib"}), "untyped: idle=2");
  EXPECT_EQ(models({.gres = "gpu:t4:2", .features = "a100"}), "t4: idle=2");
}

TEST(Clusters, ANodeCountsInEachOfItsPartitionsAndOnceInTheCluster) {
  const Cluster cluster(NodesWith({{.partition = "a", .gres = "gpu:8", .used = "gpu:3"},
                                   {.partition = "b", .gres = "gpu:8", .used = "gpu:3"}}),
                        {}, {});
  EXPECT_EQ(Spell(cluster.total().gpus), "allocated=3 idle=5");
  EXPECT_EQ(Spell(cluster.FindPartition("a")->gpus), "allocated=3 idle=5");
  EXPECT_EQ(Spell(cluster.FindPartition("b")->gpus), "allocated=3 idle=5");
}

TEST(Clusters, FreeGpusAreUnavailableOnlyWithinAPartitionThatIsNotUp) {
  for (const char* state : {"down", "drain", "inact"}) {
    const Cluster cluster(NodesWith({{.partition_state = state, .gres = "gpu:8", .used = "gpu:3"}}),
                          {}, {});
    const PartitionUsage* partition = cluster.FindPartition("main");
    EXPECT_EQ(Spell(partition->models), "untyped: allocated=3 unavailable=5") << state;
    EXPECT_EQ(Spell(partition->cpus), "unavailable=64") << state;
    EXPECT_EQ(OfferModels(cluster, partition, 1).at(0).max_idle_on_node, 0U) << state;
    EXPECT_EQ(Spell(cluster.total().gpus), "allocated=3 idle=5") << state;
  }
}

TEST(Clusters, FutureNodesDoNotCount) {
  const Cluster cluster(
      NodesWith({{.gres = "gpu:1"}, {.name = "later", .state = "future", .gres = "gpu:8"}}), {},
      {});
  EXPECT_EQ(Spell(cluster.total().gpus), "idle=1");
  EXPECT_EQ(cluster.FindNode("later"), nullptr);
}

TEST(Clusters, TheLayoutRefinesNodesAndAddsPartitionsButSinfoDecidesTheirState) {
  const Layout layout{
      .nodes =
          test::WholePart(slurm::ParseNodeLayout("NodeName=node1 CPUEfctv=60 State=IDLE\n", {})),
      .partitions = test::WholePart(slurm::ParsePartitions(
          "PartitionName=main Hidden=YES State=DOWN\nPartitionName=empty State=UP\n"))};
  const Cluster cluster(NodesWith({{.state = "mixed", .cpus = "60/4/0/64", .gres = "gpu:2"}}),
                        layout, {});
  EXPECT_EQ(Spell(cluster.FindPartition("main")->gpus), "stranded=2");
  EXPECT_EQ(cluster.FindPartition("main")->partition.hidden, true);
  EXPECT_NE(cluster.FindPartition("empty"), nullptr);
}

TEST(Clusters, EachNodeOfAPartitionIsInOneState) {
  const Cluster cluster(NodesWith({{.name = "a", .state = "idle+planned"},
                                   {.name = "b", .state = "mixed"},
                                   {.name = "c", .state = "allocated"},
                                   {.name = "d", .state = "idle+reserved"},
                                   {.name = "e", .state = "idle+powered_down"},
                                   {.name = "f", .state = "mixed+drain"}}),
                        {}, {});
  for (const uint32_t nodes : cluster.FindPartition("main")->node_states) EXPECT_EQ(nodes, 1U);
}

TEST(Offers, SayWhatCanBeHadOnOneNode) {
  const Cluster cluster(NodesWith({{.name = "a", .gres = "gpu:a100:8", .used = "gpu:a100:3"},
                                   {.name = "b", .gres = "gpu:a100:3"},
                                   {.name = "c", .state = "down", .gres = "gpu:a100:10"}}),
                        {}, {});
  const ModelOffer offer = OfferModels(cluster, nullptr, 2).at(0);
  EXPECT_EQ(offer.requestable, (std::set<uint32_t>{1, 2, 3, 4, 8, 10}));
  EXPECT_EQ(offer.max_idle_on_node, 5U);
  EXPECT_EQ(offer.idle_in_groups, 4U + 2U);
}

TEST(NodeTrouble, OnlyADownDrainedOrFailingNodeHasAny) {
  const std::pair<const char*, std::string_view> cases[] = {
      {"down+drain", "down"},   {"idle+drain", "drained"},   {"idle+completing+drain", "draining"},
      {"idle+fail", "failing"}, {"idle+not_responding", ""}, {"idle+maintenance", ""}};
  for (const auto& [state, outage] : cases) {
    EXPECT_EQ(OutageOf(NodeWith({.state = state})), outage) << state;
  }
}

TEST(NodeTrouble, TheWordsOfAReasonGiveItsClass) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"Not responding", "not_responding"},
      {"ResumeTimeout reached", "not_responding"},
      {"gres/gpu count reported lower than configured (7 < 8)", "gpu"},
      {"Low RealMemory (reported:1000 < 100.00% of configured:2000)", "configuration"},
      {"Kill task failed", "job_cleanup"},
      {"Prolog error", "job_cleanup"},
      {"NHC: check_fs_mount", "health_check"},
      {"bad DIMM", "hardware"},
      {"IB0 flaps", "network"},
      {"Node unexpectedly rebooted", "reboot"},
      {"kernel update", "maintenance"},
      {"ask ana", "other"},
      {"", "other"}};
  for (const auto& [reason, expected] : cases) EXPECT_EQ(OutageClassOf(reason), expected) << reason;
}

TEST(NodeTrouble, TheFirstClassDecidesAndAWordMatchesOnlyAtItsStart) {
  EXPECT_EQ(OutageClassOf("reboot after Xid 79"), "gpu");
  EXPECT_EQ(OutageClassOf("in progress, possible, normal"), "other");
}

}  // namespace
}  // namespace slurmlens::usage
