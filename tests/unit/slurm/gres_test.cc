#include "slurm/values/gres.h"

#include <gtest/gtest.h>

#include "slurm/values/tres.h"
#include "support/spelling.h"
#include "support/status.h"

namespace slurmlens::slurm {
namespace {

using test::Must;
using test::Spell;

// "a100 3/4" is three of four allocated.
std::string Gpus(std::string_view total, std::string_view used) {
  std::vector<std::string> words;
  for (const NodeGpus& gpus : Must(ParseNodeGpus(total, used, {}))) {
    words.push_back(fmt::format("{} {}/{}{}", gpus.type.empty() ? "untyped" : gpus.type,
                                gpus.allocated, gpus.total,
                                gpus.shared > 0 ? fmt::format(" ({} shared)", gpus.shared) : ""));
  }
  return Join(words, ", ");
}

TEST(NodeGres, GpusNeedNoType) {
  EXPECT_EQ(Gpus("gpu:8(S:0-3)", "gpu:0"), "untyped 0/8");
  EXPECT_EQ(Gpus("gpu:4(S:0-1)", "gpu:(null):4(IDX:0-3)"), "untyped 4/4");
}

TEST(NodeGres, CommasInsideBracketsSeparateNothing) {
  EXPECT_EQ(Gpus("gpu:a100:4(S:2,4,7)", "gpu:a100:3(IDX:0,2-3),mps:0"), "a100 3/4");
}

TEST(NodeGres, AMigSliceIsAGpuOfItsOwnModel) {
  EXPECT_EQ(Gpus("gpu:ampere:6(S:0-1),gpu:1g.10gb:28(S:0-1)", "gpu:1g.10gb:2(IDX:6-7)"),
            "ampere 0/6, 1g.10gb 2/28");
}

TEST(NodeGres, AModelListedPerSocketIsSummed) {
  EXPECT_EQ(Gpus("gpu:a30:2(S:0),gpu:a30:2(S:1)", "gpu:a30:3(IDX:0-2)"), "a30 3/4");
}

TEST(NodeGres, AModelMayLookLikeANumber) {
  EXPECT_EQ(Gpus("gpu:tesla_v100-sxm3-32gb:16", ""), "tesla_v100-sxm3-32gb 0/16");
  EXPECT_EQ(Gpus("gpu:2080ti:2", "gpu:2080ti:1"), "2080ti 1/2");
  EXPECT_EQ(Gpus("gpu:3090:4", "gpu:3090:1"), "3090 1/4");
}

TEST(NodeGres, OtherResourcesAreNotGpus) {
  EXPECT_EQ(Gpus("gpu:rtx_8000:1(S:0),gpumem:rtx_8000:no_consume:48G,tmp:844G", "tmp:4718592000"),
            "rtx_8000 0/1");
}

TEST(NodeGres, ANodeMayHaveNone) {
  for (const std::string_view total : {"(null)", "", "gpu:0"}) {
    for (const std::string_view used : {"gpu:0", "(null)", ""}) EXPECT_EQ(Gpus(total, used), "");
  }
}

TEST(NodeGres, AGpuWithAnyShareInUseIsAllocated) {
  constexpr std::string_view kTotal = "gpu:l40s:2,shard:l40s:8";
  EXPECT_EQ(Gpus(kTotal, "gpu:l40s:0(IDX:N/A),shard:l40s:3(3/4,0/4)"), "l40s 1/2 (1 shared)");
  EXPECT_EQ(Gpus(kTotal, "gpu:l40s:0(IDX:N/A),shard:l40s:2(1/4,1/4)"), "l40s 2/2 (2 shared)");
  EXPECT_EQ(Gpus(kTotal, "gpu:l40s:1(IDX:1),shard:l40s:3(3/4,0/4)"), "l40s 2/2 (1 shared)");
  EXPECT_EQ(Gpus("gpu:2,mps:200", "gpu:0(IDX:N/A),mps:30(30/100,0/100)"), "untyped 1/2 (1 shared)");
}

TEST(NodeGres, UpTo2302SharesAreListedAsGpus) {
  EXPECT_EQ(Gpus("gpu:l40s:2,shard:l40s:8", "gpu:l40s:0(IDX:N/A),shard:l40s:1(IDX:0)"),
            "l40s 1/2 (1 shared)");
}

TEST(NodeGres, AGpuHeldWholeIsNotAlsoShared) {
  constexpr std::string_view kTotal = "gpu:a100:2,shard:a100:1K";
  EXPECT_EQ(Gpus(kTotal, "gpu:a100:1(IDX:0),shard:a100:0(-/512,0/512)"), "a100 1/2");
  EXPECT_EQ(Gpus(kTotal, "gpu:a100:1(IDX:0),shard:a100:9(-/512,9/512)"), "a100 2/2 (1 shared)");
  EXPECT_EQ(Must(ParseGres(kTotal, {}))[1].count, 1024U);
}

TEST(NodeGres, SharesWithoutAPlaceFillTheFewestGpus) {
  EXPECT_EQ(Gpus("gpu:4,shard:16", "gpu:0,shard:5"), "untyped 2/4 (2 shared)");
}

TEST(NodeGres, UseCountsEvenWhereItsTypeDiffersFromTheTotals) {
  EXPECT_EQ(Gpus("gpu:4", "gpu:a100:3(IDX:0-2)"), "untyped 3/4");
  EXPECT_EQ(Gpus("gpu:a100:4", "gpu:3"), "a100 3/4");
}

TEST(NodeGres, NoMoreAreAllocatedThanExist) {
  EXPECT_EQ(Gpus("gpu:a100:3", "gpu:a100:4(IDX:0-3)"), "a100 3/3");
}

TEST(NodeGres, AnUnreadableGpuItemIsAnErrorNotZero) {
  for (const std::string_view text : {"gpu:a100:many", "gpu:a100:4(S:0", "gpu:99999999999"}) {
    EXPECT_FALSE(ParseNodeGpus(text, "", {}).ok()) << text;
    EXPECT_FALSE(ParseNodeGpus("gpu:a100:4", text, {}).ok()) << text;
  }
}

// "4 [a100=4]": the total, and the part of it that has a type.
std::string JobGpus(const ResourceFields& fields) {
  const Resources resources = Must(ParseResources(fields, {}));
  return fmt::format("{} [{}]", resources.gpus, Spell(resources.gpu_types));
}

TEST(JobGres, TypedGpusInATresArePartOfItsTotal) {
  EXPECT_EQ(JobGpus({.tres = "gres/gpu=4,gres/gpu:a100=4"}), "4 [a100=4]");
  EXPECT_EQ(JobGpus({.tres = "gres/gpu:a100=1,gres/gpu=4"}), "4 [a100=1]");
}

TEST(JobGres, ATypedEntryMayStandAlone) {
  EXPECT_EQ(JobGpus({.tres = "cpu=2,gres/gpu:3090=2"}), "2 [3090=2]");
}

TEST(JobGres, GpuMemoryAndUtilisationAreNotGpus) {
  EXPECT_EQ(JobGpus({.tres = "gres/gpumem=40G,gres/gpuutil=97"}), "0 []");
}

TEST(JobGres, TheTresOverridesTheRequest) {
  EXPECT_EQ(JobGpus({.tres = "gres/gpu=8", .per_node = "gres/gpu:1"}), "8 []");
}

TEST(JobGres, TheRequestNamesTypesThatAreNotTracked) {
  constexpr std::string_view kAsked = "gres/gpu:v100:1,gres/gpu:2080ti:2";
  EXPECT_EQ(JobGpus({.tres = "gres/gpu=3", .per_node = kAsked}), "3 [v100=1 2080ti=2]");
  EXPECT_EQ(JobGpus({.tres = "gres/gpu:v100=1", .per_node = kAsked}), "3 [v100=1 2080ti=2]");
}

TEST(JobGres, WithoutATresEachWayOfAskingIsMultipliedOut) {
  EXPECT_EQ(JobGpus({.per_job = "gres/gpu:11", .nodes = 2}), "11 []");
  EXPECT_EQ(JobGpus({.per_node = "gres/gpu:a100:8", .nodes = 2}), "16 [a100=16]");
  EXPECT_EQ(JobGpus({.per_task = "gres/gpu=2", .nodes = 2, .tasks = 3}), "6 []");
  EXPECT_EQ(JobGpus({.per_socket = "gres/gpu:2", .nodes = 3, .sockets_per_node = 2}), "12 []");
}

TEST(JobGres, TwoWaysOfAskingDoNotAddUp) {
  EXPECT_EQ(JobGpus({.per_job = "gres/gpu:8", .per_node = "gres/gpu:4", .nodes = 2}), "8 []");
  EXPECT_EQ(JobGpus({.per_node = "gres/gpu:4", .per_task = "gres/gpu=1", .tasks = 2}), "4 []");
}

TEST(JobGres, EverySpellingOfARequestIsRead) {
  constexpr std::pair<std::string_view, std::string_view> kCases[] = {
      {"gpu:2", "2 []"},
      {"gres:gpu:2", "2 []"},
      {"gres/gpu:2", "2 []"},
      {"cpu=2,gres/gpu=2", "2 []"},
      {"gres/gpu:v100:1,gres/gpu:2080ti:2", "3 [v100=1 2080ti=2]"},
      {"gres/gpu", "1 []"},
      {"gres/gpu:a100", "1 [a100=1]"},
      {"gres/gpu:1g.10gb", "1 [1g.10gb=1]"},
      {"gres/gpu:80gb", "1 [80gb=1]"},
      {"gres/gpu:0", "0 []"},
      {"N/A", "0 []"}};
  for (const auto& [request, gpus] : kCases) {
    EXPECT_EQ(JobGpus({.per_node = request}), gpus) << request;
  }
}

TEST(JobGres, ARepeatedRequestReplacesTheEarlierOne) {
  EXPECT_EQ(JobGpus({.per_node = "gres/gpu:4,gres/gpu:2"}), "2 []");
}

TEST(JobGres, AnUnreadableRequestMattersOnlyWithoutATres) {
  EXPECT_EQ(JobGpus({.tres = "gres/gpu=2", .per_node = "gres/gpu:a:b:2"}), "2 []");
  EXPECT_FALSE(ParseResources({.tres = "cpu=1", .per_node = "gres/gpu:a:b:2"}, {}).ok());
}

TEST(JobGres, ShardsAreCountedApart) {
  for (const ResourceFields& fields :
       {ResourceFields{.tres = "gres/shard=3"}, ResourceFields{.per_node = "gres/shard:3"}}) {
    const Resources resources = Must(ParseResources(fields, {}));
    EXPECT_EQ(resources.shards, 3U);
    EXPECT_EQ(resources.gpus, 0U);
  }
}

TEST(JobGres, CpusMemoryAndNodesComeFromTheTres) {
  const Resources resources =
      Must(ParseResources({.tres = "cpu=22,mem=1.50T,node=2,billing=9"}, {}));
  EXPECT_EQ(resources.cpus, 22U);
  EXPECT_EQ(resources.memory_bytes, 1536 * (1024 * kMiB));
  EXPECT_EQ(resources.nodes, 2U);
  EXPECT_FALSE(Must(ParseResources({.tres = "cpu=1"}, {})).memory_bytes);
}

}  // namespace
}  // namespace slurmlens::slurm
