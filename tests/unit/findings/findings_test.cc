#include "findings/findings.h"

#include <gmock/gmock.h>

#include "findings/smaller_gpu.h"
#include "support/builders.h"

namespace slurmlens::findings {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// The job ran for two hours of its three, and used its 8 CPUs, 16G and any GPUs well.
class FindingsTest : public testing::Test {
 protected:
  void Holds(const std::string& tres, const std::string& per_node = "N/A") {
    row.tres = tres;
    row.per_node = per_node;
  }
  void Used(double cpus, double gibibytes, uint32_t tasks = 1) {
    const auto bytes = static_cast<uint64_t>(gibibytes * 1024 * kMiB);
    gathered = {static_cast<uint64_t>(cpus * 7200e3), bytes, bytes, 0, tasks};
  }
  void Sampled(const std::vector<float>& means, uint64_t gibibytes = 35) {
    sampled = {.seconds = 7200, .peak_memory_bytes = gibibytes << 30};
    for (const float mean : means) sampled.gpus.push_back({mean, mean > 0});
  }

  // "kind flag flag"
  std::vector<std::string> Found() const {
    const usage::Analysis data = usage::Analyze(
        test::SnapshotWith({{.memory = "524288", .gres = "gpu:A100:8"},
                            {.name = "node2", .memory = "524288", .gres = "gpu:A100:8"},
                            {.name = "small", .memory = "524288", .gres = "gpu:t4:4"}},
                           {row}),
        {});
    std::vector<std::string> found;
    for (const Finding& one : Judge(Card::Of(data.snapshot.jobs->jobs[0], gathered, &sampled, 8200),
                                    {data.cluster.get(), 300}))
      found.push_back(std::string(one.kind) + (one.flags.empty() ? "" : " ") +
                      Join(one.flags, " "));
    return found;
  }

  test::SqueueRow row = {.state = "COMPLETED",
                         .nodes = "node1",
                         .tres = "cpu=8,mem=16G",
                         .start = "1000",
                         .end = "8200",
                         .time_limit = "3:00:00",
                         .min_memory = "16G"};
  std::optional<GatheredUse> gathered =
      GatheredUse{50'000'000, uint64_t{12} << 30, uint64_t{12} << 30, 0, 1};
  SampledUse sampled;
};

TEST_F(FindingsTest, AJobThatAskedWellOrWasNotMeasuredHasNone) {
  EXPECT_THAT(Found(), IsEmpty());
  Holds("cpu=16,mem=200G,gres/gpu=4", "gres/gpu:4");
  gathered.reset();
  EXPECT_THAT(Found(), IsEmpty());
}

TEST_F(FindingsTest, AJobThatWasShortOrFailedIsNotToldToAskForLess) {
  Used(0.01, 0.1);
  row.end = "1299";
  EXPECT_THAT(Found(), IsEmpty());
  row.end = "1300";
  EXPECT_THAT(Found(), ElementsAre("too_many_cpus --cpus-per-task=1", "too_much_memory --mem=1G",
                                   "too_much_time --time=0:15:00"));
  row.state = "FAILED";
  EXPECT_THAT(Found(), IsEmpty());
}

TEST_F(FindingsTest, MemoryByTheCpuStaysSoAndFollowsTheCpus) {
  row.min_memory = "2G";
  Used(1, 12);
  EXPECT_THAT(Found(), ElementsAre("serial_job --cpus-per-task=1 --mem-per-cpu=16G"));
}

TEST_F(FindingsTest, AJobKeepsItsTasks) {
  Holds("cpu=64,mem=16G");
  Used(4, 12, 4);
  EXPECT_THAT(Found(), ElementsAre("too_many_cpus --cpus-per-task=2"));
  row.tasks = "8";  // As with mpirun, of which Slurm sees no step.
  Used(4, 12);
  EXPECT_THAT(Found(), ElementsAre("too_many_cpus --cpus-per-task=1"));
  Used(1, 12);
  EXPECT_THAT(Found(), ElementsAre("serial_job --ntasks=1 --cpus-per-task=1"));
}

TEST_F(FindingsTest, CpusAreAskedForAsTheJobDid) {
  Holds("cpu=32,mem=16G,gres/gpu=2", "gres/gpu:2");
  Used(2, 12);
  row.cpus_per_gres = "gres/gpu:16";
  EXPECT_THAT(Found(), ElementsAre("too_many_cpus --cpus-per-gpu=2"));
  row.oversubscribe = "NO";
  EXPECT_THAT(Found(), ElementsAre("too_many_cpus"));
}

TEST_F(FindingsTest, MemoryIsJudgedByTheFullestNode) {
  row.nodes = "node[1-2]";
  Holds("cpu=8,mem=200G");
  Used(7, 41, 8);
  EXPECT_THAT(Found(), IsEmpty());
  gathered->node_memory_bytes = uint64_t{21} << 30;
  EXPECT_THAT(Found(), ElementsAre("too_much_memory --mem=32G"));
}

TEST_F(FindingsTest, WhatRanOutIsDoubledAsFarAsTheNodeAllows) {
  row.state = "OUT_OF_MEMORY";
  row.end = "1005";
  EXPECT_THAT(Found(), ElementsAre("out_of_memory --mem=32G"));
  Holds("cpu=8,mem=400G");
  EXPECT_THAT(Found(), ElementsAre("out_of_memory --mem=512G"));
}

TEST_F(FindingsTest, ATimeoutBeforeTheLimitIsNoLackOfTime) {
  row.state = "TIMEOUT";
  EXPECT_THAT(Found(), IsEmpty());
  row.time_limit = "2:00:00";
  EXPECT_THAT(Found(), ElementsAre("out_of_time --time=4:00:00"));
}

TEST_F(FindingsTest, GpusAreJudgedEachByItselfAndAskedForAsTheJobDid) {
  Holds("cpu=8,mem=16G,gres/gpu=4", "gres/gpu:4");
  Sampled({0.9F, 0.8F, 0.9F, 0.7F});
  EXPECT_THAT(Found(), IsEmpty());
  Sampled({0, 0, 0, 0});
  EXPECT_THAT(Found(), ElementsAre("gpus_unused --gres=none --gpus-per-node=0"));
  Sampled({0.7F, 0, 0, 0});
  EXPECT_THAT(Found(), ElementsAre("some_gpus_unused --gres=gpu:1"));
  row.per_node = "gres/gpu:4,gres/scratch:1T";
  EXPECT_THAT(Found(), ElementsAre("some_gpus_unused"));
  row.per_node = "N/A";
  row.per_task = "gres/gpu:1";
  EXPECT_THAT(Found(), ElementsAre("some_gpus_unused"));
  row.per_task = "N/A";
  row.per_job = "gres/gpu:a100:4";
  EXPECT_THAT(Found(), ElementsAre("some_gpus_unused --gpus=A100:1"));
  sampled.seconds = 6000;
  EXPECT_THAT(Found(), ElementsAre("some_gpus_unused"));
  sampled.seconds = 5000;
  EXPECT_THAT(Found(), IsEmpty());
}

TEST_F(FindingsTest, GpusThatWaitForBusyCpusAreGivenMore) {
  Holds("cpu=2,mem=16G,gres/gpu=1", "gres/gpu:1");
  Sampled({0.1F});
  Used(2, 12);
  EXPECT_THAT(Found(), ElementsAre("low_gpu_use --cpus-per-task=4"));
}

TEST_F(FindingsTest, ASmallerGpuIsOfferedOnlyToAJobThatLeavesItsOwnHalfIdle) {
  Holds("cpu=8,mem=16G,gres/gpu=1", "gres/gpu:1");
  Sampled({0.3F}, 6);
  EXPECT_THAT(Found(), ElementsAre("smaller_gpu --gres=gpu:t4:1 --gpus-per-node=t4:1"));
  Sampled({0.3F}, 12);
  EXPECT_THAT(Found(), IsEmpty());
  Sampled({0.9F}, 6);
  EXPECT_THAT(Found(), IsEmpty());
}

TEST_F(FindingsTest, CpusOrMemoryStrandTheOtherGpusUnlessTheJobNeededThem) {
  Holds("cpu=60,mem=500G,gres/gpu=2", "gres/gpu:2");
  gathered.reset();
  EXPECT_THAT(Found(), IsEmpty());
  Used(20, 130);
  EXPECT_THAT(Found(), ElementsAre("strands_gpus --cpus-per-task=30 --mem=195G"));
  Used(55, 200);
  EXPECT_THAT(Found(), ElementsAre("strands_gpus --mem=300G"));
  Used(55, 450);
  EXPECT_THAT(Found(), IsEmpty());
}

TEST(MemoryOfModel, IsInTheNameOrOfAKnownModel) {
  for (const auto& [model, gigabytes] :
       std::initializer_list<std::pair<const char*, uint64_t>>{{"nvidia_a100_3g.39gb", 39},
                                                               {"Tesla_V100-SXM3-32GB", 32},
                                                               {"A100", 40},
                                                               {"a10", 24},
                                                               {"l40s", 48},
                                                               {"l4", 24},
                                                               {"rtx_a4000", 16},
                                                               {"a1000", 0},
                                                               {"gb10", 0},
                                                               {"", 0}})
    EXPECT_EQ(MemoryOfModel(model).value_or(0), gigabytes * 1'000'000'000) << model;
}

}  // namespace
}  // namespace slurmlens::findings
