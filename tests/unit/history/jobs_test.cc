#include "history_test.h"

namespace slurmlens::history {
namespace {

TEST_F(HistoryTest, KeepsAJobWithItsExitCodeAndLogAfterItsTableIsGone) {
  Read(2000, {Ended("7", 1900, "FAILED"), Ended("9", 1900), Ended("8", 1950)});
  Read(2250, {});
  EXPECT_THAT(Listed(), ElementsAre("8 COMPLETED", "9 COMPLETED", "7 FAILED"));
  const JobRun job = LastEnded(7);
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
  EXPECT_EQ(LastEnded(2).exit_code, 137);
  EXPECT_EQ(LastEnded(4).signal, std::nullopt);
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
  std::vector<SqueueRow> ended = {Ended("9_2", 8990), Ended("7", 8990),
                                  Ended("9_1", 8990, "COMPLETED", "10")};
  for (SqueueRow& row : std::span(ended).last(2)) {
    row.submit = "2040";
    row.restarts = "1";
  }
  Read(9000, ended);
  EXPECT_THAT(Listed(), ElementsAre("9_2 COMPLETED", "9_1 COMPLETED", "7 COMPLETED"));
  EXPECT_THAT(Counted(), ElementsAre(Pair("completed", 1), Pair("failed", 2)));
}

TEST_F(HistoryTest, ANewJobWithAnOldIdCountsAndLeavesTheOlderOne) {
  Read(2000, {});
  Read(2030, {Ended("7", 2010, "FAILED")});
  Read(2060, {{.id = "7", .submit = "2050"}});
  EXPECT_THAT(Listed(), ElementsAre("7 FAILED"));
  SqueueRow again = Ended("7", 2070);
  again.submit = "2050";
  Read(2090, {again});
  EXPECT_THAT(Listed(), ElementsAre("7 COMPLETED", "7 FAILED"));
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
  EXPECT_TRUE(LastEnded(7).exit_code_uncertain);
  EXPECT_FALSE(LastEnded(9).exit_code_uncertain);
  EXPECT_EQ(LastEnded(7).script->stdout_path, "/dev/null");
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
  EXPECT_EQ(RunSeconds(LastEnded(7), 3000), 1570U);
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
  Write([](store::Connection& connection) { EXPECT_LT(store::BytesInUse(connection), 5 * kMiB); });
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
  Read(7003, {});  // The ends are too old, but their events are of 2030.
  EXPECT_THAT(Listed(), ElementsAre("3 COMPLETED", "2 COMPLETED"));
  Read(7031, {Ended("4", 7030)});
  EXPECT_THAT(Listed(), ElementsAre("4 COMPLETED"));
}

TEST_F(HistoryTest, ARunKeepsTheTimeOfTheGpusThatItGaveUp) {
  SqueueRow job = {.nodes = "n[1-2]", .tres = "gres/gpu=16", .start = "1030"};
  Read(2000, {job});
  job.nodes = "n1";
  job.tres = "gres/gpu=8";
  Read(2030, {job});
  job.state = "COMPLETED";
  job.end = "2100";
  Read(2120, {job});
  EXPECT_EQ(LastEnded(1).extras->released_gpu_seconds, 8U * 1000);
  const auto accounted = slurm::ParseSacct(
      "JobID|JobIDRaw|State|ExitCode|Submit|Start|End|NodeList|JobName|AllocTRES|UID\n"
      "1|1|RESIZING|0:0|1000|1030|2010|n[1-2]|train|gres/gpu=16|6001\n"
      "1|1|COMPLETED|0:0|2010|2010|2100|n1|train|gres/gpu=8|6001\n");
  Write([&](store::Connection& connection) {
    AddLookedUp(connection, history, std::array{1U}, accounted->jobs, 2120);
  });
  EXPECT_EQ(LastEnded(1).extras->released_gpu_seconds, 8U * 980);
}

TEST_F(HistoryTest, ARunThatEndedUnseenHasRunUntilItWasLastSeen) {
  for (const UnixTime now : {2000, 2030}) Read(now, {{.nodes = "n1", .start = "1030"}});
  Restart();
  Read(4000, {});
  EXPECT_EQ(RunSeconds(LastEnded(1), 4000), 1000U);
}

TEST(AccountedRuns, ARowThatAwaitsItsJobIsLeftOut) {
  const auto accounted = slurm::ParseSacct(
      "JobID|JobIDRaw|State|ExitCode|Start|End|NodeList|Partition|JobName|UID\n"
      "4|4|CANCELLED by 6004|0:0|None|2000|None assigned||allocation|0\n"
      "5|5|CANCELLED by 0|0:0|None|2000|None assigned|main|allocation|0\n");
  ASSERT_EQ(accounted->jobs.jobs.size(), 1U);
  EXPECT_EQ(accounted->jobs.jobs[0].raw_id, 5U);
}

TEST_F(HistoryTest, AClockThatIsFarAheadAtARestartDropsNothing) {
  Read(2000, {Ended("1", 1990)});
  Restart();
  QueueReading reading = ReadingOf(900000, {{.id = "2", .submit = "2010"}});
  reading.tick = Tick();
  history.limits = limits;
  Write([&](store::Connection& connection) { AddQueue(connection, history, reading); });
  EXPECT_THAT(Listed(), ElementsAre("1 COMPLETED"));
}

TEST_F(HistoryTest, ListsManyRunsOfFewSecondsInOrder) {
  std::vector<SqueueRow> rows;
  for (int id = 1; id <= 9000; ++id) rows.push_back(Ended(std::to_string(id), 1900 + id % 7));
  Read(2000, rows);
  const store::Runs runs = Select({});
  EXPECT_EQ(runs.size(), 9000U);
  EXPECT_TRUE(std::ranges::is_sorted(runs, {}, LatestFirst));
}

}  // namespace
}  // namespace slurmlens::history
