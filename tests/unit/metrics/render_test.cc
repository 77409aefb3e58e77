#include "metrics/render.h"

#include <gmock/gmock.h>

#include "metrics/parts.h"
#include "support/builders.h"

namespace slurmlens::metrics {
namespace {

using testing::HasSubstr;
using testing::Not;

Snapshot SmallCluster() {
  return test::SnapshotWith({{.state = "mixed", .gres = "gpu:a100:8", .used = "gpu:a100:3"}},
                            {{.nodes = "node1", .tres = "cpu=1,gres/gpu:a100=3,gres/gpu=3"}});
}

std::string Page(Snapshot snapshot, const PrivateData& hidden = {}, View view = {}) {
  snapshot.layout.config =
      std::make_shared<ControllerConfig>(ControllerConfig{.private_data = hidden});
  view.visibility = usage::VisibilityOf(snapshot, {}, /*admin=*/false);
  const usage::Analysis data = usage::Analyze(std::move(snapshot), {});
  return RenderCluster(data, view) + RenderQueue(data, view) + RenderSources(data, view);
}

TEST(Metrics, GpusAreCountedByStatePartitionAndUser) {
  const std::string page = Page(SmallCluster());
  for (const char* series :
       {R"(slurmlens_gpus{gpu_model="a100",state="allocated"} 3)",
        R"(slurmlens_partition_gpus{partition="main",gpu_model="a100",state="idle"} 5)",
        R"(slurmlens_user_gpus{user="ana",state="running"} 3)"}) {
    EXPECT_THAT(page, HasSubstr(fmt::format("{}\n", series)));
  }
}

TEST(Metrics, EachPrivateWordTakesItsLabelAway) {
  const std::pair<PrivateData, const char*> cases[] = {
      {{.jobs = true}, "user="},
      {{.jobs = true}, "account="},
      {{.nodes = true}, "node="},
      {{.partitions = true}, "slurmlens_partition_"}};
  for (const auto& [hidden, label] : cases) {
    EXPECT_THAT(Page(SmallCluster(), {}, {.legacy = true}), HasSubstr(label));
    EXPECT_THAT(Page(SmallCluster(), hidden, {.legacy = true}), Not(HasSubstr(label)));
  }
  EXPECT_THAT(Page(SmallCluster(), {.jobs = true}), HasSubstr("slurmlens_pending_gpus"));
}

TEST(Metrics, TheDefaultViewShowsNothingOfTheCluster) {
  const usage::Analysis data = usage::Analyze(SmallCluster(), {});
  EXPECT_EQ(RenderCluster(data, {}) + RenderQueue(data, {}), "");
}

TEST(Metrics, UnknownDataHasNoSeriesRatherThanZeros) {
  Snapshot snapshot = SmallCluster();
  snapshot.jobs = nullptr;
  EXPECT_THAT(Page(snapshot), Not(HasSubstr("pending")));
  snapshot.nodes = nullptr;
  EXPECT_THAT(Page(snapshot), Not(HasSubstr("gpus")));
}

TEST(Metrics, OnlyEnabledSourcesThatExistHaveHealth) {
  Snapshot snapshot;
  snapshot.sources = {
      {{.name = "down", .enabled = true, .status = Unavailable("why"), .runs = 2, .failures = 1},
       {.name = "absent", .enabled = true, .absent = true},
       {.name = "off"}}};
  const std::string page = Page(snapshot);
  EXPECT_THAT(page, HasSubstr("slurmlens_source_up{source=\"down\"} 0\n"));
  EXPECT_THAT(page, HasSubstr("slurmlens_source_failures_total{source=\"down\"} 1\n"));
  for (const char* text : {"\"absent\"", "\"off\"", "last_success_timestamp_seconds{"})
    EXPECT_THAT(page, Not(HasSubstr(text)));
}

TEST(Metrics, AUsersTextStaysInItsLabel) {
  const std::string page = Page(test::SnapshotWith({{}}, {{.user = "a\"} 9\nforged{\\"}}));
  EXPECT_THAT(page, HasSubstr(R"({user="a\"} 9\nforged{\\",state="running"} 0)"));
}

TEST(Metrics, UsersBeyondTheLimitAreSummed) {
  std::vector<test::SqueueRow> jobs;
  for (size_t i = 1; i <= kMaxUsers + 2; ++i) {
    jobs.push_back({.id = std::to_string(i), .user = fmt::format("u{}", i), .tres = "gres/gpu=2"});
  }
  EXPECT_THAT(Page(test::SnapshotWith({{}}, jobs)),
              HasSubstr("slurmlens_user_gpus{user=\"(other)\",state=\"running\"} 4\n"));
}

}  // namespace
}  // namespace slurmlens::metrics
