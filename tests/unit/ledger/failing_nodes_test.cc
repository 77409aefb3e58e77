#include <random>

#include "ledger/ledger_test.h"

namespace slurmlens::ledger {
namespace {

class FailingNodesTest : public testing::Test {
 protected:
  FailingNodesTest() {
    for (const char* user : {"ana", "ben", "cai"})
      Ran(30, {.user = user, .nodes = {"good"}, .name = "earlier"});
  }

  void Ran(int count, RunRow row) {
    while (count-- > 0) {
      row.end = (row.start = now += 10) + 3600;
      ledger.Add({row});
    }
  }

  std::vector<std::string> Named() {
    std::vector<std::string> names;
    for (const FailingNode& node : ledger.Failing()) names.push_back(node.name);
    return names;
  }

  using Strings = std::vector<std::string>;
  Ledger ledger;
  UnixTime now = 10000;
};

TEST_F(FailingNodesTest, OneUsersBrokenArrayOrScriptAccusesNoNode) {
  Ran(200, {.state = "FAILED", .array = 7});
  Ran(20, {.user = "ben", .state = "FAILED", .nodes = {"n2"}, .name = "debug"});
  EXPECT_EQ(Named(), Strings());
}

TEST_F(FailingNodesTest, AnArrayThatRunsWellElsewhereAccusesItsNodeUntilThatIsRepaired) {
  Ran(32, {.nodes = {"n2"}, .array = 7});
  Ran(4, {.state = "FAILED", .gpus = 2, .array = 7});
  EXPECT_EQ(Named(), Strings());  // Its last tasks may be the broken ones.
  Ran(1, {.nodes = {"n2"}, .array = 7});
  ASSERT_EQ(Named(), Strings{"n1"});
  const FailingNode node = ledger.Failing()[0];
  EXPECT_EQ(std::tuple(node.failed_runs, node.runs, node.users, node.lost_gpu_seconds),
            std::tuple(4U, 4U, 1U, 8 * 3600.0));
  EXPECT_TRUE(ledger.Failing(now + 3595).empty());
  Ran(8, {});
  EXPECT_EQ(Named(), Strings());
}

TEST_F(FailingNodesTest, LimitsCancellationsAndPreemptionsAreNoFaultOfANode) {
  for (const char* state : {"TIMEOUT", "OUT_OF_MEMORY", "CANCELLED", "PREEMPTED"}) {
    for (const char* user : {"ana", "ben", "cai"}) Ran(3, {.user = user, .state = state});
  }
  EXPECT_EQ(Named(), Strings());
}

TEST_F(FailingNodesTest, OfAWideJobsNodesOnlyTheOneInEachFailureIsAccused) {
  for (const char* user : {"ana", "ben", "cai"}) {
    Ran(1, {.user = user, .state = "FAILED", .nodes = {"n1", "n2"}});
    Ran(1, {.user = user, .state = "FAILED", .nodes = {"n2", user}});
  }
  Ran(3, {.state = "NODE_FAIL", .nodes = {"n4", "n5"}, .failed_node = "n5"});
  EXPECT_THAT(Named(), testing::UnorderedElementsAre("n2", "n5"));
}

// Some users are careless, and some submissions are broken, in all, some or the last of their jobs.
// Like Slurm, it fills one node before the next. A bad node's runs stop when it has killed five, or
// with `counts_doomed` when five have failed, even if they would have anywhere.
struct Workload {
  Workload(uint32_t seed, bool counts_doomed) : counts_doomed(counts_doomed), random(seed) {
    for (int i = 0; i < 6; ++i)
      killed[random() % kNodes] = 0.7 + 0.1 * static_cast<double>(random() % 4);
    for (uint32_t batch = 1; batch <= 500; ++batch) Submit(batch, /*has_bad_nodes=*/batch > 200);
  }

  bool Happens(double chance) { return std::uniform_real_distribution()(random) < chance; }

  void Submit(uint32_t batch, bool has_bad_nodes) {
    const uint32_t user = random() % 30;
    const bool is_array = Happens(0.3);
    const double broken = user < 4 ? 0.5 : 0.04;
    const double chance = Happens(broken) ? 1 : Happens(broken) ? 0.3 : 0.02;
    const uint32_t width = Happens(0.1) ? 2 + random() % 3 : 1, on_node = 1U << random() % 4;
    uint32_t first = random() % kNodes;
    const uint32_t jobs = 1 + random() % (is_array ? 30 : 4),
                   sound = Happens(broken) ? random() % jobs : jobs;
    for (uint32_t job = 0; job < jobs; ++job) {
      if (job % on_node == 0) first += width;
      RunRow row{.start = 1000 * batch + job,
                 .user = std::to_string(user),
                 .nodes = {},
                 .array = is_array ? batch : 0};
      row.end = row.start + random() % 3000;
      const bool is_doomed = Happens(chance) || job >= sound;
      bool fails = is_doomed, is_stopped = false;
      std::vector<uint32_t> bad;
      for (uint32_t i = 0; i < width; ++i) {
        const uint32_t node = (first + i) % kNodes;
        row.nodes.push_back(std::to_string(node));
        if (!has_bad_nodes || !killed.contains(node)) continue;
        bad.push_back(node);
        fails |= Happens(killed[node]);
        is_stopped |= failures[node] == 5;
      }
      if (is_stopped) continue;
      for (const uint32_t node : bad)
        failures[node] += fails && (counts_doomed || !is_doomed) ? 1 : 0;
      if (fails) row.state = "FAILED";
      rows.push_back(row);
    }
  }

  static constexpr uint32_t kNodes = 120;
  const bool counts_doomed;
  std::mt19937 random;
  std::map<uint32_t, double> killed;
  std::map<uint32_t, int> failures;
  std::vector<RunRow> rows;
};

struct Score {
  int named = 0, bad = 0, both = 0;
};

// WORKLOADS=300 gives the figures in docs/gpu-hours.md.
Score ScoreOfWorkloads(bool counts_doomed) {
  const char* more = std::getenv("WORKLOADS");
  Score score;
  auto& [named, bad, both] = score;
  for (uint32_t seed = 0; seed < (more != nullptr ? std::stoul(more) : 25); ++seed) {
    Workload workload(seed, counts_doomed);
    Ledger ledger;
    ledger.Add(workload.rows);
    ledger.Pack(UINT32_MAX);
    for (const auto& [node, failures] : workload.failures) bad += failures == 5 ? 1 : 0;
    for (const FailingNode& node : ledger.Failing()) {
      const uint32_t number = std::stoul(node.name);
      if (workload.killed.contains(number) && workload.failures[number] < 5) continue;
      ++named;
      both += workload.killed.contains(number) ? 1 : 0;
    }
  }
  fmt::print("{} named, {} bad, {} both\n", named, bad, both);
  return score;
}

TEST(FailingNodes, NineInTenBadOnesAreNamedOnceTheyHaveKilledFiveRuns) {
  const Score score = ScoreOfWorkloads(/*counts_doomed=*/false);
  EXPECT_GE(score.bad, 100);
  EXPECT_GE(10 * score.both, 9 * score.bad);
}

TEST(FailingNodes, NineInTenThatAreNamedAreBad) {
  const Score score = ScoreOfWorkloads(/*counts_doomed=*/true);
  EXPECT_GE(score.named, 100);
  EXPECT_GE(10 * score.both, 9 * score.named);
}

}  // namespace
}  // namespace slurmlens::ledger
