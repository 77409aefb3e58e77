// What only fits need is made when a fit is asked for, and once for a snapshot.

#include <gtest/gtest.h>

#include "fit/context.h"
#include "served_cluster.h"

namespace slurmlens::serve {
namespace {

template <typename T>
int IsMade(OnDemand& parts) {
  try {
    parts.Get<T>([]() -> std::unique_ptr<T> { throw std::out_of_range("not made"); });
    return 1;
  } catch (const std::out_of_range&) {
    return 0;
  }
}

int PartsMade(const ServedCluster& cluster) {
  OnDemand& parts = *cluster.store.Current()->on_demand;
  return IsMade<fit::Policy>(parts) + IsMade<fit::Inventory>(parts) + IsMade<fit::Waiting>(parts) +
         IsMade<fit::Plan>(parts) + IsMade<fit::LimitUse>(parts);
}

TEST(FitsOnDemand, ARefreshDoesNoWorkForThem) {
  ServedCluster cluster;
  cluster.RefreshAll();
  for (const char* method : {"ListNodes", "ListPartitions", "ListUsers", "GetStatus"})
    ASSERT_TRUE(cluster.Ask(method).ok()) << method;
  EXPECT_EQ(PartsMade(cluster), 0);
  ASSERT_TRUE(cluster.Ask("FindCapacity", {{"user", "ana"}}).ok());
  EXPECT_EQ(PartsMade(cluster), 5);
  cluster.Refresh(SourceId::kScheduler);
  EXPECT_EQ(PartsMade(cluster), 5);
  for (const SourceId id :
       {SourceId::kNodes, SourceId::kJobs, SourceId::kLayout, SourceId::kAssociations}) {
    ASSERT_TRUE(cluster.Ask("FindCapacity", {{"user", "ana"}}).ok());
    cluster.Refresh(id);
    EXPECT_EQ(PartsMade(cluster), 0) << static_cast<int>(id);
  }
}

TEST(FitsOnDemand, AScrapeAsksWhetherWaitingJobsFit) {
  ServedCluster cluster;
  cluster.RefreshAll();
  ASSERT_TRUE(cluster.Ask("metrics").ok());
  EXPECT_EQ(PartsMade(cluster), 5);
}

}  // namespace
}  // namespace slurmlens::serve
