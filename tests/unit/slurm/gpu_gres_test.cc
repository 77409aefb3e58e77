#include <gtest/gtest.h>

#include "slurm/values/gres.h"
#include "slurm/values/tres.h"
#include "support/builders.h"
#include "usage/counting/cluster.h"

namespace slurmlens::slurm {
namespace {

using test::Must;

GpuGres Counting(const std::vector<std::string_view>& names) {
  GpuGres gpu_gres;
  for (const std::string_view name : names) gpu_gres.Add(name);
  return gpu_gres;
}

TEST(GpuGres, EachNameHasItsOwnGpusOnANode) {
  constexpr std::string_view kTotal = "gpu:2,shard:8,NPU:910B:8,dcu:4";
  constexpr std::string_view kUsed = "gpu:0,shard:1(1/4,0/4),NPU:910B:3(IDX:0-2),dcu:4";
  EXPECT_EQ(Must(ParseNodeGpus(kTotal, kUsed, Counting({"gpu", "npu", "dcu"}))),
            (std::vector<NodeGpus>{{"", 2, 1, 1}, {"", 4, 4, 0, "dcu"}, {"910B", 8, 3, 0, "NPU"}}));
  EXPECT_EQ(Must(ParseNodeGpus(kTotal, kUsed, Counting({"npu"}))),
            (std::vector<NodeGpus>{{"910B", 8, 3, 0, "NPU"}}));
}

TEST(GpuGres, AJobHasTheSumOverTheNamesWhetherTrackedOrNot) {
  const ResourceFields fields{.tres = "cpu=1,gres/gpu=2,gres/gpumem=9",
                              .per_node = "gres/gpu:1,gres/dcu:Z100:3",
                              .nodes = 2};
  EXPECT_EQ(Must(ParseResources(fields, Counting({"gpu", "dcu", "DCU"}))).gpus, 8U);
  EXPECT_EQ(Must(ParseResources(fields, Counting({"dcu"}))).gpu_types,
            (std::vector<TypedGpus>{{"Z100", 6}}));
  EXPECT_EQ(Must(ParseResources(fields, {})).gpus, 2U);
}

TEST(GpuGres, AGresWithoutFilesHasItsCountInBrackets) {
  const PlacementTable table = Must(test::ReadPlacements(
      "JobId=1\n     Nodes=a CPU_IDs=0 Mem=1 GRES=dcu:Z100(CNT:3)\n", Counting({"dcu"})));
  EXPECT_EQ(table.jobs.at(0).second[0].gpus[0], (TypedGpus{"Z100", 3}));
}

TEST(GpuGres, ATotalThatLeavesOutTheTypedGpusIsMendedByTheRequest) {
  const auto gpus = [](std::string_view tres, std::string_view per_job) {
    return Must(ParseResources({.tres = tres, .per_job = per_job}, {})).gpus;
  };
  EXPECT_EQ(gpus("gres/gpu=1,gres/gpu:a100=3", "gres/gpu:4"), 4U);
  // A job that was resized to half.
  EXPECT_EQ(gpus("gres/gpu=4,gres/gpu:a100=4", "gres/gpu:8"), 4U);
}

TEST(GpuGres, TheRequestGivesATypeItsCase) {
  const Resources read = Must(ParseResources(
      {.tres = "gres/gpu=3,gres/gpu:h100=3", .per_node = "gres/gpu:H100:1,gres/gpu:h100:2"}, {}));
  EXPECT_EQ(read.gpu_types, (std::vector<TypedGpus>{{"H100", 1}, {"h100", 2}}));
}

TEST(GpuGres, AClusterWithoutGpusIsWarnedOfAGresThatLooksLikeOne) {
  const auto uncounted = [](const std::string& gres, const std::string& in_no_partition) {
    const auto layout = test::WholePart(ParseNodeLayout(
        fmt::format("NodeName=b\n   CPUTot=1 RealMemory=1 State=IDLE Gres={}\n", in_no_partition),
        {}));
    const usage::Cluster cluster(test::NodesWith({{.name = "a", .gres = gres}}), {.nodes = layout},
                                 {});
    return std::string(cluster.UncountedGres());
  };
  for (const std::string name :
       {"dcu", "NPU", "mlu", "amdgpu", "mlu370", "npu910b", "ascend910", "dcu_z100"}) {
    EXPECT_EQ(uncounted("tmp:1G," + name + ":4", "(null)"), name);
    EXPECT_EQ(uncounted("(null)", name + ":4"), name);
  }
  EXPECT_EQ(uncounted("dcu:4", "gpu:1"), "");
  EXPECT_EQ(uncounted("gpu:1", "dcu:4"), "");
  EXPECT_EQ(uncounted("tmp:1G,gpumem:4,gpu_mem:4,bandwidth:2", "gpu:0"), "");
}

}  // namespace
}  // namespace slurmlens::slurm
