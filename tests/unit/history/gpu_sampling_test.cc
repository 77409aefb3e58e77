#include "history/history_test.h"
#include "history/notices.h"
#include "usage/gpu_use/gpu_indices.h"

namespace slurmlens::history {
namespace {

// The job has the one GPU of node1 from 1000 on. The window is 600 s, and the interval 30 s.
class GpuSamplingTest : public HistoryTest {
 protected:
  void Measure(UnixTime now, const GpuSample& gpu) {
    Read(now, {job});
    Snapshot snapshot = test::SnapshotOf(
        test::NodesWith({{.state = "mixed", .gres = "gpu:a100:1", .used = "gpu:a100:1(IDX:0)"}}),
        history.queue);
    for (SourceHealth& health : snapshot.sources) {
      health.collected = {{}, std::chrono::system_clock::from_time_t(now)};
      health.period = std::chrono::seconds(30);
    }
    snapshot.gpu_indices = usage::IndexUpdate(snapshot, {}).Finish();
    GpuMeasurements measurements{std::chrono::system_clock::from_time_t(now),
                                 std::chrono::seconds(600)};
    measurements.hosts[{"node1"}].by_index = {gpu};
    snapshot.gpu_measurements = std::make_shared<GpuMeasurements>(std::move(measurements));
    data = Analyze(std::move(snapshot),
                   {.gpu_unused_below = 0.05, .gpu_usage_window = std::chrono::seconds(600)}, data);
    Write([&](store::Connection& connection) { notices.Add(connection, history, data); });
  }

  void Steady(UnixTime from, UnixTime to, float use, uint64_t mebibytes = 100) {
    for (UnixTime now = from; now <= to; now += 30)
      Measure(now, {use, use, use, true, false, mebibytes * kMiB});
  }

  void StartAnew() {
    Restart();
    notices = {};
    data = {};
  }

  SampledUse End(UnixTime now) {
    job.state = "COMPLETED";
    job.end = std::to_string(now);
    Read(now, {job});
    return LastEnded(1).sampled;
  }

  SqueueRow job = {.nodes = "node1", .tres = "cpu=1,gres/gpu=1", .start = "1000"};
  Notices notices;
  usage::Analysis data;
};

TEST_F(GpuSamplingTest, TheMeanAndThePeakAreOfTheWholeRunAndOfNoOtherJob) {
  Steady(1030, 1120, 1, 9000);  // These may still be the last job's.
  Steady(1150, 2200, 0.8F, 500);
  Steady(2230, 3400, 0.2F);
  const SampledUse use = End(3400);
  EXPECT_EQ(use.seconds, 2400U);
  EXPECT_NEAR(use.Mean(), 0.5, 0.001);
  EXPECT_EQ(use.peak_memory_bytes, 500 * kMiB);
  EXPECT_THAT(history.counts->gpu_seconds.at("main").by_use, ElementsAre(2400, 0, 0, 0));
}

TEST_F(GpuSamplingTest, ARestartLosesNothingThatTheWindowStillHas) {
  Steady(1030, 2200, 0);
  StartAnew();
  Steady(2500, 3400, 0);
  EXPECT_EQ(history.samples->begin()->second.unused_since, 1030U);
  const SampledUse use = End(3400);
  EXPECT_EQ(use.seconds, 2400U);
  EXPECT_THAT(use.ByClass(1, 2400), ElementsAre(0, 0, 1, 0));
}

TEST_F(GpuSamplingTest, ARunThatWasMostlyUnseenIsUnmeasured) {
  Steady(1030, 1600, 0);
  StartAnew();
  Steady(3700, 4000, 0);
  EXPECT_THAT(End(4000).ByClass(1, 3000), ElementsAre(0, 0, 0, 1));
}

TEST_F(GpuSamplingTest, ABurstBetweenTwoAnswersIsUse) {
  Steady(1030, 2200, 0);
  Measure(2230, {.peak = 1, .covers_window = true});
  EXPECT_THAT(End(2230).ByClass(1, 1230), ElementsAre(0, 1, 0, 0));
}

}  // namespace
}  // namespace slurmlens::history
