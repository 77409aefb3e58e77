#include "slurm/commands/job_states.h"

#include <gmock/gmock.h>

namespace slurmlens::slurm {
namespace {

TEST(JobStates, AreReadForJobsTasksRemaindersAndComponents) {
  const auto table =
      ParseJobStates("18|17+1|COMPLETING\n14|14_[2-9,12]|PENDING\n16|14_1|FAILED\n7|7|RUNNING\n");
  ASSERT_TRUE(table.ok()) << table.status();
  std::vector<std::string> rows;
  for (const Job& job : table->jobs) {
    rows.push_back(fmt::format("{} {} {} {}", ToString(job.id), job.raw_id,
                               std::string_view(job.state), job.tasks));
  }
  EXPECT_THAT(rows, testing::ElementsAre("7 7 RUNNING 1", "14_1 16 FAILED 1", "14 14 PENDING 9",
                                         "17+1 18 COMPLETING 1"));
}

TEST(JobStates, AnyOtherLineFailsTheWholeAsItsJobWouldSeemToBeGone) {
  for (const char* line : {"JOBID|JOBID|STATE", "7|7|", "7 RUNNING", "14|14_[2-|PENDING"})
    EXPECT_TRUE(absl::IsDataLoss(ParseJobStates(std::string("8|8|RUNNING\n") + line).status()));
}

}  // namespace
}  // namespace slurmlens::slurm
