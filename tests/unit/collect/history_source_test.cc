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
    sink("JobID|JobIDRaw|State|ExitCode|End|JobName|Start|NodeList|UID\n");
    for (size_t i = 0; i < ends.size(); ++i) {
      if (ends[i] >= range.from && ends[i] <= range.to)
        sink(fmt::format("{0}|{0}|COMPLETED|0:0|{1}|{2}|{1}|n1|6001\n", 1000 + i, ends[i], name));
    }
    return absl::OkStatus();
  }

  std::vector<UnixTime> ends;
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
  uint32_t Covered() const { return now - snapshot().history->CoveredSince(); }

  const UnixTime now = ToUnixTime(clock.now.wall);
  SlurmWithPast past;
};

TEST_F(HistorySource, AsksForTheTimeBeforeTheStartInPiecesAndThenForNothing) {
  EXPECT_EQ(Covered(), 3599U);  // The fixture has MinJobAge=3600.
  past.ends = {now - 4000, now - 86000, now - 90000};
  FillWhole();
  EXPECT_EQ(snapshot().history->table->latest_first().size(), 2U);
  EXPECT_THAT(past.pieces, testing::ElementsAre(900, 3600, 14400, 28800, 28800, 6301));
  clock.Pass(std::chrono::seconds(30));
  Refresh(SourceId::kJobs);
  Fill();
  EXPECT_EQ(past.pieces.size(), 6U);
  EXPECT_TRUE(health(SourceId::kHistory).up());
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
  for (UnixTime i = 0; i < 70; ++i) past.ends.push_back(now - 3700 - 10 * i);
  FillWhole();
  EXPECT_EQ(snapshot().history->table->latest_first().size(), 70U);
  EXPECT_EQ(past.pieces[1], 225U);
}

TEST_F(HistorySource, KeepsWhatItHasReadWhenAPieceIsRefused) {
  past.max_range = 3600;
  Fill();
  EXPECT_FALSE(health(SourceId::kHistory).up());
  EXPECT_EQ(Covered(), 3599U + 900 + 3600);
  FillWhole();
  EXPECT_EQ(Covered(), 86400U);
  Fill();
  EXPECT_TRUE(health(SourceId::kHistory).up());
  EXPECT_THAT(past.pieces, Each(Le(14400U)));
  EXPECT_EQ(std::ranges::count(past.pieces, 14400), 1);
}

}  // namespace
}  // namespace slurmlens::collect
