#include <gtest/gtest.h>

#include "slurm/gres.h"
#include "slurm/placements.h"
#include "slurm/tres.h"
#include "support/builders.h"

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
  const PlacementTable table = Must(ParsePlacements(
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
  const auto warnings = [](const std::string& gres, const std::string& of_another) {
    return test::NodesWith({{.name = "a", .gres = gres}, {.name = "b", .gres = of_another}})
        ->warnings;
  };
  for (const std::string name : {"dcu", "NPU", "mlu", "amdgpu"}) {
    ASSERT_EQ(warnings("tmp:1G," + name + ":4", "(null)").size(), 1U) << name;
    EXPECT_TRUE(warnings(name + ":4", "(null)")[0].message.ends_with("--gpu-gres " + name));
  }
  EXPECT_TRUE(warnings("dcu:4", "gpu:1").empty());
  EXPECT_TRUE(warnings("tmp:1G,gpumem:4,bandwidth:2", "gpu:0").empty());
}

}  // namespace
}  // namespace slurmlens::slurm
