#include <random>

#include "history_test.h"
#include "store/outages.h"

namespace slurmlens::history {
namespace {

using EventsTest = HistoryTest;

SqueueRow Waiting(const std::string& id, UnixTime submit, int restarts = 0) {
  return {.id = id,
          .state = "PENDING",
          .submit = std::to_string(submit),
          .restarts = std::to_string(restarts)};
}

SqueueRow Running(const std::string& id, UnixTime submit, UnixTime start, int restarts = 0,
                  const std::string& raw_id = "") {
  SqueueRow row = Waiting(id, submit, restarts);
  row.raw_id = raw_id;
  row.state = "RUNNING";
  row.nodes = "n1";
  row.start = std::to_string(start);
  return row;
}

SqueueRow EndedAt(SqueueRow row, UnixTime end, const std::string& state = "COMPLETED") {
  row.state = state;
  row.end = std::to_string(end);
  return row;
}

TEST_F(EventsTest, AJobHasEachOnceHoweverLittleOfItIsSeen) {
  Read(2000, {Running("1", 1000, 1030), Waiting("2", 1500), Ended("3", 1990)});
  EXPECT_THAT(NewEvents(), IsEmpty());
  const std::vector<SqueueRow> later = {Ended("1", 2020), Running("2", 1500, 2001),
                                        EndedAt(Running("4", 2005, 2006), 2010, "FAILED"),
                                        Waiting("5", 2025)};
  Read(2030, later);
  Read(2060, later);
  Restart();
  Read(2090, later);
  EXPECT_THAT(NewEvents(),
              ElementsAre("job_started 2", "job_submitted 4", "job_started 4", "job_ended 4 FAILED",
                          "job_ended 1 COMPLETED", "job_submitted 5"));
}

TEST_F(EventsTest, AnArrayIsSubmittedOnceWithAllItsTasks) {
  Read(2000, {});
  const SqueueRow first = Running("9_0", 2010, 2011, 0, "10");
  Read(2030, {first, Waiting("9_[1-500]", 2010)});
  Restart();
  Read(2060, {first, Running("9_1", 2010, 2040, 0, "11"), Waiting("9_[2-500]", 2010)});
  EXPECT_THAT(NewEvents(),
              ElementsAre("job_submitted 9_[0-500]", "job_started 9_0", "job_started 9_1"));
}

TEST_F(EventsTest, ARequeueWaitsForItsCauseAndHoldsBackWhatFollows) {
  Read(2000, {Running("7", 1000, 1030)});
  // As Slurm prints a preempted job that has yet to die.
  SqueueRow completing = Running("7", 1000, 2011, 1);
  completing.state = "COMPLETING";
  Read(2012, {completing});
  Read(2030, {Running("7", 2015, 2020, 1)});
  EXPECT_THAT(ListedRuns(), ElementsAre("7#1 RUNNING", "7#0 UNKNOWN"));
  EXPECT_THAT(LookUp({"7|7|RUNNING|0:0|1000|Unknown"}), ElementsAre(7));
  EXPECT_THAT(NewEvents(), IsEmpty());

  LookUp({"7|7|PREEMPTED|0:0|1000|2010", "7|7|RUNNING|0:0|2015|Unknown|2020|n1"});
  EXPECT_THAT(NewEvents(), ElementsAre("job_requeued 7 PREEMPTED", "job_started 7"));
  EXPECT_THAT(LookUp({}), IsEmpty());
  EXPECT_THAT(ListedRuns(2005), ElementsAre("7#0 PREEMPTED"));
  EXPECT_THAT(ListedRuns(2012), IsEmpty());
  EXPECT_THAT(history.counts->preemptions, ElementsAre(Pair("main", 1)));

  Read(2060, {EndedAt(Running("7", 2015, 2020, 1), 2050)});
  EXPECT_THAT(Counted(), ElementsAre(Pair("completed", 1)));
  EXPECT_EQ(LastEnded(7).first_submit_time(), 1000U);
}

TEST_F(EventsTest, ARequeueIsToldWithoutItsCauseIfAccountingIsSilent) {
  Read(2000, {Running("7", 1000, 1030)});
  for (const UnixTime now : {2030, 2060}) Read(now, {Waiting("7", 2015, 1), Waiting("8", 2020, 1)});
  EXPECT_THAT(NewEvents(), IsEmpty());
  Read(2090, {Waiting("7", 2015, 1), Waiting("8", 2020, 1)});
  EXPECT_THAT(NewEvents(), ElementsAre("job_requeued 7 UNKNOWN", "job_requeued 8"));
  LookUp({"7|7|NODE_FAIL|0:0|1000|2010", "8|8|REQUEUED|0:0|2001|2020|2002|n1"});
  EXPECT_THAT(NewEvents(), IsEmpty());
  EXPECT_THAT(ListedRuns(), ElementsAre("8#0 REQUEUED", "7#0 NODE_FAIL"));
}

TEST_F(EventsTest, ANodeCountsEachRunThatItKilled) {
  Read(2000, {});
  Read(2030, {Waiting("7", 2025, 2)});
  LookUp({"7|7|NODE_FAIL|0:0|2001|2010|2002|n1", "7|7|NODE_FAIL|0:0|2010|2025|2020|n1"});
  EXPECT_THAT(history.counts->failures, ElementsAre(Pair(Pair("n1", "node_fail"), 2)));
  EXPECT_THAT(Counted(), IsEmpty());
  EXPECT_THAT(NewEvents(),
              ElementsAre("job_submitted 7", "job_started 7", "job_requeued 7 NODE_FAIL",
                          "job_started 7", "job_requeued 7 NODE_FAIL"));
}

TEST_F(EventsTest, TheFailedNodeOfSeveralIsTheOneThatWentDownThen) {
  Read(2000, {});
  Write([](store::Connection& connection) {
    store::SaveOutage(connection, "n2", {EventKind::kNodeDown, 2011});
    store::SaveOutage(connection, "n3", {EventKind::kNodeDrained, 2011});
  });
  Read(2900, {});
  Account({2000, 2900},
          {"7|7|NODE_FAIL|0:0|1000|2010|1030|n[1-3]", "8|8|NODE_FAIL|0:0|1000|2500|1030|n[1-3]"});
  EXPECT_EQ(LastEnded(7).extras->failed_node, "n2");
  EXPECT_EQ(LastEnded(8).extras->failed_node, "");
}

TEST_F(EventsTest, ATaskThatIsFoldedBackIntoItsArrayWasRequeued) {
  has_accounting = false;
  Read(2000, {Running("9_0", 1000, 1030, 0, "10"), Waiting("9_[1-5]", 1000)});
  Read(2030, {Waiting("9_[0-5]", 1000)});
  Read(2200, {Running("9_0", 2010, 2150, 1, "10"), Waiting("9_[1-5]", 1000)});
  EXPECT_THAT(NewEvents(), ElementsAre("job_requeued 9_0 UNKNOWN", "job_started 9_0"));
}

TEST_F(EventsTest, WhatHappenedWhileTheDaemonWasAwayComesInOrderFromPiecesThatDoNot) {
  Read(2000, {Running("7", 1000, 1030)});
  Restart();
  Read(3000, {});
  Account({2500, 3000}, {"7|7|FAILED|9:0|2100|2600|2200|n1"});
  EXPECT_THAT(NewEvents(), IsEmpty());
  Account({1000, 2500}, {"7|7|PREEMPTED|0:0|1000|2100", "8|8|COMPLETED|0:0|2150|2300|2160|n1",
                         "3|3|COMPLETED|0:0|1000|1500"});
  EXPECT_THAT(NewEvents(),
              ElementsAre("job_requeued 7 PREEMPTED", "job_submitted 8", "job_started 8",
                          "job_started 7", "job_ended 8 COMPLETED", "job_ended 7 FAILED"));
  EXPECT_THAT(ListedRuns(),
              ElementsAre("7#1 FAILED", "8#0 COMPLETED", "7#0 PREEMPTED", "3#0 COMPLETED"));
  EXPECT_THAT(Counted(), IsEmpty());
}

TEST_F(EventsTest, WithoutAccountingWhatCannotBeKnownIsAGap) {
  has_accounting = false;
  Read(2000, {Running("7", 1000, 1030)});
  Restart();
  Read(2100, {Running("7", 1000, 1030)});
  EXPECT_THAT(NewEvents(), IsEmpty());
  Restart();
  Read(3000, {});
  Read(3030, {});
  EXPECT_THAT(NewEvents(), ElementsAre("gap", "gap 7"));
  EXPECT_THAT(ListedRuns(), ElementsAre("7#0 UNKNOWN"));
}

TEST_F(EventsTest, AJobThatAccountingNeverEndsIsAGap) {
  Read(2000, {Running("7", 1000, 1030)});
  Read(2030, {});
  Read(2200, {});
  EXPECT_THAT(NewEvents(), IsEmpty());
  Account({0, 2200}, {});
  EXPECT_THAT(NewEvents(), ElementsAre("gap 7"));
}

TEST_F(EventsTest, AnAbsenceLongerThanTheHistoryIsAGap) {
  Read(2000, {});
  Restart();
  Read(9000, {});
  Account({4000, 9000}, {});
  EXPECT_THAT(NewEvents(), ElementsAre("gap"));
}

TEST_F(EventsTest, AReadingThatAPollHasOvertakenUndoesNothing) {
  Read(2000, {});
  const SqueueRow task = EndedAt(Running("9_0", 2010, 2030, 0, "10"), 2031);
  const SqueueRow job = EndedAt(Running("7", 2010, 2030), 2031);
  Poll(2031, {job, task, Waiting("9_[1-5]", 2010)});
  Read(2030, {Waiting("7", 2010), Waiting("9_[0-5]", 2010)});
  Read(2060, {job, task, Waiting("9_[1-5]", 2010)});
  EXPECT_THAT(NewEvents(),
              ElementsAre("job_submitted 7", "job_submitted 9_[0-5]", "job_started 7",
                          "job_started 9_0", "job_ended 7 COMPLETED", "job_ended 9_0 COMPLETED"));
  EXPECT_THAT(Counted(), ElementsAre(Pair("completed", 2)));
}

TEST_F(EventsTest, AnEndThatSlurmDatesLongAgoComesAndTakesNoOtherEventAway) {
  SqueueRow suspended = Running("7", 1000, 1030);
  suspended.state = "SUSPENDED";
  for (UnixTime now = 2000; now < 9000; now += 200) Read(now, {suspended});
  Read(9000, {suspended, Waiting("8", 8990)});
  for (const UnixTime now : {9030, 9060})
    Read(now, {EndedAt(suspended, 1500, "CANCELLED"), Waiting("8", 8990)});
  EXPECT_THAT(NewEvents(), ElementsAre("job_submitted 8", "job_ended 7 CANCELLED"));
}

TEST_F(EventsTest, EventsGoWithTheirRuns) {
  limits.max_jobs = 1;
  Read(2000, {});
  Read(2030, {Ended("1", 2001), Ended("2", 2002)});
  EXPECT_THAT(NewEvents(), ElementsAre("job_ended 2 COMPLETED"));
}

// A job's runs, each with its submission, start and end. All but the last were preempted.
struct Life {
  struct Times {
    UnixTime submit, start, end;
  };

  Life(uint32_t number, std::mt19937& random) : id(std::to_string(number)) {
    UnixTime time = 2001 + random() % 1500;
    for (size_t count = 1 + random() % 3; runs.size() < count; time = runs.back().end) {
      const UnixTime start = time + 1 + random() % 200;
      runs.push_back({time, start, static_cast<UnixTime>(start + 1 + random() % 200)});
    }
  }

  void AddToQueue(UnixTime now, std::vector<SqueueRow>& rows) const {
    if (now < runs[0].submit || now >= runs.back().end + 300) return;
    int i = 0;
    while (i + 1 < std::ssize(runs) && runs[i].end <= now) ++i;
    const SqueueRow running = Running(id, runs[i].submit, runs[i].start, i);
    rows.push_back(now < runs[i].start ? Waiting(id, runs[i].submit, i)
                   : now < runs[i].end ? running
                                       : EndedAt(running, runs[i].end));
  }

  void AddToAccounting(TimeRange range, std::vector<std::string>& rows) const {
    for (const Times& run : runs) {
      if (run.end < range.from || run.end >= range.to) continue;
      rows.push_back(fmt::format("{0}|{0}|{1}|0:0|{2}|{3}|{4}|n1", id,
                                 &run == &runs.back() ? "COMPLETED" : "PREEMPTED", run.submit,
                                 run.end, run.start));
    }
  }

  std::vector<std::string> Events() const {
    std::vector<std::string> events = {"job_submitted " + id};
    for (const Times& run : runs) {
      events.push_back("job_started " + id);
      events.push_back(&run == &runs.back() ? "job_ended " + id + " COMPLETED"
                                            : "job_requeued " + id + " PREEMPTED");
    }
    return events;
  }

  std::string id;
  std::vector<Times> runs;
};

class AnyWorkload : public HistoryTest, public testing::WithParamInterface<int> {};

TEST_P(AnyWorkload, GivesEachJobAllItsEventsOnceAndInOrderThroughPollsAndRestarts) {
  std::mt19937 random(GetParam());
  std::vector<Life> lives;
  for (uint32_t number = 1; number <= 25; ++number) lives.emplace_back(number, random);
  const auto queue = [&](UnixTime now) {
    std::vector<SqueueRow> rows;
    for (const Life& life : lives) life.AddToQueue(now, rows);
    return rows;
  };
  const auto accounting = [&](TimeRange range) {
    Strings rows;
    for (const Life& life : lives) life.AddToAccounting(range, rows);
    return rows;
  };
  for (UnixTime now = 2000; now < 6000; now += 30) {
    Read(now, queue(now));
    LookUp(accounting({0, now + 1}));
    for (TimeRanges gaps; !(gaps = history.GapsIn(history.settled)).empty();) {
      const TimeRange gap = gaps.ranges().back();
      const TimeRange piece{std::max(gap.from, gap.to - std::min(gap.to, 150U)), gap.to};
      Account(piece, accounting(piece));
    }
    if (random() % 3 == 0) Poll(now + 15, queue(now + 15));
    if (random() % 8 == 0 && now < 5000) {
      Restart();
      now += random() % 700;
    }
  }
  const Strings events = NewEvents();
  for (const Life& life : lives) {
    Strings own;
    std::ranges::copy_if(events, std::back_inserter(own), [&](const std::string& event) {
      return event == "gap" || Split(event, " ")[1] == life.id;
    });
    EXPECT_EQ(own, life.Events());
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, AnyWorkload, testing::Range(0, 12));

TEST_F(EventsTest, ASelectionOfAnyOneKindGivesEachOfItsEventsOnceInBothDirections) {
  constexpr size_t kKinds = std::size(kEventKindNames);
  constexpr size_t kEach = 2500;  // More than a batch.
  std::vector<store::NewEvent> events(kKinds * kEach);
  for (size_t i = 0; i < events.size(); ++i)
    events[i] = {.time = 1000, .kind = static_cast<EventKind>(i % kKinds)};
  Write([&](store::Connection& connection) {
    store::AppendEvents(connection, 1000, events);
    for (size_t kind = 0; kind < kKinds; ++kind) {
      const store::EventSelection selection{.kinds = BitOf(static_cast<EventKind>(kind))};
      const auto read_all = [&](auto read, int64_t position) {
        std::vector<int64_t> positions;
        for (bool is_last = false; !is_last;) {
          const store::EventBatch batch = read(connection, position, selection);
          for (const Event& event : batch.events) positions.push_back(event.position);
          position = batch.through;
          is_last = batch.is_last;
        }
        return positions;
      };
      std::vector<int64_t> expected(kEach);
      for (size_t i = 0; i < kEach; ++i)
        expected[i] = store::PositionAt(1000) + static_cast<int64_t>(1 + kind + i * kKinds);
      EXPECT_EQ(read_all(store::ReadEvents, 0), expected) << kind;
      std::ranges::reverse(expected);
      EXPECT_EQ(read_all(store::ReadEventsBefore, INT64_MAX), expected) << kind;
    }
  });
}

}  // namespace
}  // namespace slurmlens::history
