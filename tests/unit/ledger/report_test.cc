#include <numeric>
#include <random>

#include "ledger/ledger_test.h"
#include "store/capacity.h"
#include "store/outages.h"

namespace slurmlens::ledger {
namespace {

using testing::ElementsAre;

constexpr UnixTime kMonday = 1'799'020'800;

double SumOf(const auto& parts) { return std::accumulate(parts.begin(), parts.end(), 0.0); }

std::vector<std::string> Summary(const Report& report) {
  std::vector<std::string> rows;
  for (const ReportRow* row : report.Rows())
    rows.push_back(fmt::format("{} {:.0f} s, {} jobs", row->name, row->gpu_seconds(), row->jobs));
  return rows;
}

TEST(Report, RunsAreCutAtTheEdgesAndASuspensionDoesNotCount) {
  Ledger ledger;
  ledger.Add({{.start = 1000, .end = 9000, .gpus = 2},
              {.start = 2000, .end = 3000, .user = "ben", .suspended = 400},
              {.start = 1000, .end = 2000, .user = "cai"},
              {.start = 2500, .end = 2600, .user = "dev", .gpus = 0},
              {.start = 4000, .end = 5000, .user = "eve"}});
  EXPECT_THAT(Summary(*ledger.Sum({2000, 4000}, GroupBy::kUser)),
              ElementsAre("ana 4000 s, 1 jobs", "ben 600 s, 1 jobs"));
}

TEST(Report, ARequeuedJobCountsOnceInEachPeriodThatItRanIn) {
  Ledger ledger;
  ledger.Add({{.start = 1000, .end = 2000, .state = "PREEMPTED"},
              {.start = 2300, .end = 3000, .wait = 300, .number = 1}});
  EXPECT_THAT(Summary(*ledger.Sum({0, 4000}, GroupBy::kUser)), ElementsAre("ana 1700 s, 1 jobs"));
  EXPECT_THAT(Summary(*ledger.Sum({2100, 4000}, GroupBy::kUser)), ElementsAre("ana 700 s, 1 jobs"));
  EXPECT_THAT(ledger.Sum({0, 4000}, GroupBy::kUser)->Total().by_outcome,
              ElementsAre(700, 0, 0, 0, 1000, 0, 0, 0));
}

TEST(Report, EachGpuHasItsOwnModelAndClassOfUse) {
  Ledger ledger;
  const std::vector<SampledUse::Gpu> gpus = {{0.9F, true}, {0.1F, true}, {0, false}, {0, false}};
  ledger.Add({{.start = 1000,
               .end = 2000,
               .gpus = 4,
               .types = {{"a100", 3}, {"t4", 1}},
               .sampled = {gpus, 750}},
              {.start = 1000, .end = 2000, .gpus = 4, .sampled = {gpus, 749}}});
  ledger.Pack(9000);
  const auto report = ledger.Sum({0, 9000}, GroupBy::kGpuModel);
  EXPECT_THAT(Summary(*report),
              ElementsAre("unknown 4000 s, 1 jobs", "a100 3000 s, 1 jobs", "t4 1000 s, 1 jobs"));
  EXPECT_THAT(report->Total().by_use, ElementsAre(1000, 1000, 2000, 4000));
  EXPECT_EQ(report->Total().jobs, 2U);
}

TEST(Report, ARunThatChangesAfterItWasPackedIsSummedAsItIsNow) {
  Ledger ledger;
  const JobRun stored = ledger.Add({{.start = 1000, .end = 5000, .state = "UNKNOWN"}})[0];
  ledger.Pack(9000);
  JobRun run = ledger.RunOf({.start = 1000, .end = 1500, .state = "NODE_FAIL"});
  run.row = stored.row;
  ledger.Write([&](store::Connection& connection) { store::SaveRun(connection, run, &stored); });
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_THAT(ledger.Sum({0, 9000}, GroupBy::kUser)->Total().by_outcome,
                ElementsAre(0, 0, 0, 0, 0, 500, 0, 0));
    ledger.Pack(9000);
  }
}

std::vector<RunRow> DrawRuns(std::mt19937& random) {
  constexpr const char* kStates[] = {"COMPLETED", "FAILED",    "TIMEOUT", "CANCELLED",
                                     "PREEMPTED", "NODE_FAIL", "UNKNOWN"};
  std::vector<RunRow> rows(300);
  for (RunRow& row : rows) {
    row.start = kMonday + random() % (4 * 86400);
    row.end = row.start + random() % (1U << random() % 19);
    row.user = fmt::format("{}{}", random() % 3, random() % 4);
    row.state = kStates[random() % std::size(kStates)];
    row.gpus = random() % 9;
    for (uint32_t more = random() % 3; more > 0; --more)
      row.nodes.push_back(fmt::format("n{}{}", more, random() % 5));
    if (row.gpus > 1 && random() % 2 == 0) row.types = {{"a100", 1}, {"h100", row.gpus - 1}};
    if (random() % 5 == 0) row.suspended = (row.end - row.start) / 3;
    row.sampled.seconds = row.end - row.start;
    for (uint32_t gpu = random() % 2 * row.gpus; gpu > 0; --gpu)
      row.sampled.gpus.push_back({static_cast<float>(random() % 4) / 8, random() % 4 > 0});
  }
  return rows;
}

TEST(Report, ItsPartsAddUpByEveryKeyAndOverAnySplitOfThePeriod) {
  for (uint32_t seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    Ledger ledger;
    const std::vector<RunRow> rows = DrawRuns(random);
    ledger.Add(rows);
    ledger.Pack(kMonday + random() % (8 * 86400));
    std::array<UnixTime, 3> edges{};
    for (UnixTime& edge : edges) edge = kMonday + random() % (5 * 86400);
    std::ranges::sort(edges);
    double truth = 0;
    for (const RunRow& row : rows) {
      const int64_t within = int64_t{std::min(row.end, edges[2])} - std::max(row.start, edges[0]);
      if (within > 0)
        truth += static_cast<double>(row.gpus * within) *
                 (1 - static_cast<double>(row.suspended) / (row.end - row.start));
    }
    const double error = 1e-6 * truth;
    for (size_t key = 0; key < kGroupByNames.size(); ++key) {
      SCOPED_TRACE(fmt::format("seed {} by {}", seed, kGroupByNames[key]));
      const auto sum = [&](size_t from, size_t to) {
        return ledger.Sum({edges[from], edges[to]}, static_cast<GroupBy>(key));
      };
      const auto report = sum(0, 2);
      double of_rows = 0;
      for (const ReportRow* row : report->Rows()) {
        of_rows += row->gpu_seconds();
        EXPECT_NEAR(SumOf(row->by_use), SumOf(row->by_outcome), error);
      }
      EXPECT_NEAR(of_rows, truth, error);
      EXPECT_NEAR(SumOf(report->Total().by_use), truth, error);
      EXPECT_NEAR(sum(0, 1)->Total().gpu_seconds() + sum(1, 2)->Total().gpu_seconds(), truth,
                  error);
    }
  }
}

TEST(Waits, AreExactWhileFewAndWithinSixPercentBeyond) {
  Waits waits;
  EXPECT_EQ(waits.Quantile(0.5), std::nullopt);
  for (uint32_t count = 1; count <= 20000; ++count) {
    waits.Add(count * 37);
    for (const auto& [share, rank] :
         {std::pair(0.5, (count + 1) / 2), std::pair(0.9, (9 * count + 9) / 10)})
      ASSERT_NEAR(static_cast<double>(waits.Quantile(share).value_or(0)), 37.0 * rank,
                  count <= 256 ? 0 : 0.0625 * 37 * rank)
          << count;
  }
}

TEST(Capacity, EachGpuSecondIsInOneStateOrUnobserved) {
  Ledger().Write([](store::Connection& connection) {
    const store::GpusByState busy = {8, 2}, idle = {0, 10};
    for (const UnixTime time : {1000, 1030, 1060}) store::AddCapacity(connection, time, busy, 91);
    for (const UnixTime time : {1090, 2000, 2030}) store::AddCapacity(connection, time, idle, 91);
    const auto read = [&](TimeRange period) {
      return store::ReadCapacity(connection, period, busy, 91);
    };
    EXPECT_THAT(read({1015, 1075}), ElementsAre(8 * 45, 2 * 45 + 10 * 15, 0, 0, 0, 0, 0, 0));
    EXPECT_THAT(read({900, 2040}),
                ElementsAre(8 * 70, 2 * 70 + 10 * 60, 0, 0, 0, 0, 0, 10 * (100 + 910)));
    EXPECT_THAT(read({2030, 3000}), ElementsAre(0, 0, 0, 0, 0, 0, 0, 9700));
    std::mt19937 random(kMonday);
    for (int turn = 0; turn < 200; ++turn) {
      const UnixTime from = 500 + random() % 2000, seconds = random() % 1500;
      EXPECT_NEAR(SumOf(read({from, from + seconds})), 10.0 * seconds, 1e-6);
    }
  });
}

TEST(Outages, AccountingsTimesReplaceThoseThatWereSeen) {
  Ledger().Write([](store::Connection& connection) {
    store::SaveOutage(connection, "n1", {EventKind::kNodeDrained, 1000, "fan"});
    store::SaveOutage(connection, "n1", {EventKind::kNodeResumed, 1500});
    store::SaveOutage(connection, "n1", {EventKind::kNodeDown, 3000, "psu"});
    store::AddPastOutage(connection, {"n1", 1000, 1200, false, "fan", true});
    store::AddPastOutage(connection, {"n1", 2000, 2005, true, "brief", true});
    const auto read = [&](UnixTime since, bool with_accounted) {
      std::vector<std::string> outages;
      for (const Outage& one : store::OutagesOfNode(connection, "n1", since, with_accounted, 20))
        outages.push_back(
            fmt::format("{}-{} {}", one.start_time, one.end_time.value_or(0), one.reason));
      return outages;
    };
    EXPECT_THAT(read(0, true), ElementsAre("1000-1200 fan", "2000-2005 brief", "3000-0 psu"));
    EXPECT_THAT(read(0, false), ElementsAre("1000-1500 fan", "3000-0 psu"));
    EXPECT_THAT(read(2500, true), ElementsAre("3000-0 psu"));
  });
}

}  // namespace
}  // namespace slurmlens::ledger
