// What only fits need is made when a fit is asked for, and once for a snapshot.

#include <gtest/gtest.h>

#include "fit/state/context.h"
#include "served_cluster.h"
#include "support/accounting_output.h"

namespace slurmlens::serve {
namespace {

size_t PartsMade(const ServedCluster& cluster) {
  return cluster.store.Current()->on_demand->size();
}

TEST(FitsOnDemand, ARefreshDoesNoWorkForThem) {
  ServedCluster cluster;
  cluster.RefreshAll();
  for (const char* method : {"ListNodes", "ListPartitions", "ListUsers", "GetStatus"})
    ASSERT_TRUE(cluster.Ask(method).ok()) << method;
  EXPECT_EQ(PartsMade(cluster), 0U);
  ASSERT_TRUE(cluster.Ask("FindCapacity", {{"user", "ana"}}).ok());
  EXPECT_EQ(PartsMade(cluster), 5U);
  cluster.Refresh(SourceId::kScheduler);
  EXPECT_EQ(PartsMade(cluster), 5U);
  // Only the policy reads nothing of the queue.
  cluster.Refresh(SourceId::kJobs);
  EXPECT_EQ(PartsMade(cluster), 1U);
  for (const SourceId id : {SourceId::kNodes, SourceId::kLayout, SourceId::kAssociations}) {
    ASSERT_TRUE(cluster.Ask("FindCapacity", {{"user", "ana"}}).ok());
    cluster.Refresh(id);
    EXPECT_EQ(PartsMade(cluster), 0U) << static_cast<int>(id);
  }
}

TEST(FitsOnDemand, AScrapeAsksWhetherWaitingJobsFit) {
  ServedCluster cluster;
  cluster.RefreshAll();
  ASSERT_TRUE(cluster.Ask("metrics").ok());
  EXPECT_EQ(PartsMade(cluster), 5U);
}

TEST(FitsOnDemand, ATablesTimeDoesNotDependOnWhoAskedFirst) {
  ServedCluster cluster;
  cluster.RefreshAll();
  const auto data = cluster.store.Current();
  const int64_t read = ToUnixTime(cluster.clock.now.wall);
  struct Timed {
    Timed(usage::DataView, int64_t time) : time(time) {}
    int64_t time;
  };
  const usage::DataView view(*data);
  EXPECT_EQ(view.TableAt<Timed>(read + 59)->time, read);
  EXPECT_EQ(view.TableAt<Timed>(read + 1), view.TableAt<Timed>(read + 59));
  EXPECT_EQ(view.TableAt<Timed>(read + 601)->time, read + 600);
}

TEST(MetricsSections, LimitsComeWithTheConfigurationThatEnforcesThem) {
  Settings settings;
  settings.policy.open = true;
  ServedCluster cluster(settings);
  cluster.slurm.answers["sacctmgr.txt"] =
      test::AssociationsOutput({"Account=nlp GrpTRES=gres/gpu=8"});
  cluster.slurm.Fail("scontrol-config.txt");
  cluster.RefreshAll();
  const auto has_limit = testing::HasSubstr("slurmlens_account_gpu_limit{account=\"nlp\"} 8");
  EXPECT_THAT(TextOf(cluster.Ask("metrics")), testing::Not(has_limit));
  cluster.slurm.answers["scontrol-config.txt"] =
      "PrivateData = none\nAccountingStorageType = "
      "accounting_storage/slurmdbd\nAccountingStorageEnforce = associations,limits\n";
  cluster.Refresh(SourceId::kLayout, collect::RunKind::kRetry);
  EXPECT_THAT(TextOf(cluster.Ask("metrics")), has_limit);
}

}  // namespace
}  // namespace slurmlens::serve
