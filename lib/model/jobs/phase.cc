#include "model/jobs/phase.h"

#include <utility>

namespace slurmlens {
namespace {

constexpr std::pair<std::string_view, Phase> kStates[] = {
    {"PENDING", Phase::kPending},      {"RUNNING", Phase::kRunning},
    {"COMPLETED", Phase::kSucceeded},  {"CANCELLED", Phase::kCancelled},
    {"SUSPENDED", Phase::kSuspended},  {"REQUEUED", Phase::kPending},
    {"REQUEUE_HOLD", Phase::kPending}, {"REQUEUE_FED", Phase::kPending},
    {"SPECIAL_EXIT", Phase::kPending}, {"RESV_DEL_HOLD", Phase::kPending},
    {"EXPEDITING", Phase::kPending},   {"CONFIGURING", Phase::kRunning},
    {"RESIZING", Phase::kRunning},     {"SIGNALING", Phase::kRunning},
    {"STOPPED", Phase::kRunning},      {"COMPLETING", Phase::kRunning},
    {"STAGE_OUT", Phase::kRunning},    {"FAILED", Phase::kFailed},
    {"TIMEOUT", Phase::kFailed},       {"NODE_FAIL", Phase::kFailed},
    {"BOOT_FAIL", Phase::kFailed},     {"DEADLINE", Phase::kFailed},
    {"OUT_OF_MEMORY", Phase::kFailed}, {"PREEMPTED", Phase::kFailed}};

// The first row whose text starts the reason decides. `scontrol` prints spaces as underscores.
constexpr std::pair<std::string_view, ReasonClass> kReasonPrefixes[] = {
    {"Resources", ReasonClass::kEligible},
    {"Priority", ReasonClass::kEligible},
    {"None", ReasonClass::kEligible},
    {"ReqNodeNotAvail", ReasonClass::kEligible},
    {"Nodes required for job are", ReasonClass::kEligible},
    {"Nodes_required_for_job_are", ReasonClass::kEligible},
    {"NodeDown", ReasonClass::kEligible},
    {"JobHeld", ReasonClass::kHeld},
    {"JobHoldMaxRequeue", ReasonClass::kHeld},
    {"job requeued in", ReasonClass::kHeld},  // "... held state" or "... special exit state".
    {"job_requeued_in", ReasonClass::kHeld},
    {"ReservationDeleted", ReasonClass::kHeld},
    {"Dependency", ReasonClass::kDependency},
    {"BeginTime", ReasonClass::kBeginTime},
    {"QOSNotAllowed", ReasonClass::kOther},
    {"QOS", ReasonClass::kLimit},
    {"Assoc", ReasonClass::kLimit},
    {"AccountingPolicy", ReasonClass::kLimit},
    {"MaxPoweredUpNodes", ReasonClass::kOther},
    {"Max", ReasonClass::kLimit},
    {"PartitionNodeLimit", ReasonClass::kLimit},
    {"PartitionTimeLimit", ReasonClass::kLimit},
    {"PartitionConfig", ReasonClass::kLimit},
    {"JobArrayTaskLimit", ReasonClass::kLimit}};

}  // namespace

Phase PhaseOf(std::string_view state) {
  for (const auto& [word, phase] : kStates) {
    if (state == word) return phase;
  }
  return Phase::kUnknown;
}

bool HasReleased(std::string_view state) { return state == "COMPLETING" || state == "STAGE_OUT"; }

bool IsHeldState(std::string_view state) {
  return state == "REQUEUE_HOLD" || state == "SPECIAL_EXIT" || state == "RESV_DEL_HOLD";
}

bool MeansReservationWasDeleted(std::string_view reason) {
  return reason.starts_with("Reservation") &&
         (reason.ends_with("was deleted") || reason.ends_with("was_deleted"));
}

ReasonClass ClassOfReason(std::string_view reason) {
  if (reason.empty()) return ReasonClass::kEligible;
  if (MeansReservationWasDeleted(reason)) return ReasonClass::kHeld;
  for (const auto& [prefix, reason_class] : kReasonPrefixes) {
    if (reason.starts_with(prefix)) return reason_class;
  }
  // "launch failed requeued held", "user env retrieval failed requeued held".
  return reason.ends_with("held") ? ReasonClass::kHeld : ReasonClass::kOther;
}

}  // namespace slurmlens
