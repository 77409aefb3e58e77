#include "usage/descriptions/latest_job.h"

#include <gtest/gtest.h>

#include "slurm/commands/sacct.h"
#include "support/builders.h"

namespace slurmlens::usage {
namespace {

// Each row is "id|raw id|user|state|submit|end". The result is the ids and states that `id` names.
std::string Latest(const JobId& id, const std::vector<std::string_view>& rows,
                   const std::vector<test::SqueueRow>& queue = {}) {
  std::string output = "JobID|JobIDRaw|User|State|Submit|End|JobName|NodeList|Start|ExitCode\n";
  for (const std::string_view row : rows) output += fmt::format("{}|j|n1|1|0:0\n", row);
  const JobIndex accounting(std::make_shared<JobTable>(test::Must(slurm::ParseSacct(output)).jobs));
  const auto known = test::JobsWith(queue);
  std::vector<std::string> words;
  for (const Job& job : FindLatest(accounting, id, known->jobs))
    words.push_back(fmt::format("{} {}", ToString(job.id), job.state));
  return Join(words, ", ");
}

constexpr JobId kTask0{5, JobId::Kind::kArrayTask, 0};

TEST(FindLatest, AnotherOwnersRowsAreAnOlderJobWhateverTheirTimes) {
  EXPECT_EQ(Latest({5}, {"5_0|7|ben|RUNNING|1000|Unknown", "5_1|8|ben|FAILED|900|2000",
                         "5_9|5|ana|COMPLETED|1500|1600"}),
            "5_9 COMPLETED");
}

TEST(FindLatest, RowsThatEndedBeforeTheFirstSubmissionAreAnOlderJob) {
  const std::vector<std::string_view> rows = {
      "5_0|7|ana|FAILED|100|200", "5_1|8|ana|RUNNING|100|Unknown", "5_8|6|ana|COMPLETED|300|400",
      "5_9|5|ana|COMPLETED|300|500"};
  EXPECT_EQ(Latest({5}, rows), "5_8 COMPLETED, 5_9 COMPLETED");
  EXPECT_EQ(Latest(kTask0, rows), "");
}

TEST(FindLatest, OfTwoTasksWithOneIdTheLaterIsMeant) {
  EXPECT_EQ(Latest(kTask0, {"5_0|6|ana|FAILED|100|200", "5_0|9|ana|COMPLETED|300|400",
                            "5_1|5|ana|COMPLETED|300|400"}),
            "5_0 COMPLETED");
}

TEST(FindLatest, AJobOfAnotherKindIsAnotherJob) {
  EXPECT_EQ(Latest({5}, {"5_0|6|ana|FAILED|100|200", "5|5|ana|COMPLETED|300|400"}), "5 COMPLETED");
  EXPECT_EQ(Latest({5}, {"5+1|6|ana|FAILED|100|200", "5_0|5|ana|COMPLETED|300|400"}),
            "5_0 COMPLETED");
  EXPECT_EQ(Latest({5}, {"5_0|6|ana|FAILED|100|200", "3_1|5|ana|COMPLETED|300|400"}),
            "3_1 COMPLETED");
  EXPECT_EQ(Latest({5}, {"3_1|5|ana|FAILED|100|200", "5_0|5|ana|COMPLETED|300|400"}),
            "5_0 COMPLETED");
}

TEST(FindLatest, ARequeueKeepsTheTasksThatEndedBeforeIt) {
  // Older releases rewrite the state of a finished task that is requeued, and newer ones do not.
  for (const std::string_view first_run :
       {"5_1|5|ana|REQUEUED|100|300", "5_1|5|ana|NODE_FAIL|100|300", "5_1|5|ana|FAILED|100|250"}) {
    EXPECT_EQ(Latest({5}, {"5_0|6|ana|FAILED|100|200", first_run, "5_1|5|ana|COMPLETED|300|400"}),
              "5_0 FAILED, 5_1 COMPLETED")
        << first_run;
  }
  EXPECT_EQ(Latest({5}, {"5_1|5|ana|FAILED|100|200", "5_0|6|ana|COMPLETED|300|400"}),
            "5_0 COMPLETED, 5_1 FAILED");
}

TEST(FindLatest, ARequeueKeepsTheTasksHoweverLateItsNextRunIs) {
  EXPECT_EQ(Latest({5}, {"5_0|6|ana|FAILED|100|200", "5_1|5|ana|REQUEUED|100|300",
                         "5_1|5|ana|COMPLETED|900000|900100"}),
            "5_0 FAILED, 5_1 COMPLETED");
}

TEST(FindLatest, AnInterruptedRowIsOfAnOlderJobIfAnotherTaskWasSubmittedWithTheNext) {
  EXPECT_EQ(Latest({5}, {"5_0|6|ana|FAILED|100|200", "5_1|5|ana|NODE_FAIL|100|300",
                         "5_2|9|ana|COMPLETED|4000|4100", "5_1|5|ana|COMPLETED|4000|4100"}),
            "5_1 COMPLETED, 5_2 COMPLETED");
}

TEST(FindLatest, TheControllerSaysWhetherItsJobWasRequeued) {
  const std::vector<std::string_view> rows = {"5_0|6|ana|FAILED|100|200",
                                              "5_1|5|ana|COMPLETED|1000|1100"};
  EXPECT_EQ(Latest({5}, rows, {{.id = "5_1", .restarts = "0"}}), "5_1 COMPLETED");
  EXPECT_EQ(Latest({5}, rows, {{.id = "5_1", .name = "j", .restarts = "1"}}),
            "5_0 FAILED, 5_1 COMPLETED");
  EXPECT_EQ(Latest({5}, rows, {{.id = "5_1", .name = "new", .restarts = "1"}}), "5_1 COMPLETED");
}

TEST(FindLatest, AccountingThatLagsDoesNotPutAnOlderJobInTheNewOnesPlace) {
  EXPECT_EQ(Latest({5}, {"5|5|ana|FAILED|100|200"}, {{.id = "5"}}), "");
}

TEST(JobIndex, APlainJobDoesNotHideTaskZeroOfItsNumber) {
  const JobIndex index(test::JobsWith({{.id = "5"}, {.id = "5_0", .raw_id = "6"}}));
  ASSERT_EQ(index.Find(kTask0).size(), 1U);
  EXPECT_EQ(index.Find(kTask0)[0].raw_id, 6U);
}

}  // namespace
}  // namespace slurmlens::usage
