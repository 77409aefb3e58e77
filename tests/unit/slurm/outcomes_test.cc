#include <gtest/gtest.h>

#include "slurm/commands/sacct.h"
#include "support/builders.h"

namespace slurmlens::slurm {
namespace {

using test::Must;
using test::SqueueRow;

TEST(Outcomes, SlurmsOwnCodesAreNoSignals) {
  struct Case {
    std::string state, exit_code;
    std::optional<uint8_t> signal;
    Cause cause = Cause::kNone;
    std::string reason = "None";
    std::string nodes = "n1";
  };
  const Case cases[] = {{"OUT_OF_MEMORY", "0:125", {}, Cause::kOutOfMemory},
                        {"OUT_OF_MEMORY", "253", {}, Cause::kOutOfMemory},
                        {"FAILED", "0:125", {}, Cause::kOutOfMemory},
                        {"FAILED", "0:53", {}, Cause::kLogNotOpened},
                        {"FAILED", "4021", {}, Cause::kLogNotOpened},
                        {"FAILED", "4014", {}, Cause::kLaunchFailure},
                        {"NODE_FAIL", "0:1", {}, Cause::kNodeFailure},
                        {"BOOT_FAIL", "0:1"},
                        {"DEADLINE", "0:1"},
                        {.state = "FAILED", .exit_code = "0:1", .reason = "SystemFailure"},
                        {.state = "FAILED", .exit_code = "0:1", .nodes = ""},
                        {"FAILED", "0:1", 1},
                        {"FAILED", "139", 11},
                        {"FAILED", "0:40", 40},
                        {"FAILED", "53:0", 0},
                        {"CANCELLED", "0:15", 15}};
  for (const Case& one : cases) {
    const Job job = test::JobsWith({{.state = one.state,
                                     .reason = one.reason,
                                     .nodes = one.nodes,
                                     .exit_code = one.exit_code}})
                        ->jobs[0];
    EXPECT_EQ(std::pair(job.signal, job.cause), std::pair(one.signal, one.cause))
        << one.state << " " << one.exit_code;
  }
}

TEST(Outcomes, AHeldJobLosesItsPlan) {
  for (SqueueRow row :
       {SqueueRow{.state = "PENDING", .reason = "JobHeldUser"},
        SqueueRow{.state = "PENDING", .reason = "Resources", .priority = "0"},
        SqueueRow{.state = "PENDING", .reason = "Reservation a,b was deleted"},
        SqueueRow{.state = "REQUEUE_HOLD", .reason = "BeginTime"},
        SqueueRow{
            .id = "1_[1-3]", .state = "PENDING", .reason = "Resources,JobHeldAdmin,JobHeldUser"}}) {
    row.start = "2000";
    row.scheduled_nodes = "n1";
    const auto jobs = test::JobsWith({row});
    const Job& job = jobs->jobs[0];
    EXPECT_EQ(job.reason_class, ReasonClass::kHeld) << row.reason;
    EXPECT_TRUE(!job.start_time && job.extras->scheduled_nodes.empty()) << row.reason;
  }
}

TEST(Outcomes, AHeldComponentHoldsItsWholeJob) {
  const auto jobs =
      test::JobsWith({{.id = "1+0", .state = "PENDING", .reason = "Resources", .start = "2000"},
                      {.id = "1+1", .raw_id = "2", .state = "PENDING", .reason = "JobHeldUser"},
                      {.id = "3+0", .state = "PENDING", .reason = "Resources", .start = "2000"}});
  EXPECT_EQ(jobs->jobs[0].reason_class, ReasonClass::kHeld);
  EXPECT_FALSE(jobs->jobs[0].start_time);
  EXPECT_EQ(jobs->jobs[2].start_time, 2000U);
}

TEST(Outcomes, AnArraysRowIsEligibleOnlyIfAllItsReasonsAre) {
  const std::pair<std::string, ReasonClass> cases[] = {
      {"Resources,Priority", ReasonClass::kEligible},
      {"ReqNodeNotAvail, UnavailableNodes:a[1,3],b", ReasonClass::kEligible},
      {"Nodes required for job are DOWN, DRAINED or reserved", ReasonClass::kEligible},
      {"None,JobHeldUser", ReasonClass::kHeld},
      {"JobArrayTaskLimit,JobHeldUser", ReasonClass::kHeld},
      {"Priority,BadConstraints", ReasonClass::kOther},
      {"Priority,BeginTime", ReasonClass::kBeginTime}};
  for (const auto& [reason, reason_class] : cases) {
    EXPECT_EQ(test::JobsWith({{.id = "1_[1-3]", .state = "PENDING", .reason = reason}})
                  ->jobs[0]
                  .reason_class,
              reason_class)
        << reason;
  }
}

TEST(Outcomes, OnlyTheRealNobodyKeepsThatName) {
  const auto jobs = test::JobsWith({{.id = "1", .user = "nobody", .uid = "7001"},
                                    {.id = "2", .user = "nobody", .uid = "65534"}});
  EXPECT_EQ(jobs->jobs[0].user, "7001");
  EXPECT_EQ(jobs->jobs[1].user, "nobody");
}

constexpr std::string_view kAccountingHeader =
    "JobID|JobIDRaw|JobName|State|NodeList|Submit|Start|End|ExitCode|UID\n";

TEST(Outcomes, TheRowsOfResizesAreOneJobFromItsFirstStart) {
  const AccountedJobs read =
      Must(ParseSacct(std::string(kAccountingHeader) +
                      "7|7|j|CANCELLED by 0|n1|300|300|400|0:0|1\n"
                      "7|7|j|RESIZING|n[1-3]|100|150|200|0:0|1\n"
                      "7.batch|7.batch|batch|CANCELLED|n2|150|150|400|0:15|\n"
                      "7|7|j|RESIZING|n[1-2]|200|200|300|0:0|1\n"));
  ASSERT_EQ(read.jobs.jobs.size(), 1U);
  const Job& job = read.jobs.jobs[0];
  EXPECT_EQ(job.state, "CANCELLED");
  EXPECT_EQ(std::tuple(job.submit_time, job.start_time, job.end_time),
            std::tuple(100U, 150U, 400U));
  EXPECT_EQ(job.signal, 15);
  EXPECT_FALSE(job.restart_count);
  EXPECT_EQ(read.steps.size(), 1U);
}

TEST(Outcomes, AnEarlierRunLeavesNoSignalAndNoSteps) {
  const AccountedJobs read =
      Must(ParseSacct(std::string(kAccountingHeader) +
                      "7|7|j|REQUEUED|n1|100|150|200|0:0|1\n"
                      "7.batch|7.batch|batch|CANCELLED|n1|150|150|200|0:15|\n"
                      "7|7|j|CANCELLED by 0|None assigned|200|None|400|0:0|1\n"));
  ASSERT_EQ(read.jobs.jobs.size(), 1U);
  const Job& job = read.jobs.jobs[0];
  EXPECT_EQ(std::tuple(job.signal, job.restart_count, job.extras->first_submit_time),
            std::tuple(0, 1U, 100U));
  EXPECT_TRUE(read.steps.empty());
}

TEST(Outcomes, AnEarlierRowIsOfTheSameJobOnlyIfItCanLeadToTheNext) {
  const std::pair<std::string_view, std::optional<uint32_t>> cases[] = {
      {"j|REQUEUED|n1|100|150|200", 1},           {"other|REQUEUED|n1|100|150|200", {}},
      {"renamed|REQUEUED|n1|100|150|890000", 1},  {"j|NODE_FAIL|n1|100|150|200", {}},
      {"j|NODE_FAIL|n1|100|150|890000", 1},       {"other|NODE_FAIL|n1|100|150|890000", {}},
      {"renamed|PREEMPTED|n1|100|150|899990", 1}, {"j|RUNNING|n1|100|150|Unknown", {}}};
  for (const auto& [earlier, restarts] : cases) {
    const AccountedJobs read = Must(ParseSacct(
        fmt::format("{0}7_0|7|{1}|0:0|1\n7_0|7|j|COMPLETED|n1|900000|900000|900100|0:0|1\n",
                    kAccountingHeader, earlier)));
    EXPECT_EQ(read.jobs.jobs.at(0).restart_count, restarts) << earlier;
  }
}

}  // namespace
}  // namespace slurmlens::slurm
