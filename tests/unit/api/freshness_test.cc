// What replies say while Slurm is slow, or some of its commands fail.

#include "api_test.h"

namespace slurmlens::api {
namespace {

using namespace std::chrono_literals;

class Replies : public ApiTest {
 protected:
  void RefreshJobsTaking(Duration duration) {
    const collect::Source& source = store.sources()[static_cast<size_t>(SourceId::kJobs)];
    const collect::Run run = RunSource(source, collect::RunKind::kWhole, clock, slurm, snapshot());
    clock.Pass(duration);
    store.Record(source, run);
  }
};

TEST_F(Replies, AStretchedPeriodIsAWarningForAsLongAsItLasts) {
  RefreshAll();
  RefreshJobsTaking(40s);
  EXPECT_TRUE(WarningCodes(Call(ListUsers)).empty());
  RefreshJobsTaking(40s);
  const auto reply = Call(ListUsers);
  ASSERT_THAT(WarningCodes(reply), testing::ElementsAre("period_stretched"));
  EXPECT_EQ(reply.snapshot().warnings(0).message(),
            "Slurm is slow, so jobs are read every 400 s, not every 30 s");
  RefreshJobsTaking(1s);
  EXPECT_TRUE(WarningCodes(Call(ListUsers)).empty());
}

TEST_F(Replies, FailingReservationsDoNotWidenAUsersPartitions) {
  RefreshAll();
  slurm.Fail("scontrol-reservations.txt");
  Pass(16min);
  RefreshAll();
  v1::ListPartitionsRequest request;
  request.set_user("dev");
  const auto reply = Call(ListPartitions, request);
  EXPECT_EQ(reply.partitions_size(), 5);
  EXPECT_THAT(WarningCodes(reply), testing::ElementsAre("source_down"));
  EXPECT_THAT(WarningCodes(Call(FindCapacity)), testing::Contains("reservations_unknown"));
}

TEST_F(Replies, StatusNamesEachFailingCommand) {
  slurm.Fail("sacctmgr-users.txt");
  RefreshAll();
  const v1::Source source = Call(GetStatus).sources(static_cast<int>(SourceId::kAssociations));
  EXPECT_TRUE(source.up());
  ASSERT_EQ(source.commands_size(), 4);
  EXPECT_TRUE(source.commands(0).has_last_success_time());
  EXPECT_EQ(source.commands(2).name(), "sacctmgr show users");
  EXPECT_EQ(source.commands(2).error(), "no controller");
}

TEST_F(Replies, PagesOfJobsCoverTheQueueOnce) {
  RefreshAll();
  v1::ListJobsRequest request;
  request.set_page_size(7);
  std::multiset<std::string> paged;
  std::multiset<std::string> whole;
  do {
    const auto page = Call(ListJobs, request);
    for (const v1::Job& job : page.jobs()) paged.insert(job.id());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  const auto all = Call(ListJobs);
  for (const v1::Job& job : all.jobs()) whole.insert(job.id());
  EXPECT_GT(whole.size(), 21U);
  EXPECT_EQ(paged, whole);
}

}  // namespace
}  // namespace slurmlens::api
