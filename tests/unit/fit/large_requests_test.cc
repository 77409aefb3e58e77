// Requests for which not everything is tried, and answers of which not everything is sent.

#include <random>
#include <set>

#include "site.h"

namespace slurmlens::test {
namespace {

const std::vector<std::string> kPartitions = {"main", "second", "third"};

class RandomSite {
 public:
  explicit RandomSite(uint32_t seed) : random_(seed) {}

  // ana has nine accounts with five QOS, and there are too many partitions to try them all.
  Site Make() {
    Site site{
        .nodes = {GpuNode("n1", 4), GpuNode("n2", 6, "second"), GpuNode("n3", 8, "third")},
        .config =
            "PreemptType = preempt/qos\nPreemptMode = REQUEUE\nPriorityType = "
            "priority/multifactor\nPriorityWeightQOS = 1000",
        .partitions = {"second QoS=own", "third " + AnyOf({"", "DenyQos=q1", "MaxTime=1:00"})}};
    site.jobs = {Running({.nodes = "n1"}, 4),
                 Running({.id = "2", .user = "ben", .partition = "second", .nodes = "n2"}, 6),
                 Running({.id = "3", .user = "ben", .partition = "third", .nodes = "n3"}, 8)};
    for (int i = 0; i < 100; ++i) {
      site.partitions.push_back(fmt::format("filler{}", i));
      site.nodes.push_back({.name = "plain", .partition = site.partitions.back()});
    }
    site.normal = QosLimit();
    site.qos = {"Name=own " + QosLimit()};
    for (int i = 0; i < 4; ++i) {
      site.qos.push_back(fmt::format("Name=q{} Priority={} {} {}", i, random_() % 9, QosLimit(),
                                     AnyOf({"", "", "Preempt=normal", "Flags=OverPartQOS"})));
    }
    site.ana = "QOS=normal,q0,q1,q2,q3 " + AccountLimit();
    for (int i = 0; i < 8; ++i) {
      site.associations.push_back(fmt::format("Account=a{} ParentName=root", i));
      site.associations.push_back(
          fmt::format("Account=a{} User=ana QOS=normal,q0,q1,q2,q3 {}", i, AccountLimit()));
    }
    return site;
  }

 private:
  std::string AnyOf(const std::vector<std::string>& all) { return all[random_() % all.size()]; }
  std::string QosLimit() {
    return AnyOf({"", "MaxTRESPU=gres/gpu=1", "MaxTRESPU=gres/gpu=5", "MaxTRESPA=gres/gpu=4",
                  "MaxWall=30", "GrpTRES=gres/gpu=1", "MaxJobsPU=0", "LimitFactor=2"});
  }
  std::string AccountLimit() {
    return AnyOf({"GrpTRES=gres/gpu=1", "GrpTRES=gres/gpu=1", "MaxJobs=0", "MaxWall=30",
                  "MaxTRES=gres/gpu=1", "MaxTRES=gres/gpu=3"});
  }

  std::mt19937 random_;
};

TEST(ManyAccountsAndQos, AJobFitsWhereItDoesWhenAllAreTried) {
  std::set<std::string> seen;
  for (uint32_t seed = 0; seed < 40; ++seed) {
    const Site site = RandomSite(seed).Make();
    const std::string request =
        fmt::format("user: 'ana' gpus: {} memory: '1M' time_limit_seconds: 3600", 2 + seed % 3);
    const v1::FindCapacityResponse shortlisted = Fit(site, request);
    // With so few partitions, all 45 ways are tried in each.
    const v1::FindCapacityResponse whole =
        Fit(site, fmt::format("{} partition: '{}'", request, Join(kPartitions, ",")));
    const auto places = [](const v1::FindCapacityResponse& reply) {
      std::set<std::string> names;
      for (const v1::PartitionFit& fit : reply.partitions()) names.insert(fit.name());
      return fmt::format("{} {}", reply.never() ? "never" : "in", Join(names, ","));
    };
    EXPECT_EQ(places(shortlisted), places(whole)) << seed;
    seen.insert(places(whole));
  }
  EXPECT_GE(seen.size(), 5U);
}

TEST(ManyAccountsAndQos, TheLimitsAreThoseOfEachAccount) {
  const auto add = [](const v1::ListLimitsResponse& reply, std::set<std::string>& all) {
    for (const v1::Limit& limit : reply.limits()) {
      const std::string text = fmt::format("{} {} {}", Brief(limit), limit.account(), limit.qos());
      all.insert(text);
      for (const std::string& partition : limit.partitions()) all.insert(text + partition);
    }
  };
  for (uint32_t seed = 0; seed < 10; ++seed) {
    const Site site = RandomSite(seed).Make();
    std::set<std::string> together;
    std::set<std::string> apart;
    add(LimitsAt(site, "user: 'ana'"), together);
    for (const char* account : {"vision", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7"})
      add(LimitsAt(site, fmt::format("user: 'ana' account: '{}'", account)), apart);
    EXPECT_EQ(together, apart) << seed;
  }
}

// Each of 400 features is on all nodes but one.
TEST(ManyChoices, ThoseThatWereNotTriedAreNoReasonForNever) {
  Site site{.nodes = {}};
  std::vector<std::string> features;
  features.reserve(400);
  for (int i = 0; i < 400; ++i) features.push_back(fmt::format("f{}", i));
  for (size_t i = 0; i < 500; ++i) {
    std::vector<std::string> own = features;
    if (i < own.size()) own.erase(own.begin() + static_cast<ptrdiff_t>(i));
    site.nodes.push_back({.name = fmt::format("n{}", i), .features = Join(own, ",")});
  }
  const auto ask = [&](size_t choices) {
    return Fit(site, fmt::format("nodes: 500 constraint: '[{}]'",
                                 Join(std::span(features).first(choices), "|")));
  };
  EXPECT_TRUE(ask(100).never());
  const v1::FindCapacityResponse reply = ask(400);
  EXPECT_FALSE(reply.fits() || reply.never());
  EXPECT_TRUE(Contains(reply.unchecked(), "some choices of the constraint, which has very many"));
}

TEST(ManyChoices, RepeatedCountsAddUp) {
  const Site site{.nodes = {{.name = "n1", .features = "ib"}, {.name = "n2", .features = "ib"}}};
  EXPECT_TRUE(Fit(site, "constraint: '[ib*1&ib*1]'").fits());
  EXPECT_EQ(Verdict(site, "constraint: '[ib*1&ib*2]'"), "never: Hardware");
}

TEST(ManyExcludedNodes, AnOfferNamesOnlyThoseOfItsPartition) {
  const Site site{.nodes = {GpuNode("n1", 0), GpuNode("n2", 0), GpuNode("m1", 0, "other")},
                  .partitions = {"other"}};
  EXPECT_EQ(Verdict(site, "gpus: 1 partition: 'main' exclude: 'n1,m1'"),
            "idle n2: --partition=main --gres=gpu:1 --exclude=n1");
}

TEST(ManyExcludedNodes, OffersPastTheLimitAreLeftOutWithAWarning) {
  Site site{.nodes = {}};
  std::vector<std::string> names;
  names.reserve(100);
  for (int i = 0; i < 100; ++i) names.push_back(fmt::format("{}{}x", std::string(50, 'n'), i));
  for (int i = 0; i < 100; ++i) {
    site.partitions.push_back(fmt::format("p{}", i));
    for (const std::string& name : names)
      site.nodes.push_back({.name = name, .partition = site.partitions.back()});
  }
  names.pop_back();
  const v1::FindCapacityResponse reply = Fit(site, fmt::format("exclude: '{}'", Join(names, ",")));
  EXPECT_GT(reply.partitions_size(), 10);
  EXPECT_LT(reply.ByteSizeLong(), 600'000U);
  ASSERT_EQ(reply.snapshot().warnings_size(), 1);
  EXPECT_EQ(reply.snapshot().warnings(0).code(), "reply_cut");
}

}  // namespace
}  // namespace slurmlens::test
