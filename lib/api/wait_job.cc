#include "api/answers.h"
#include "api/follow.h"
#include "api/freshness.h"
#include "api/job_messages.h"
#include "api/job_requests.h"
#include "base/utf8.h"
#include "usage/explanation.h"

namespace slurmlens::api {
namespace {

constexpr Duration kDefaultTimeout = std::chrono::hours(1);

bool HasStarted(const Resolved& resolved) {
  return IsFinal(resolved.description.job.phase) ||
         std::ranges::any_of(resolved.records, [](const Job& job) {
           return job.phase != Phase::kPending && !job.nodes.empty();
         });
}

v1::WaitJobResponse WaitReply(const Context& context, const Resolved& resolved, bool reached) {
  v1::WaitJobResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  Fill(context, resolved, *response.mutable_snapshot(), *response.mutable_job());
  response.set_reached(reached);
  return response;
}

absl::Status OutcomeUnknown(const Resolved& resolved) {
  const Job& job = resolved.description.job;
  return absl::FailedPreconditionError(fmt::format("the outcome of job {} cannot be known here. {}",
                                                   ToString(job.id), usage::Explain(job.cause)));
}

Outcome<v1::WaitJobResponse> TimeoutReply(const Context& context, const Resolved& resolved) {
  if (resolved.IsLost()) return OutcomeUnknown(resolved);
  return WaitReply(context, resolved, false);
}

}  // namespace

Outcome<v1::WaitJobResponse> WaitJob(const Context& context, const v1::WaitJobRequest& request) {
  CallState& call_state = context.call_state;
  ASSIGN_OR_RETURN(const JobId id, ReadJobId(request.id()));
  ASSIGN_OR_RETURN(const Duration timeout,
                   ReadSeconds("timeout_seconds", request.timeout_seconds()));
  const bool until_started = EqualsIgnoringCase(request.until(), "started");
  if (!until_started && !request.until().empty() &&
      !EqualsIgnoringCase(request.until(), "finished")) {
    return Invalid("until: {} is neither started nor finished", Quoted(request.until()));
  }
  RETURN_IF_ERROR(context.Jobs().status());
  if (!call_state.memory.has_value())
    call_state.memory = Follower(id, {.since = call_state.began, .not_before = call_state.began});

  auto& follower = std::any_cast<Follower&>(call_state.memory);
  const Outcome<Resolved> fresh = follower.Look(context);
  if (Follower::IsFinalError(fresh)) return fresh.error();
  if (fresh.ok() && follower.is_lost()) return OutcomeUnknown(*fresh);
  if (fresh.ok() && !fresh->IsLost() &&
      (until_started ? HasStarted(*fresh) : IsFinal(fresh->description.job.phase))) {
    return WaitReply(context, *fresh, true);
  }
  const Tick deadline =
      call_state.began + (request.timeout_seconds() == 0 ? kDefaultTimeout : timeout);
  if (call_state.now.tick < deadline) return call_state.RetryBy(deadline);
  if (fresh.ok()) return TimeoutReply(context, *fresh);
  const Outcome<Resolved> older = Resolve(context, id, {.since = call_state.began});
  if (older.ok()) return TimeoutReply(context, *older);
  return older.pending() ? LookupTimedOut() : older.error();
}

}  // namespace slurmlens::api
