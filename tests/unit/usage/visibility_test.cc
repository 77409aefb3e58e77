#include "usage/access/visibility.h"

#include <gtest/gtest.h>

namespace slurmlens::usage {
namespace {

constexpr Access Visibility::*kKinds[] = {&Visibility::nodes,          &Visibility::partitions,
                                          &Visibility::reservations,   &Visibility::jobs,
                                          &Visibility::looked_up_jobs, &Visibility::accounted_jobs,
                                          &Visibility::associations,   &Visibility::usage};
const PrivacyPolicy kOrdinaryAccount{.daemon_uid = 7000};

struct PrivateSite {
  PrivateData controller;
  PrivateData slurmdbd;
  bool is_2605 = false;
  bool daemon_is_operator = false;
};

// When every command has succeeded.
Snapshot SnapshotOfSite(const PrivateSite& site) {
  Associations associations;
  if (site.daemon_is_operator || !site.slurmdbd.users) associations.of_accounts["root"] = {};
  return {.layout = {.config = std::make_shared<ControllerConfig>(ControllerConfig{
                         .private_data = site.controller, .has_accounting = true})},
          .accounting = {std::make_shared<AccountingConfig>(AccountingConfig{
                             site.is_2605 ? site.controller : site.slurmdbd, site.is_2605}),
                         std::make_shared<Associations>(associations),
                         std::make_shared<AccountingUsers>(
                             AccountingUsers{.daemon_is_operator = site.daemon_is_operator})}};
}

std::vector<PrivateSite> SitesWithOneWordEach() {
  std::vector<PrivateData> settings(1);
  for (const auto& [word, member] : kPrivateDataWords) settings.emplace_back().*member = true;
  std::vector<PrivateSite> sites;
  for (const PrivateData& controller : settings) {
    for (const PrivateData& slurmdbd : settings) {
      for (int flags = 0; flags < 4; ++flags)
        sites.push_back({controller, slurmdbd, (flags & 1) != 0, (flags & 2) != 0});
    }
  }
  return sites;
}

TEST(Visibility, TheDefaultAndAnEmptySnapshotShowNothingEvenToAdmins) {
  for (const auto kind : kKinds) {
    EXPECT_FALSE(IsOpen(Visibility().*kind));
    EXPECT_FALSE(IsOpen(VisibilityOf({}, {}, /*admin=*/false).*kind));
  }
  const Visibility admin = VisibilityOf({}, {}, /*admin=*/true);
  EXPECT_EQ(std::max({admin.nodes, admin.partitions, admin.jobs}), Access::kAwaitsController);
}

TEST(Visibility, AClusterWithoutPrivateDataAndPrivacyOpenShowEverything) {
  for (const auto kind : kKinds) {
    EXPECT_TRUE(IsOpen(VisibilityOf(SnapshotOfSite({}), kOrdinaryAccount, false).*kind));
    EXPECT_TRUE(IsOpen(VisibilityOf({}, {.open = true}, false).*kind));
  }
}

TEST(Visibility, NoMissingOutputOpensAnything) {
  for (const PrivateSite& site : SitesWithOneWordEach()) {
    const Snapshot whole = SnapshotOfSite(site);
    for (const bool stated : {false, true}) {
      PrivacyPolicy policy = kOrdinaryAccount;
      if (stated) policy.slurmdbd_private_data = site.slurmdbd;
      const Visibility best = VisibilityOf(whole, policy, false);
      for (int missing = 1; missing < 16; ++missing) {
        Snapshot snapshot = whole;
        if ((missing & 1) != 0) snapshot.layout.config = nullptr;
        if ((missing & 2) != 0) snapshot.accounting.config = nullptr;
        if ((missing & 4) != 0) snapshot.accounting.associations = nullptr;
        if ((missing & 8) != 0) snapshot.accounting.users = nullptr;
        const Visibility visibility = VisibilityOf(snapshot, policy, false);
        for (size_t i = 0; i < std::size(kKinds); ++i) {
          ASSERT_TRUE(IsOpen(best.*kKinds[i]) || !IsOpen(visibility.*kKinds[i]))
              << "kind " << i << ", missing " << missing << ", 26.05 " << site.is_2605;
        }
      }
    }
  }
}

TEST(Visibility, On2605AccountingIsOpenOnlyToADaemonKnownToBeOrdinary) {
  Snapshot snapshot = SnapshotOfSite({.is_2605 = true});
  EXPECT_EQ(VisibilityOf(snapshot, kOrdinaryAccount, false).accounted_jobs, Access::kOpen);
  snapshot.accounting.users = nullptr;
  EXPECT_EQ(VisibilityOf(snapshot, kOrdinaryAccount, false).accounted_jobs, Access::kUnstated);
  EXPECT_EQ(VisibilityOf(snapshot, kOrdinaryAccount, false).jobs, Access::kOpen);
}

TEST(Visibility, PublicFilesNeedNoConfiguration) {
  Snapshot cached;
  cached.health(SourceId::kNodes).from_cache = cached.health(SourceId::kJobs).from_cache = true;
  cached.health(SourceId::kNodes).is_public = cached.health(SourceId::kJobs).is_public = true;
  const Visibility visibility = VisibilityOf(cached, {}, false);
  EXPECT_TRUE(IsOpen(std::min({visibility.nodes, visibility.partitions, visibility.jobs})));
  EXPECT_FALSE(
      IsOpen(std::max({visibility.looked_up_jobs, visibility.usage, visibility.reservations})));
}

}  // namespace
}  // namespace slurmlens::usage
