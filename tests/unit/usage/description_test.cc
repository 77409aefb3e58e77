#include "usage/descriptions/description.h"

#include <gtest/gtest.h>

#include "model/jobs/job_id.h"
#include "support/builders.h"
#include "usage/counting/job_index.h"

namespace slurmlens::usage {
namespace {

using test::JobsWith;

Description Ask(const JobIndex& index, std::string_view text) {
  const JobId id = test::Must(ParseJobId(text));
  if (index.Find(id).empty()) throw std::runtime_error("not found: " + ToString(id));
  return Describe(id, index.Find(id));
}

JobIndex Sweep() {
  return JobIndex(
      JobsWith({{.id = "7"},
                {.id = "14_0",
                 .raw_id = "15",
                 .state = "COMPLETED",
                 .nodes = "a",
                 .tres = "gres/gpu=2",
                 .start = "10"},
                {.id = "14_1", .raw_id = "16", .nodes = "b", .tres = "gres/gpu=2", .start = "20"},
                {.id = "14_[3-9:2%2]", .state = "PENDING", .tres = "gres/gpu=2"},
                {.id = "17+0",
                 .name = "trainer",
                 .partition = "gpu",
                 .nodes = "c",
                 .tres = "cpu=4,mem=2G,gres/gpu=1"},
                {.id = "17+1",
                 .raw_id = "18",
                 .name = "reader",
                 .partition = "cpu",
                 .nodes = "d",
                 .tres = "cpu=2,mem=1G,gres/gpu=2"}}));
}

TEST(Descriptions, AnArraysEndAllowsForItsWaitingTasks) {
  const auto end_with = [](const std::string& tasks,
                           const std::string& reason = "JobArrayTaskLimit") {
    const JobIndex index(JobsWith(
        {{.id = "14_0", .raw_id = "15", .start = "1000", .end = "1600", .time_limit = "10"},
         {.id = "14_1", .raw_id = "16", .start = "1100", .end = "1700", .time_limit = "10"},
         {.id = "14_[" + tasks + "]", .state = "PENDING", .reason = reason, .time_limit = "10"}}));
    return Ask(index, "14").expected_end_time;
  };
  EXPECT_EQ(end_with("2%2"), 2200U);
  EXPECT_EQ(end_with("2-7%2"), 3500U);
  EXPECT_EQ(end_with("2-7", "JobHeldUser"), std::nullopt);
}

TEST(Descriptions, EachFormOfIdNamesOneRecord) {
  const JobIndex index = Sweep();
  constexpr std::pair<std::string_view, std::string_view> kCases[] = {
      {"7", "7"},       {"14_1", "14_1"}, {"16", "14_1"},
      {"17+0", "17+0"}, {"17 1", "17+1"}, {"18", "17+1"}};
  for (const auto& [asked, id] : kCases) {
    const Description description = Ask(index, asked);
    EXPECT_EQ(ToString(description.job.id), id);
    EXPECT_TRUE(description.members.empty()) << asked;
  }
}

TEST(Descriptions, IdsThatNameNothingAreNotFound) {
  const JobIndex index = Sweep();
  for (const std::string_view text :
       {"6", "19", "7_0", "7+0", "14_2", "14_4", "14_11", "14+0", "15_0", "17+2", "17_0"}) {
    EXPECT_TRUE(index.Find(test::Must(ParseJobId(text))).empty()) << text;
  }
}

TEST(Descriptions, ATaskThatHasNotStartedIsOnePendingJob) {
  const JobIndex index = Sweep();
  const Description task = Ask(index, "14_5");
  EXPECT_EQ(ToString(task.job.id), "14_5");
  EXPECT_EQ(task.job.phase, Phase::kPending);
  EXPECT_EQ(task.job.tasks, 1U);
  EXPECT_EQ(task.job.task_list, "");
}

TEST(Descriptions, AnArraysOwnIdDescribesTheWholeWithOneTasksResources) {
  const JobIndex index = Sweep();
  const Description array = Ask(index, "14");
  EXPECT_EQ(array.members.size(), 3U);
  EXPECT_EQ(array.job.phase, Phase::kRunning);
  EXPECT_EQ(array.job.tasks, 6U);
  EXPECT_EQ(array.job.task_list, "3-9:2%2");
  EXPECT_EQ(array.member_counts[static_cast<size_t>(Phase::kPending)], 4U);
  EXPECT_EQ(array.job.gpus, 2U);
  EXPECT_EQ(array.job.start_time, 10U);
  EXPECT_EQ(Join(array.job.nodes, " "), "b");
}

TEST(Descriptions, AnArraysIdMeansTheWholeEvenOnceItsLastTaskHasThatRawId) {
  const JobIndex index(JobsWith({{.id = "14_0", .raw_id = "15"}, {.id = "14_1", .raw_id = "14"}}));
  EXPECT_EQ(Ask(index, "14").members.size(), 2U);
  EXPECT_EQ(Ask(index, "14_1").job.raw_id, 14U);
}

TEST(Descriptions, AHeterogeneousJobHasAllItsComponentsResources) {
  const JobIndex index = Sweep();
  const Description whole = Ask(index, "17");
  EXPECT_EQ(ToString(whole.job.id), "17");
  EXPECT_EQ(whole.members.size(), 2U);
  EXPECT_EQ(whole.job.name, "trainer");
  EXPECT_EQ(whole.job.gpus, 3U);
  EXPECT_EQ(whole.job.resources->cpus, 6U);
  EXPECT_EQ(whole.job.resources->memory_bytes, 3072 * kMiB);
  EXPECT_EQ(Join(whole.job.nodes, " "), "c d");
  EXPECT_EQ(Join(whole.job.partitions, " "), "gpu cpu");
}

TEST(Descriptions, TheWholeTakesTheFirstPhaseThatAnyMemberHas) {
  const std::vector<std::string> states = {"RUNNING", "SUSPENDED", "PENDING",  "HIBERNATING",
                                           "FAILED",  "CANCELLED", "COMPLETED"};
  for (const std::string mark : {"_", "+"}) {
    for (size_t i = 0; i + 1 < states.size(); ++i) {
      const JobIndex index(JobsWith({{.id = "5" + mark + "0", .state = states[i + 1]},
                                     {.id = "5" + mark + "1", .raw_id = "6", .state = states[i]}}));
      EXPECT_EQ(NameOf(Ask(index, "5").job.phase), NameOf(PhaseOf(states[i])));
    }
  }
}

TEST(Descriptions, AFinishedArrayEndsWithItsLastTaskAndHasTheExitCodeOfAFailure) {
  const JobIndex index(
      JobsWith({{.id = "5_0", .raw_id = "6", .state = "COMPLETED", .end = "90"},
                {.id = "5_1", .state = "FAILED", .end = "40", .exit_code = "3:0"}}));
  const Description array = Ask(index, "5");
  EXPECT_EQ(array.job.end_time, 90U);
  EXPECT_EQ(array.job.exit_code, 3);
}

TEST(Descriptions, AnArrayHasNoExitCodeWhileATaskRuns) {
  const JobIndex index(
      JobsWith({{.id = "5_0", .raw_id = "6", .state = "FAILED", .end = "40", .exit_code = "3:0"},
                {.id = "5_1"}}));
  const Description array = Ask(index, "5");
  EXPECT_FALSE(array.job.end_time || array.job.exit_code);
}

}  // namespace
}  // namespace slurmlens::usage
