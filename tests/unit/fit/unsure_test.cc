// What an answer says of that which it did not check, of a script, and of costs.

#include "site.h"

namespace slurmlens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kOneGpu = "user: 'ana' gpus: 1 ";
const std::string kNineGpus = "user: 'ana' gpus: 9 ";

v1::FindCapacityResponse FitScript(const Site& site, const std::string& options) {
  return Fit(site, "user: 'ana' script: '#!/bin/sh\\n#SBATCH " + options + "'");
}

std::vector<std::string> KindsOf(const google::protobuf::RepeatedPtrField<v1::Cost>& costs) {
  std::vector<std::string> kinds;
  for (const v1::Cost& cost : costs) kinds.push_back(cost.kind());
  return kinds;
}

TEST(Unsure, WhateverTheTableLacksIsUncheckedAndMayLoosen) {
  const std::pair<Site, std::string> cases[] = {
      {{.config = "NewSetting = secret"}, "NewSetting"},
      {{.config = "SchedulerParameters = defer,bf_new=3"}, "SchedulerParameters=bf_new"},
      {{.config = "SelectType = select/new"}, "SelectType=select/new"},
      {{.main = "NewField=YES"}, "NewField of partition main"},
      {{.reservations = {"r StartTime=90000 EndTime=99000 Nodes=n3 Flags=NEW"}},
       "Flags=NEW of reservation r"},
      {{.normal = "Flags=DenyOnLimit,New"}, "Flags=New of QOS normal"}};
  for (const auto& [site, named] : cases) {
    const std::string phrase = "an unknown setting (" + named + ")";
    const v1::FindCapacityResponse yes = Fit(site, kOneGpu);
    EXPECT_THAT(yes.unchecked(), ElementsAre(phrase));
    EXPECT_THAT(yes.explanation(),
                StartsWith("It should fit now, though the daemon did not check " + phrase + "."));
    EXPECT_FALSE(Fit(site, kNineGpus).never()) << named;
  }
}

TEST(Unsure, ADefaultOrHarmlessValueIsNotNamed) {
  const Site site{.config =
                      "NewSetting = (null)\nJobSubmitPlugins = (null)\nKillWait = 9 sec\n"
                      "Cgroup Support Configuration:\nConstrainCores = yes\nNext:",
                  .main = "AllocNodes=ALL LLN=YES"};
  EXPECT_THAT(Fit(site, kOneGpu).explanation(), StartsWith("It fits now: "));
  EXPECT_THAT(Fit(site, kNineGpus).explanation(), StartsWith("It will never fit. "));
}

TEST(Unsure, OnlyWhatCouldChangeThisAnswerIsNamed) {
  const Site site{.config = "SchedulerParameters = bf_licenses", .main = "AllocNodes=login1"};
  EXPECT_THAT(Fit(site, kOneGpu + "options: '--contiguous'").unchecked(),
              ElementsAre(HasSubstr("AllocNodes")));
  EXPECT_EQ(
      Fit(site, kOneGpu + "nodes: 2 licenses: 'solver' options: '--contiguous'").unchecked_size(),
      3);
  const v1::FindCapacityResponse no = Fit(site, kNineGpus);
  EXPECT_TRUE(no.never());
  EXPECT_THAT(no.unchecked(), IsEmpty());
  EXPECT_THAT(no.nearest().partition().unchecked(), ElementsAre(HasSubstr("AllocNodes")));
}

TEST(Unsure, ASubmitPluginMayChangeANewJobButNotOneThatWaits) {
  Site site{.jobs = {Pending({.id = "2"}, 9)}, .config = "JobSubmitPlugins = lua"};
  EXPECT_TRUE(Fit(site, kOneGpu).may_be_refused());
  EXPECT_FALSE(Fit(site, kNineGpus).never());
  const v1::Job job = JobAt(site, "2");
  EXPECT_TRUE(job.blocker().permanent());
  EXPECT_THAT(job.advice_unchecked(), ElementsAre(HasSubstr("submit plugin")));
  EXPECT_THAT(job.advice_description(), StartsWith("This should start it now, though"));
}

TEST(AsWritten, IsInTheDefaultPartition) {
  const Site site{.nodes = {GpuNode("n1", 6), GpuNode("n2", 0, "other")}, .partitions = {"other"}};
  EXPECT_FALSE(Fit(site, kOneGpu).has_as_written());
  EXPECT_EQ(FitScript(site, "--gres=gpu:2").as_written_description().text(),
            "It starts as written.");
  const v1::FindCapacityResponse moved = FitScript(site, "--gres=gpu:4");
  EXPECT_TRUE(moved.fits());
  EXPECT_FALSE(moved.as_written());
  EXPECT_THAT(moved.changed_flags(), ElementsAre("--partition=other"));
  EXPECT_EQ(moved.as_written_description().text(),
            "As written, it does not start now. In partition main, the most that one node offers "
            "is 2 GPUs. It needs --partition=other.");
  EXPECT_THAT(FitScript(site, "-p main --gpus-per-node=4").changed_flags(),
              ElementsAre("--partition=other"));
}

TEST(AsWritten, NoOfferHasAnotherWayOfMemoryThanTheScript) {
  const Site site{.nodes = {GpuNode("n1", 0)},
                  .config = "SelectTypeParameters = CR_CORE_MEMORY\nSLURM_VERSION = 22.05.8",
                  .details = {"n1 CPUTot=64 Sockets=2 CoresPerSocket=16"}};
  EXPECT_THAT(FitScript(site, "-n 2 --gpus-per-task=1 -c 3 --mem-per-cpu=10").changed_flags(),
              ElementsAre("--cpus-per-task=4"));
  EXPECT_THAT(FitScript(site, "-c 4 --mem-per-cpu=1G").changed_flags(),
              ElementsAre("--mem-per-cpu=256M"));
}

TEST(Costs, OfTheNearestAndOfAdviceAreInFieldsAndWords) {
  const Site site{.nodes = {GpuNode("n1", 6)},
                  .jobs = {Running({.user = "ben", .nodes = "n1"}, 6), Pending({.id = "2"}, 8)}};
  const v1::Job job = JobAt(site, "2");
  EXPECT_EQ(job.advice_description(), "This would start it now. It has 2 GPUs in place of 8.");
  EXPECT_EQ(job.advice_costs().at(0).asked(), 8U);
  EXPECT_EQ(job.advice_costs().at(0).offered(), 2U);
  const Site limited{.main = "MaxTime=1:00:00"};
  EXPECT_THAT(
      KindsOf(Fit(limited, kNineGpus + "time_limit_seconds: 7200").nearest().partition().costs()),
      ElementsAre("fewer_gpus", "less_time"));
}

TEST(Costs, AJobThatWouldOutrunItsBudgetIsWarned) {
  const Site site{.vision = "GrpTRESMins=gres/gpu=1000",
                  .past_use = "GrpTRESMins=gres/gpu=1000(900)"};
  EXPECT_THAT(Fit(site, kOneGpu + "time_limit_seconds: 6000").partitions().at(0).costs(),
              IsEmpty());
  EXPECT_THAT(Fit(site, kOneGpu + "time_limit_seconds: 6060").explanation(),
              HasSubstr("Slurm would then kill it: 100 are left of the 1000 GPU-minutes that "
                        "account vision allows."));
}

TEST(WaitingJobs, ABudgetThatIsLoweredLaterIsNoNever) {
  const Site site{.nodes = {GpuNode("n1", 8)},
                  .jobs = {Running({.user = "ben", .nodes = "n1"}, 8), Pending({.id = "2"}, 8)},
                  .normal = "Flags=DenyOnLimit",
                  .ana = "GrpTRESMins=gres/gpu=100"};
  EXPECT_FALSE(JobAt(site, "2").blocker().permanent());
}

TEST(WaitingJobs, AnArrayIsNotMovedWhereItsTasksAreTooMany) {
  Site site{.nodes = {GpuNode("n1", 8), GpuNode("n2", 0, "quick")},
            .jobs = {Running({.user = "ben", .nodes = "n1"}, 8), Pending({.id = "2_[1-3]"}, 1)},
            .partitions = {"quick QoS=few"},
            .qos = {"Name=few MaxSubmitPU=2"}};
  EXPECT_FALSE(JobAt(site, "2").has_advice());
  site.qos = {"Name=few MaxSubmitPU=3"};
  EXPECT_EQ(JobAt(site, "2").advice_description(),
            "This would start the first of its 3 tasks now. It changes them all.");
}

TEST(WaitingJobs, BadConstraintsHaveTheirCause) {
  Site site{.jobs = {Pending({.id = "2", .reason = "BadConstraints", .priority = "0"}, 9)}};
  EXPECT_TRUE(JobAt(site, "2").blocker().permanent());
  EXPECT_THAT(JobAt(site, "2").explanation(), HasSubstr("no node has more than 8"));
}

}  // namespace
}  // namespace slurmlens::test
