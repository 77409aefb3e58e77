#include "api_test.h"

namespace slurmlens::api {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

using Privacy = ApiTest;

TEST_F(Privacy, NothingIsServedUntilTheControllersRulesAreRead) {
  slurm.Fail("scontrol-config.txt");
  RefreshAll();
  for (const Caller& one : {kAnonymous, kAna, kAdmin}) {
    caller = one;
    for (const std::string& error :
         {Error(ListNodes), Error(ListPartitions), Error(ListGpuModels), Error(FindCapacity),
          Error(ListJobs), Error(ListUsers), Error(ListReservations)}) {
      EXPECT_THAT(error, AllOf(StartsWith("UNAVAILABLE"), HasSubstr("--privacy open")));
    }
  }
  EXPECT_FALSE(Call(GetStatus).ready());
  policy.open = true;
  EXPECT_EQ(Call(ListNodes).total_size(), 18U);
}

TEST_F(Privacy, UnderPrivateJobsEachClassOfCallerGetsItsOwnAnswer) {
  slurm.SetPrivateData("jobs");
  RefreshAll();
  EXPECT_THAT(Error(ListUsers), StartsWith("UNAUTHENTICATED"));
  caller = kAna;
  const auto own = Call(ListUsers);
  ASSERT_EQ(own.users_size(), 1);
  EXPECT_EQ(own.users(0).name(), "ana");
  EXPECT_THAT(WarningCodes(own), ElementsAre("own_jobs_only"));
  EXPECT_EQ(Error(GetJob, JobWithId("7")), "NOT_FOUND: there is no job 7 that you may see");
  EXPECT_EQ(Error(GetJob, JobWithId("999")), "NOT_FOUND: there is no job 999 that you may see");
  caller = kAdmin;
  EXPECT_EQ(Call(GetJob, JobWithId("7")).job().user(), "ben");
}

TEST_F(Privacy, UntilSlurmdbdAnswersUsersKeepTheirOwnJobsAndNodesStayPublic) {
  slurm.Fail("sacctmgr-config.txt");
  RefreshAll();
  EXPECT_THAT(Error(ListJobs),
              AllOf(StartsWith("UNAVAILABLE"), HasSubstr("--slurmdbd-private-data")));
  EXPECT_EQ(Call(ListNodes).total_size(), 18U);
  EXPECT_TRUE(Call(GetStatus).ready());
  caller = kAna;
  EXPECT_EQ(Call(ListUsers).users_size(), 1);
  EXPECT_THAT(Error(GetJob, JobWithId("7")), StartsWith("UNAVAILABLE"));
  policy.slurmdbd_private_data.emplace();
  EXPECT_EQ(Error(GetJob, JobWithId("7")), "OK");
}

TEST_F(Privacy, AJobAndItsStepsAreWithheldForTheSameReason) {
  slurm.answers["sacctmgr-config.txt"] = "PrivateData = none\nSLURMDBD_VERSION = 26.05.3\n";
  slurm.answers["squeue.txt"] =
      test::SqueueOutput({{.id = "1", .state = "COMPLETED", .nodes = "a100-01"}});
  RefreshAll();
  const std::string cure = "start the daemon with --slurmdbd-private-data";
  EXPECT_THAT(Error(GetJob, JobWithId("2")), AllOf(StartsWith("UNAVAILABLE"), HasSubstr(cure)));
  v1::GetJobRequest request = JobWithId("1");
  request.set_detail(true);
  EXPECT_THAT(Call(GetJob, request).snapshot().DebugString(), HasSubstr(cure));
  caller = kAna;
  EXPECT_THAT(Call(GetJob, request).snapshot().DebugString(), testing::Not(HasSubstr(cure)));
}

TEST_F(Privacy, UnreadableOutputIsQuotedOnlyToThoseWhoSeeEverything) {
  slurm.SetPrivateData("jobs");
  slurm.answers["squeue.txt"] = "ben's secret\n";
  RefreshAll();
  EXPECT_THAT(Call(GetStatus).DebugString(), testing::Not(HasSubstr("secret")));
  caller = kAdmin;
  EXPECT_THAT(Call(GetStatus).DebugString(), HasSubstr("secret"));
}

}  // namespace
}  // namespace slurmlens::api
