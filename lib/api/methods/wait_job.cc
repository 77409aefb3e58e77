#include <absl/hash/hash.h>

#include "api/messages/freshness.h"
#include "api/messages/jobs.h"
#include "api/messages/waiting_job.h"
#include "api/methods/answers.h"
#include "api/requests/job_requests.h"
#include "base/utf8.h"
#include "jobs/follower.h"
#include "usage/descriptions/explanation.h"

namespace slurmlens::api {
namespace {

constexpr Duration kDefaultTimeout = std::chrono::hours(1);

struct Goal {
  template <typename Request>
  static absl::StatusOr<Goal> Of(const Request& request, Tick began) {
    ASSIGN_OR_RETURN(const Duration timeout,
                     ReadSeconds("timeout_seconds", request.timeout_seconds()));
    const bool until_started = EqualsIgnoringCase(request.until(), "started");
    if (!until_started && !request.until().empty() &&
        !EqualsIgnoringCase(request.until(), "finished")) {
      return Invalid("until: {} is neither started nor finished", Quoted(request.until()));
    }
    return Goal{until_started,
                began + (request.timeout_seconds() == 0 ? kDefaultTimeout : timeout)};
  }

  bool IsReached(const jobs::Resolved& job) const {
    const Job& whole = job.description.job;
    if (!until_started) return IsFinal(whole.phase);
    return job.has_started && (!job.IsLost() || whole.cause == Cause::kTasksUnknown);
  }

  bool until_started;
  Tick deadline;
};

struct WaitResult {
  jobs::ResolvedPtr job;
  bool reached;
};

absl::Status OutcomeUnknown(const jobs::Resolved& resolved) {
  const Job& job = resolved.description.job;
  return absl::FailedPreconditionError(fmt::format("the outcome of job {} cannot be known here. {}",
                                                   ToString(job.id), usage::Explain(job.cause)));
}

// A wait begins by asking Slurm, as the snapshot may be from before the job's end or its requeue.
// A large array is asked about only to confirm what the snapshot or a poll has shown.
jobs::Follower StartWait(const Context& context, const usage::Queue& queue, const JobId& id) {
  jobs::Follower follower(id, {.since = context.call_state().began});
  if (queue.index.Find(id).size() <= collect::kRecordsPerCommand)
    follower.Require(context.call_state().began);
  return follower;
}

// While the wait goes on, `latest` is set to the job as it was just seen, if it was.
Outcome<WaitResult> ContinueWait(const Context& context, const Goal& goal, jobs::Follower& follower,
                                 jobs::ResolvedPtr* latest = nullptr) {
  CallState& call_state = context.call_state();
  Outcome<jobs::ResolvedPtr> fresh = follower.Look(context);
  if (fresh.ok() && goal.IsReached(**fresh) && (*fresh)->observed.tick < call_state.began) {
    follower.Require(call_state.began);
    fresh = follower.Look(context);
  }
  if (jobs::Follower::IsFinalError(fresh)) return fresh.error();
  if (fresh.ok() && goal.IsReached(**fresh)) return WaitResult{*fresh, true};
  if (fresh.ok() && follower.is_lost()) return OutcomeUnknown(**fresh);
  if (call_state.now.tick < goal.deadline) {
    if (latest != nullptr && fresh.ok()) *latest = *fresh;
    // A lookup may have been refused, as one of too many.
    if (absl::IsResourceExhausted(fresh.error()))
      call_state.RetryBy(call_state.now.tick + std::chrono::seconds(1));
    return call_state.RetryBy(goal.deadline);
  }
  if (!fresh.ok()) fresh = jobs::Resolve(context, follower.id(), {.since = call_state.began});
  if (!fresh.ok()) return fresh.pending() ? jobs::LookupTimedOut() : fresh.error();
  if ((*fresh)->IsLost()) return OutcomeUnknown(**fresh);
  return WaitResult{*fresh, false};
}

template <typename Response>
void FillWait(const Context& context, const WaitResult& result, Response& out) {
  api::Fill(context, *result.job, *out.mutable_snapshot(), *out.mutable_job());
  out.set_reached(result.reached);
}

struct OpenWait {
  int position;  // In the request's ids.
  absl::StatusOr<jobs::Follower> follower;
  size_t signature = 0;  // Of the progress that was last sent.
};

// What WaitJobs keeps between its runs.
struct OpenWaits {
  std::vector<OpenWait> waits;
  // Whether a job could ever start takes a fit, unless a limit or a dependency tells.
  size_t fits_left = 100;
  bool is_behind = false;
};

void SendProgress(const Context& context, const std::string& id, const jobs::Resolved& job,
                  OpenWait& wait, OpenWaits& all) {
  const size_t signature =
      absl::HashOf(job.signature, job.blocked != nullptr ? job.blocked->reason.view() : "");
  if (signature == wait.signature) return;
  v1::WaitJobsResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  response.set_id(id);
  response.set_is_progress(true);
  FillSummary(context, job, *response.mutable_job());
  if (job.blocked != nullptr) {
    v1::Job blocked;
    JobFields::All().Fill(context, *job.blocked, job.observed.wall, blocked);
    if (!blocked.has_blocker() && all.fits_left > 0 && job.blocked->reason != "JobArrayTaskLimit") {
      --all.fits_left;
      AdviseWaiting(context, job, *job.blocked, blocked);
    }
    if (blocked.blocker().permanent()) *response.mutable_never_starts() = std::move(blocked);
  }
  all.is_behind = !context.call_state().send(response);
  if (!all.is_behind) wait.signature = signature;
}

// Returns whether the wait is over, and its reader has been told.
bool SendIfOver(const Context& context, const Goal& goal, const v1::WaitJobsRequest& request,
                OpenWait& wait, OpenWaits& all) {
  const std::string& id = request.ids(wait.position);
  jobs::ResolvedPtr latest;
  const Outcome<WaitResult> result = wait.follower.ok()
                                         ? ContinueWait(context, goal, *wait.follower, &latest)
                                         : Outcome<WaitResult>(wait.follower.status());
  if (latest && request.progress()) SendProgress(context, id, *latest, wait, all);
  if (result.pending()) return false;
  v1::WaitJobsResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  response.set_id(id);
  result.ok() ? FillWait(context, *result, response)
              : api::Fill(result.error(), *response.mutable_error());
  all.is_behind = !context.call_state().send(response);
  return !all.is_behind;
}

}  // namespace

Outcome<v1::WaitJobResponse> WaitJob(const Context& context, const v1::WaitJobRequest& request) {
  std::any& memory = context.call_state().memory;
  ASSIGN_OR_RETURN(const JobId id, ReadJobId(request.id()));
  ASSIGN_OR_RETURN(const Goal goal, Goal::Of(request, context.call_state().began));
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  if (!memory.has_value()) memory = StartWait(context, *queue, id);
  ASSIGN_OR_RETURN(const WaitResult result,
                   ContinueWait(context, goal, std::any_cast<jobs::Follower&>(memory)));
  v1::WaitJobResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  FillWait(context, result, response);
  return response;
}

Outcome<v1::WaitJobsResponse> WaitJobs(const Context& context, const v1::WaitJobsRequest& request) {
  CallState& call_state = context.call_state();
  if (request.ids().empty()) return Invalid("ids is required");
  RETURN_IF_ERROR(CheckIdCount(request.ids_size()));
  ASSIGN_OR_RETURN(const Goal goal, Goal::Of(request, call_state.began));
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  if (!call_state.memory.has_value()) {
    auto& waits = call_state.memory.emplace<OpenWaits>().waits;
    for (int i = 0; i < request.ids_size(); ++i) {
      const absl::StatusOr<JobId> id = ReadJobId(request.ids(i));
      waits.push_back({i, id.ok() ? absl::StatusOr<jobs::Follower>(StartWait(context, *queue, *id))
                                  : id.status()});
    }
    call_state.memory_bytes = waits.size() * (sizeof(OpenWait) + jobs::kBytesOfPolledJob);
  }
  auto& all = std::any_cast<OpenWaits&>(call_state.memory);
  std::vector<OpenWait> open;
  all.is_behind = false;
  for (OpenWait& wait : all.waits) {
    if (all.is_behind || !SendIfOver(context, goal, request, wait, all))
      open.push_back(std::move(wait));
  }
  all.waits = std::move(open);
  if (!all.waits.empty()) return NotYet();
  return v1::WaitJobsResponse();
}

}  // namespace slurmlens::api
