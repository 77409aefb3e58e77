#include "usage/gpu_use/gpu_use.h"

#include <gmock/gmock.h>

#include "support/builders.h"
#include "usage/analysis/analysis.h"
#include "usage/gpu_use/gpu_indices.h"
#include "usage/gpu_use/host_names.h"

namespace slurmlens::usage {
namespace {

using namespace std::chrono_literals;
using test::SinfoRow;
using test::SqueueRow;
using testing::ElementsAre;
using testing::IsEmpty;

SqueueRow OneGpu(SqueueRow row) {
  row.nodes = "node1";
  row.tres = "cpu=1,gres/gpu=1";
  if (row.start == "N/A") row.start = "1000";
  return row;
}

// node1 has four GPUs, and job 1 holds the first. The window is 600 s.
class GpuUseTest : public testing::Test {
 protected:
  // Reads all anew at that time, and returns "unused", "used" or the doubt about job 1.
  std::string_view At(UnixTime now) {
    Snapshot snapshot =
        test::SnapshotWith({{.state = "mixed", .gres = "gpu:a100:4", .used = used}}, jobs);
    for (SourceHealth& health : snapshot.sources)
      health.collected->wall = std::chrono::system_clock::from_time_t(now);
    SourceHealth& queue = snapshot.health(SourceId::kJobs);
    queue.collected->wall -= queue_age;
    if (queue_age > 0s) queue.freshness = Freshness::kStale;
    snapshot.gpu_indices = data.snapshot.gpu_indices;
    if (auto indices = IndexUpdate(snapshot, 0s).Finish()) snapshot.gpu_indices = indices;
    GpuMeasurements measurements{std::chrono::system_clock::from_time_t(now), 600s};
    measurements.hosts[{"node1"}].by_index = gpus;
    snapshot.gpu_measurements = std::make_shared<GpuMeasurements>(std::move(measurements));
    data = Analyze(std::move(snapshot), {.gpu_unused_below = 0.05, .gpu_usage_window = 600s}, data);
    const JobGpuUse& use = data.gpu_use->jobs.at(0);
    if (use.doubt != Doubt::kNone) return kDoubtNames[static_cast<size_t>(use.doubt)];
    return use.unused > 0 ? "unused" : "used";
  }

  std::string used = "gpu:a100:1(IDX:0)";
  std::vector<SqueueRow> jobs = {OneGpu({})};
  std::vector<GpuSample> gpus = std::vector<GpuSample>(4, {.covers_window = true});
  Duration queue_age{};
  Analysis data;
};

TEST_F(GpuUseTest, TheWholeWindowMustLieWithinTheRun) {
  EXPECT_EQ(At(1600), "young");
  EXPECT_EQ(At(1601), "unused");
}

TEST_F(GpuUseTest, OneSampleAtTheThresholdIsUse) {
  gpus[0].peak = 0.05F;
  EXPECT_EQ(At(5000), "used");
}

TEST_F(GpuUseTest, ASuspensionCountsUntilAWindowAfterItsEnd) {
  jobs[0].state = "SUSPENDED";
  EXPECT_EQ(At(5000), "suspended");
  jobs[0].state = "RUNNING";
  EXPECT_EQ(At(5030), "suspended");
  EXPECT_EQ(At(5630), "suspended");
  EXPECT_EQ(At(5660), "unused");
}

TEST_F(GpuUseTest, AQueueThatIsNoLongerReadJudgesNobody) {
  queue_age = 300s;
  EXPECT_EQ(At(5000), "old_queue");
}

TEST_F(GpuUseTest, ABusyFreeGpuStopsTheVerdictAtOnceAndWarnsIfItLasts) {
  gpus[2].peak = gpus[2].latest = 1;
  EXPECT_EQ(At(5000), "mismatch");
  EXPECT_THAT(data.gpu_use->mismatched_nodes, IsEmpty());
  EXPECT_EQ(At(5030), "mismatch");
  EXPECT_THAT(data.gpu_use->mismatched_nodes, ElementsAre("node1"));
}

TEST_F(GpuUseTest, ABurstOnAGpuThatWasFreeThroughoutIsAMismatchToo) {
  EXPECT_EQ(At(5000), "unused");
  gpus[2].peak = 1;
  EXPECT_EQ(At(5030), "unused");  // A job may have ended before the first reading.
  EXPECT_EQ(At(5700), "mismatch");
}

TEST_F(GpuUseTest, AJobThatHasLeftExplainsABusyFreeGpu) {
  // It ended between two readings, or was requeued.
  for (const SqueueRow& left : {OneGpu({.id = "2", .state = "COMPLETED", .end = "6030"}),
                                SqueueRow{.id = "2", .state = "PENDING"}}) {
    data = {};
    jobs = {OneGpu({})};
    gpus[1] = {};
    At(5000);
    if (left.state == "PENDING") jobs.push_back(OneGpu({.id = "2", .start = "5900"}));
    At(6000);
    jobs = {OneGpu({}), left};
    gpus[1].peak = gpus[1].latest = 1;
    EXPECT_EQ(At(6030), "unused") << left.state;
    gpus[1].latest = 0;
    EXPECT_EQ(At(6500), "unused") << left.state;
    gpus[1].latest = 1;
    EXPECT_EQ(At(6530), "mismatch") << left.state;
  }
}

TEST_F(GpuUseTest, HeldGpusOfUnknownIndexExplainAsManyBusyOnes) {
  At(5000);
  used = "gpu:2";
  jobs.push_back(OneGpu({.id = "2", .start = "5010"}));
  gpus[1].peak = gpus[1].latest = 1;
  EXPECT_EQ(At(5030), "unused");
  gpus[2] = gpus[1];
  EXPECT_EQ(At(5060), "mismatch");
}

TEST_F(GpuUseTest, AnIndexThatTheNodeDoesNotListAsHeldIsNotTrusted) {
  At(5000);
  used = "gpu:a100:1(IDX:3)";
  EXPECT_EQ(At(5030), "no_indices");
}

std::vector<uint32_t> UnknownJobs(const SinfoRow& node, const std::vector<SqueueRow>& jobs,
                                  Duration min_age = 0s) {
  Snapshot snapshot = test::SnapshotWith({node}, jobs);
  for (SourceHealth& health : snapshot.sources)
    health.collected->wall = std::chrono::system_clock::from_time_t(2000);
  std::vector<uint32_t> ids;
  const IndexUpdate update(snapshot, min_age);
  for (const Job* job : update.unknown()) ids.push_back(job->raw_id);
  return ids;
}

TEST(GpuIndices, OnlyWhatTheNodesDoNotTellIsAskedFor) {
  const SqueueRow one = OneGpu({});
  const SqueueRow two = OneGpu({.id = "2", .start = "1900"});
  EXPECT_THAT(UnknownJobs({.gres = "gpu:4", .used = "gpu:(null):1(IDX:2)"}, {one}), IsEmpty());
  EXPECT_THAT(UnknownJobs({.gres = "gpu:1", .used = "gpu:1"}, {one}), IsEmpty());
  EXPECT_THAT(UnknownJobs({.gres = "gpu:4", .used = "gpu:1"}, {one}), ElementsAre(1));
  const SinfoRow shared = {.gres = "gpu:a100:4", .used = "gpu:a100:2(IDX:0-1)"};
  EXPECT_THAT(UnknownJobs(shared, {one}), ElementsAre(1));  // The other job is hidden.
  EXPECT_THAT(UnknownJobs(shared, {one, two}), ElementsAre(1, 2));
  EXPECT_THAT(UnknownJobs(shared, {one, two}, 300s), ElementsAre(1));
}

TEST(HostNames, AHostIsOneNodeOrNone) {
  NodeLayout layout;
  layout.details = {{"n1", {.address = "10.0.0.1", .host_name = "N2.example.org"}},
                    {"n2", {.address = "10.0.0.2", .host_name = "gpu7"}},
                    {"v1", {.address = "127.0.0.1", .host_name = "big"}},
                    {"v2", {.address = "127.0.0.1", .host_name = "big"}}};
  std::vector<SinfoRow> rows = {{.name = "cpu"}};
  for (const char* name : {"n1", "n2", "v1", "v2", "x.east", "x.west"})
    rows.push_back({.name = name, .gres = "gpu:1", .used = "gpu:0"});
  const Cluster cluster(test::NodesWith(rows), {.nodes = std::make_shared<NodeLayout>(layout)}, {});
  const HostNames names(cluster);
  const std::pair<const char*, const char*> cases[] = {{"n2.example.org", "n1"},
                                                       {"n2", "n1"},
                                                       {"n1", "n1"},
                                                       {"gpu7.cluster", "n2"},
                                                       {"10.0.0.2", "n2"},
                                                       {"v2", "v2"},
                                                       {"x.west", "x.west"},
                                                       {"x", ""},
                                                       {"big", ""},
                                                       {"cpu", ""},
                                                       {"127.0.0.1", ""},
                                                       {"10.0.0.3", ""}};
  for (const auto& [host, node] : cases) {
    const uint32_t found = names.Find(host);
    EXPECT_EQ(found != kUnknownNode ? cluster.nodes()[found].node->name : "", node) << host;
  }
}

}  // namespace
}  // namespace slurmlens::usage
