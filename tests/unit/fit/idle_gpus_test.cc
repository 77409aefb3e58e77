#include "site.h"

namespace slurmlens::test {
namespace {

// Two nodes with 2 and 4 idle GPUs, whose jobs end in an hour.
Site WithScraps(const std::vector<SqueueRow>& waiting) {
  Site site{
      .nodes = {GpuNode("n2", 6), GpuNode("n3", 4)},
      .jobs = {Running({.id = "1", .nodes = "n2"}, 6), Running({.id = "2", .nodes = "n3"}, 4)}};
  site.jobs.insert(site.jobs.end(), waiting.begin(), waiting.end());
  return site;
}

TEST(IdleGpus, AreOfUseOnlyToAJobThatHasRoomOnThem) {
  EXPECT_FALSE(AWaitingJobFits(WithScraps({})));
  EXPECT_TRUE(AWaitingJobFits(WithScraps({Pending({.id = "3"}, 4)})));
  EXPECT_FALSE(AWaitingJobFits(WithScraps({Pending({.id = "3"}, 5)})));
  EXPECT_FALSE(AWaitingJobFits(WithScraps({Pending({.id = "3", .required_nodes = "n2"}, 4)})));
}

TEST(IdleGpus, AreOfNoUseToAJobThatWouldRunIntoAReservationOrALimit) {
  Site reserved = WithScraps({Pending({.id = "3"}, 1)});
  Site limited = reserved;
  reserved.reservations = {"soon StartTime=10600 EndTime=20000 Nodes=n[2-3] Users=root"};
  EXPECT_FALSE(AWaitingJobFits(reserved));
  limited.normal = "MaxTRESPU=gres/gpu=10";
  EXPECT_FALSE(AWaitingJobFits(limited));
}

TEST(IdleGpus, AreOfUseToAJobThatTheSchedulerNeverComesTo) {
  Site site = WithScraps({Pending({.id = "3", .priority = "900"}, 8), Pending({.id = "4"}, 1)});
  site.config = "SchedulerType = sched/builtin";
  EXPECT_TRUE(AWaitingJobFits(site));
}

}  // namespace
}  // namespace slurmlens::test
