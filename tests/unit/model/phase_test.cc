#include "model/jobs/phase.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "model/jobs/job.h"

namespace slurmlens {
namespace {

TEST(Phases, EachOfSlurmsStatesHasOne) {
  constexpr std::pair<std::string_view, std::string_view> kCases[] = {
      {"PENDING",
       "PENDING REQUEUED REQUEUE_HOLD REQUEUE_FED SPECIAL_EXIT RESV_DEL_HOLD EXPEDITING"},
      {"RUNNING", "RUNNING CONFIGURING RESIZING SIGNALING STOPPED COMPLETING STAGE_OUT"},
      {"SUSPENDED", "SUSPENDED"},
      {"SUCCEEDED", "COMPLETED"},
      {"CANCELLED", "CANCELLED"},
      {"FAILED", "FAILED TIMEOUT NODE_FAIL BOOT_FAIL DEADLINE OUT_OF_MEMORY PREEMPTED"},
      {"UNKNOWN", "REVOKED HIBERNATING"}};
  for (const auto& [phase, states] : kCases) {
    for (const std::string_view state : Split(states, " ")) {
      EXPECT_EQ(NameOf(PhaseOf(state)), phase) << state;
    }
  }
}

TEST(Phases, OnlySucceededFailedAndCancelledAreFinal) {
  for (const Phase phase : {Phase::kSucceeded, Phase::kFailed, Phase::kCancelled}) {
    EXPECT_TRUE(IsFinal(phase)) << NameOf(phase);
  }
  for (const Phase phase : {Phase::kPending, Phase::kRunning, Phase::kSuspended, Phase::kUnknown}) {
    EXPECT_FALSE(IsFinal(phase)) << NameOf(phase);
  }
}

TEST(Phases, AJobHoldsResourcesFromItsStartUntilItIsCompleting) {
  const auto holds = [](std::string_view state) {
    CompactArena arena;
    return HoldsResources({.phase = PhaseOf(state), .state = arena.Copy(state)});
  };
  for (const std::string_view state : {"CONFIGURING", "RUNNING", "STOPPED", "SUSPENDED"}) {
    EXPECT_TRUE(holds(state)) << state;
  }
  for (const std::string_view state : {"PENDING", "COMPLETING", "STAGE_OUT", "FAILED", "REVOKED"}) {
    EXPECT_FALSE(holds(state)) << state;
  }
}

void ExpectClass(std::string_view name, std::initializer_list<std::string_view> reasons) {
  for (const std::string_view reason : reasons) {
    EXPECT_EQ(NameOf(ClassOfReason(reason)), name) << reason;
  }
}

TEST(ReasonClasses, AJobThatWaitsOnlyForNodesIsEligible) {
  ExpectClass("eligible",
              {"", "None", "Resources", "Priority", "ReqNodeNotAvail, UnavailableNodes:a[1-2]",
               "ReqNodeNotAvail, Reserved for maintenance",
               "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority",
               "Nodes_required_for_job_are_DOWN,_DRAINED_or_reserved_for_jobs_in_higher_priority"});
}

TEST(ReasonClasses, AJobThatNeedsReleasingIsHeld) {
  ExpectClass("held",
              {"JobHeldUser", "JobHeldAdmin", "JobHoldMaxRequeue", "job requeued in held state",
               "job_requeued_in_held_state", "job requeued in special exit state",
               "launch failed requeued held", "user env retrieval failed requeued held"});
}

TEST(ReasonClasses, DependenciesAndBeginTimesHaveTheirOwn) {
  ExpectClass("dependency", {"Dependency", "DependencyNeverSatisfied"});
  ExpectClass("begin_time", {"BeginTime"});
}

TEST(ReasonClasses, QosAssociationPartitionAndArrayLimitsAreLimits) {
  ExpectClass("limit", {"QOSMaxJobsPerUserLimit", "QOSGrpGRES", "QOSMinGRES", "AssocGrpGRES",
                        "AssociationJobLimit", "MaxGRESPerAccount", "MaxCpuRunMinsPerUser",
                        "PartitionTimeLimit", "PartitionNodeLimit", "JobArrayTaskLimit"});
}

TEST(ReasonClasses, TheRestAndTheUnheardOfAreOther) {
  ExpectClass("other", {"Licenses", "Reservation", "PartitionDown", "BadConstraints", "InvalidQOS",
                        "QOSNotAllowed", "BurstBufferResources", "MaxPoweredUpNodes",
                        "waiting for the moon"});
}

}  // namespace
}  // namespace slurmlens
