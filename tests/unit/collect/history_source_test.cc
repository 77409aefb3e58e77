#include <absl/time/time.h>
#include <gmock/gmock.h>

#include "support/fake_cluster.h"

namespace slurmlens::collect {
namespace {

using testing::Each;
using testing::Le;

// Its `sacct` has one job for each of `ends`.
class SlurmWithPast : public test::FakeSlurm {
 public:
  absl::Status Run(const Command& command, const OutputSink& sink) override {
    if (command.program != "sacct") return FakeSlurm::Run(command, sink);
    const TimeRange range{TimeAfter("--starttime=", command), TimeAfter("--endtime=", command)};
    pieces.push_back(range.to - range.from);
    if (range.to - range.from > max_range) return Unavailable("Too wide of a date range in query");
    if (timeouts > 0) {
      --timeouts;
      return absl::DeadlineExceededError("it timed out");
    }
    sink("JobID|JobIDRaw|State|ExitCode|End|JobName|Start|NodeList|UID\n");
    for (size_t i = 0; i < ends.size(); ++i) {
      if (ends[i] >= range.from && ends[i] <= range.to)
        sink(fmt::format("{0}|{0}|COMPLETED|0:0|{1}|{2}|{1}|n1|6001\n", 1000 + i, ends[i], name));
    }
    return absl::OkStatus();
  }

  void QueueForAccounting(int messages) {
    answers.erase("sdiag.txt");
    std::string text = test::Must(Capture({"sdiag", {}, "sdiag.txt"}));
    const std::string_view empty = "DBD Agent queue size: 0";
    answers["sdiag.txt"] = text.replace(text.find(empty), empty.size(),
                                        fmt::format("DBD Agent queue size: {}", messages));
  }

  std::vector<UnixTime> ends;
  int timeouts = 0;
  std::string name = "train";
  uint32_t max_range = UINT32_MAX;
  std::vector<uint32_t> pieces;  // The length of each.

 private:
  static UnixTime TimeAfter(std::string_view flag, const Command& command) {
    absl::Time time = absl::UnixEpoch();
    for (std::string_view argument : command.arguments) {
      if (ConsumePrefix(argument, flag))
        absl::ParseTime("%Y-%m-%dT%H:%M:%S", std::string(argument), &time, nullptr);
    }
    return absl::ToUnixSeconds(time);
  }
};

class HistorySource : public testing::Test, public test::FakeCluster {
 protected:
  HistorySource() {
    slurm.answers["squeue.txt"] = test::SqueueOutput({});
    Refresh(SourceId::kJobs);
    Refresh(SourceId::kLayout);
  }

  void Fill() {
    const Source& source = *std::ranges::find(store.sources(), SourceId::kHistory, &Source::id);
    store.Record(source, RunSource(source, RunKind::kWhole, clock, past, snapshot()));
  }
  void FillWhole() {
    for (int run = 0; run < 100 && Covered() < 86400; ++run) Fill();
  }
  void ReadQueueAfter(Duration time) {
    clock.Pass(time);
    Refresh(SourceId::kJobs);
  }
  size_t Jobs() const {
    size_t jobs = 0;
    EXPECT_TRUE(snapshot()
                    .history->database
                    ->Read([&](slurmlens::store::Connection& connection) {
                      jobs = slurmlens::store::CountEndedJobs(connection);
                    })
                    .ok());
    return jobs;
  }
  uint32_t Covered() const { return now - snapshot().history->CoveredSince(); }

  const UnixTime now = ToUnixTime(clock.now.wall);
  SlurmWithPast past;
};

TEST_F(HistorySource, AsksForTheTimeBeforeTheStartInPiecesAndThenForNothing) {
  EXPECT_EQ(Covered(), 3599U);  // The fixture has MinJobAge=3600.
  past.ends = {now - 4000, now - 86000, now - 90000};
  FillWhole();
  EXPECT_EQ(Jobs(), 2U);
  EXPECT_THAT(past.pieces, testing::ElementsAre(900, 3600, 14400, 28800, 28800, 9900));
  clock.Pass(std::chrono::seconds(30));
  Refresh(SourceId::kJobs);
  Fill();
  EXPECT_EQ(past.pieces.size(), 6U);
  EXPECT_TRUE(health(SourceId::kHistory).up());
}

TEST_F(HistorySource, FindsAJobThatTheFirstQueueLacksAlthoughItEndedWithinMinJobAge) {
  past.ends = {now - 700, now - 2};
  Fill();
  EXPECT_EQ(Jobs(), 2U);
}

TEST(HistoryOfAnOrdinaryAccount, IsNotCalledWholeWhereSlurmHidesJobs) {
  test::FakeClock clock;
  test::FakeSlurm slurm;
  slurm.SetPrivateData("jobs");
  slurm.Fail("sacctmgr-users.txt");  // It might name this test's account as an operator.
  slurm.answers["sacctmgr-config.txt"] = "PrivateData = jobs\n";
  SnapshotStore store(clock, EnabledSources({.history = {.policy = {.daemon_uid = 6005}}}), {}, {});
  for (const Source& source : store.sources())
    store.Record(source,
                 RunSource(source, RunKind::kWhole, clock, slurm, store.Current()->snapshot));
  const History history = *store.Current()->snapshot.history;
  EXPECT_EQ(history.CoveredSince(), history.now);
  EXPECT_FALSE(Contains(slurm.asked, "sacct.txt"));
}

TEST_F(HistorySource, ShortensAPieceThatPrintsTooMuch) {
  past.name.assign(100000, 'x');
  for (UnixTime i = 0; i < 70; ++i) past.ends.push_back(now - 100 - 10 * i);
  FillWhole();
  EXPECT_EQ(Jobs(), 70U);
  EXPECT_EQ(past.pieces[1], 225U);
}

TEST_F(HistorySource, PiecesGrowAgainAfterTimeouts) {
  past.timeouts = 2;
  FillWhole();
  EXPECT_EQ(Covered(), 86400U);
  EXPECT_LE(past.pieces.size(), 11U);
}

TEST_F(HistorySource, IsNotWholeWhileAccountingIsBehind) {
  past.QueueForAccounting(40);
  Fill();
  EXPECT_EQ(Covered(), 3599U);
  EXPECT_TRUE(snapshot().history->accounting_is_behind);

  past.ends = {now - 4000};
  past.QueueForAccounting(0);
  ReadQueueAfter(std::chrono::seconds(30));
  FillWhole();
  EXPECT_EQ(Jobs(), 1U);
  EXPECT_GT(Covered(), 86000U);
  EXPECT_FALSE(snapshot().history->accounting_is_behind);
}

TEST_F(HistorySource, IsNotWholeWhereAccountingKeepsNoJobs) {
  slurm.SetPrivateData("none\nAccountingStorageEnforce = associations,nojobs,nosteps");
  Refresh(SourceId::kLayout);
  Fill();
  EXPECT_EQ(Covered(), 3599U);
  EXPECT_TRUE(past.pieces.empty());
}

TEST_F(HistorySource, KeepsItsJobsWhileTheClockJumpsTwoDaysAndBack) {
  past.ends = {now - 4000, now - 80000};
  FillWhole();
  for (const int hours : {48, -48}) {
    clock.now.wall += std::chrono::hours(hours);
    ReadQueueAfter(std::chrono::seconds(30));
    Fill();
  }
  EXPECT_EQ(Jobs(), 2U);
  past.ends.push_back(now + 100);  // A time that seemed to have passed.
  ReadQueueAfter(std::chrono::seconds(4000));
  for (int run = 0; run < 5; ++run) Fill();
  EXPECT_EQ(Jobs(), 3U);
}

TEST_F(HistorySource, KeepsWhatItHasReadWhenAPieceIsRefused) {
  past.max_range = 3600;
  Fill();
  EXPECT_FALSE(health(SourceId::kHistory).up());
  EXPECT_EQ(Covered(), 900U + 3600);
  FillWhole();
  EXPECT_EQ(Covered(), 86400U);
  Fill();
  EXPECT_TRUE(health(SourceId::kHistory).up());
  EXPECT_THAT(past.pieces, Each(Le(14400U)));
  EXPECT_EQ(std::ranges::count(past.pieces, 14400), 1);
}

}  // namespace
}  // namespace slurmlens::collect
