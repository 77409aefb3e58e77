#include <map>

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "slurm/commands/sacct.h"
#include "support/builders.h"
#include "usage/history/history_update.h"

namespace slurmlens::usage {
namespace {

using test::SqueueRow;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

SqueueRow Ended(const std::string& id, UnixTime end, const std::string& state = "COMPLETED",
                const std::string& raw_id = "") {
  return {.id = id,
          .raw_id = raw_id,
          .state = state,
          .nodes = "n1",
          .start = "1030",
          .end = std::to_string(end),
          .exit_code = state == "FAILED" ? "137:0" : "0:0"};
}

class HistoryTest : public testing::Test {
 protected:
  // The controller lists finished jobs for 300 s.
  void Read(UnixTime now, const std::vector<SqueueRow>& rows) {
    history =
        AddQueue(history.queue ? &history : nullptr,
                 {.jobs = test::JobsWith(rows), .began = now, .has_accounting = true}, limits);
    NoteSeen(300, history);
  }

  // Each row is "ID|RAW ID|STATE|EXIT CODE|SUBMIT|END".
  void Account(TimeRange range, const std::vector<std::string>& rows) {
    std::string output =
        "JobID|JobIDRaw|State|ExitCode|Submit|End|JobName|Start|NodeList|Partition|UID\n";
    for (const std::string& row : rows) output += row + "|train|" + start + "|n1|main|6001\n";
    std::vector<AccountedPiece> pieces;
    pieces.push_back(
        {range, range.to, history.now,
         test::Must(slurm::ParseSacct(output, {.release = 2205, .asked_for_steps = false})).jobs});
    history = AddAccounted(history, pieces, limits);
  }

  std::vector<std::string> Listed() const {
    std::vector<std::string> jobs;
    for (const HistoryRecord* job : history.table->latest_first()) {
      if (IsFinal(job->phase)) jobs.push_back(fmt::format("{} {}", ToString(job->id), job->state));
    }
    return jobs;
  }

  std::map<std::string, uint64_t> Counted() const {
    std::map<std::string, uint64_t> by_state;
    for (const auto& [labels, count] : history.counts->outcomes) by_state[labels.second] += count;
    return by_state;
  }

  HistoryLimits limits{.max_age = std::chrono::seconds(5000)};
  History history;
  std::string start = "1030";  // Of the rows of accounting.
};

TEST_F(HistoryTest, KeepsAJobWithItsExitCodeAndLogAfterItsTableIsGone) {
  Read(2000, {Ended("7", 1900, "FAILED"), Ended("9", 1900), Ended("8", 1950)});
  Read(2250, {});
  EXPECT_THAT(Listed(), ElementsAre("8 COMPLETED", "9 COMPLETED", "7 FAILED"));
  const HistoryRecord& job = *history.table->WithRawId(7);
  EXPECT_EQ(job.exit_code, 137);
  EXPECT_EQ(job.script->stdout_path, "/dev/null");
  EXPECT_THAT(Names(job.nodes), ElementsAre("n1"));
  EXPECT_EQ(history.CoveredSince(), 1700U);
}

TEST_F(HistoryTest, CountsEachEndOnceAndNoneFromBeforeItsStart) {
  Read(2000, {Ended("1", 1990), {.id = "2"}});
  const std::vector<SqueueRow> later = {Ended("1", 1990),
                                        Ended("2", 2010, "FAILED"),
                                        {.id = "3_[1-10:3]", .state = "CANCELLED", .end = "2020"}};
  Read(2030, later);
  Read(2060, later);
  Read(2090, {});
  Account({0, 2090}, {"2|2|FAILED|9:0|1000|2010", "4|4|TIMEOUT|0:0|1000|1500"});
  EXPECT_THAT(Counted(), ElementsAre(Pair("cancelled", 4), Pair("failed", 1)));
  EXPECT_THAT(history.counts->failures, ElementsAre(Pair(Pair("n1", "failed"), 1)));
  const FinishedCounts::Waits& waits = history.counts->waits.at({"main", "0"});
  EXPECT_EQ(waits.seconds, 30U);
  EXPECT_EQ(waits.counts[1], 1U);
  EXPECT_EQ(history.table->WithRawId(2)->exit_code, 137);
  EXPECT_EQ(history.table->WithRawId(4)->signal, std::nullopt);
}

TEST_F(HistoryTest, ARequeuedJobLeavesTheListAndIsNotCountedAgain) {
  Read(2000, {});
  Read(2030, {Ended("7", 2010, "FAILED"), Ended("9_1", 2010, "FAILED", "10")});
  // `squeue` folds the task back into a remainder.
  const std::vector<SqueueRow> requeued = {
      {.id = "7", .state = "PENDING", .submit = "2040", .restarts = "1"},
      {.id = "9_[1-2]", .state = "PENDING"}};
  for (UnixTime now = 2060; now < 9000; now += 200) Read(now, requeued);
  EXPECT_THAT(Listed(), IsEmpty());
  Read(9000, {Ended("7", 8990), Ended("9_1", 8990, "COMPLETED", "10"), Ended("9_2", 8990)});
  EXPECT_THAT(Listed(), ElementsAre("9_2 COMPLETED", "9_1 COMPLETED", "7 COMPLETED"));
  EXPECT_THAT(Counted(), ElementsAre(Pair("completed", 1), Pair("failed", 2)));
}

TEST_F(HistoryTest, ANewJobWithAnOldIdCounts) {
  Read(2000, {});
  Read(2030, {Ended("7", 2010, "FAILED")});
  Read(2060, {{.id = "7", .submit = "2050"}});
  EXPECT_THAT(Listed(), ElementsAre("7 FAILED"));
  SqueueRow again = Ended("7", 2070);
  again.submit = "2050";
  Read(2090, {again});
  EXPECT_THAT(Listed(), ElementsAre("7 COMPLETED"));
  EXPECT_THAT(Counted(), ElementsAre(Pair("completed", 1), Pair("failed", 1)));
}

TEST_F(HistoryTest, AnOutageIsAGapUntilAccountingFillsIt) {
  Read(2000, {{.id = "7"}, {.id = "8"}});
  Read(3000, {{.id = "8", .submit = "2500", .restarts = "1"}});
  EXPECT_EQ(history.CoveredSince(), 3000U);
  EXPECT_THAT(history.GapsIn({}).ranges(), ElementsAre(TimeRange{0, 1700}, TimeRange{2000, 3000}));
  // The failure of job 8 was not its end.
  const std::vector<std::string> rows = {"7|7|FAILED|9:0|1000|2100", "8|8|NODE_FAIL|0:0|1000|2500",
                                         "9|9|COMPLETED|0:0|2200|2300"};
  Account({2000, 3000}, rows);
  Account({2000, 3000}, rows);
  EXPECT_EQ(history.CoveredSince(), 1700U);
  EXPECT_EQ(history.SeenSince(), 3000U);
  EXPECT_THAT(Listed(), ElementsAre("9 COMPLETED", "7 FAILED"));
  EXPECT_THAT(Counted(), ElementsAre(Pair("completed", 1), Pair("failed", 1)));
  EXPECT_TRUE(history.table->WithRawId(7)->exit_code_uncertain);
  EXPECT_FALSE(history.table->WithRawId(9)->exit_code_uncertain);
  EXPECT_EQ(history.table->WithRawId(7)->script->stdout_path, "/dev/null");
}

TEST_F(HistoryTest, AJobThatLeavesWhileCompletingOpensAGapFromItsEnd) {
  for (UnixTime now = 2000; now <= 2600; now += 200) Read(now, {Ended("7", 1990, "COMPLETING")});
  EXPECT_EQ(history.CoveredSince(), 1700U);
  Read(2630, {});
  Read(2660, {});
  EXPECT_THAT(history.GapsIn({}).ranges(),
              ElementsAre(TimeRange{0, 1700}, TimeRange{1990, 1991}, TimeRange{2600, 2631}));
}

TEST_F(HistoryTest, ASuspendedJobThatLeavesUnseenEndedWhenItWasSuspended) {
  for (UnixTime now = 2000; now <= 2600; now += 200) Read(now, {Ended("7", 9000, "SUSPENDED")});
  Read(2630, {});
  EXPECT_EQ(history.SeenSince(), 2630U);
  Account({1030, 2630}, {"7|7|CANCELLED by 0|0:0|1000|1500"});
  EXPECT_THAT(Counted(), ElementsAre(Pair("cancelled", 1)));
  EXPECT_FALSE(Contains(history.seen.ranges(), TimeRange{1700, 2600}));
}

TEST_F(HistoryTest, AResizedJobGetsItsStartFromAnEarlierPiece) {
  Read(3000, {});
  start = "2500";
  Account({2550, 2700}, {"7|7|COMPLETED|0:0|2500|2600"});
  start = "1030";
  Account({2000, 2550}, {"7|7|RESIZING|0:0|1000|2500"});
  EXPECT_EQ(RunSeconds(*history.table->WithRawId(7), 3000), 1570U);
}

TEST_F(HistoryTest, LongTextsCountAgainstItsLimit) {
  limits.max_jobs = 1000;
  Read(2000, {});
  for (int round = 1; round <= 6; ++round) {
    std::vector<SqueueRow> rows;
    for (int i = 0; i < 100; ++i) {
      rows.push_back(Ended(std::to_string(100 * round + i), 2000 + round));
      rows.back().work_dir = rows.back().id + std::string(20000, 'x');
    }
    Read(2000 + round, rows);
  }
  EXPECT_LT(history.table->bytes(), 7 * kMiB);
  EXPECT_EQ(Listed().front(), "699 COMPLETED");
}

TEST_F(HistoryTest, DropsWhatIsTooOldOrTooManyAndStillCountsOnce) {
  limits.max_jobs = 2;
  Read(2000, {});
  const std::vector<SqueueRow> rows = {Ended("1", 2001), Ended("2", 2002), Ended("3", 2003)};
  Read(2030, rows);
  Read(2060, rows);
  Read(2090, {});
  Account({0, 2090}, {"1|1|COMPLETED|0:0|1000|2001"});
  EXPECT_THAT(Listed(), ElementsAre("3 COMPLETED", "2 COMPLETED"));
  EXPECT_EQ(history.CoveredSince(), 2002U);
  EXPECT_THAT(Counted(), ElementsAre(Pair("completed", 3)));
  Read(7003, {});
  EXPECT_THAT(Listed(), ElementsAre("3 COMPLETED"));
}

TEST(HistoryTable, HoldsWhatAMapWouldThroughAnyChanges) {
  EXPECT_TRUE(rc::check([](const std::vector<std::set<uint8_t>>& rounds) {
    HistoryTable table;
    std::map<uint32_t, std::string> names;
    for (size_t round = 0; round < std::min<size_t>(rounds.size(), 8); ++round) {
      std::vector<SqueueRow> rows;
      HistoryTable::RecordSet removed;
      for (const uint32_t id : rounds[round]) {
        if (names.erase(id + 1) > 0) removed.insert(table.WithRawId(id + 1));
        if ((id + round) % 3 == 0) continue;
        rows.push_back(Ended(std::to_string(id + 1), 2000 + id % 7));
        rows.back().user = id % 2 == 0 ? "ana" : "ben";
        rows.back().name = names[id + 1] = fmt::format("job {} of round {}", id, round);
      }
      const auto queue = test::JobsWith(rows);
      std::vector<HistoryRecord> records;
      std::vector<const HistoryRecord*> added;
      records.reserve(rows.size());
      for (const Job& job : queue->jobs) added.push_back(&records.emplace_back(HistoryRecord{job}));
      table = table.With(added, removed);
    }
    RC_ASSERT(table.latest_first().size() == names.size());
    RC_ASSERT(table.OfUser("ana").size() + table.OfUser("ben").size() == names.size());
    RC_ASSERT(std::ranges::is_sorted(table.latest_first(), {},
                                     [](const auto* job) { return LatestFirst(*job); }));
    for (const auto& [id, name] : names)
      RC_ASSERT(std::string(table.WithNumber(id)[0]->name) == name);
  }));
}

}  // namespace
}  // namespace slurmlens::usage
