#include "api/answers.h"
#include "api/freshness.h"
#include "api/job_messages.h"
#include "api/job_requests.h"
#include "api/paging.h"
#include "api/waiting_job.h"

namespace slurmlens::api {
namespace {

constexpr Duration kLookupTimeout = std::chrono::seconds(15);

template <typename Request>
absl::StatusOr<JobQuery> JobQueryOf(const Context& context, const Request& request) {
  JobQuery query{.since = context.call_state.began};
  if (request.has_max_age_seconds()) {
    ASSIGN_OR_RETURN(const Duration age, ReadSeconds("max_age_seconds", request.max_age_seconds()));
    query.not_before = context.call_state.began - age;
  }
  return query;
}

Outcome<Resolved> ResolveInTime(const Context& context, std::string_view text,
                                const JobQuery& query) {
  ASSIGN_OR_RETURN(const JobId id, ReadJobId(text));
  Outcome<Resolved> resolved = Resolve(context, id, query);
  if (!resolved.pending()) return resolved;
  CallState& call_state = context.call_state;
  const Tick deadline = std::min(call_state.deadline, call_state.began + kLookupTimeout);
  if (call_state.now.tick < deadline) return call_state.RetryBy(deadline);
  return LookupTimedOut();
}

// Leaves out what grows with a job's size, for a reply that would not fit otherwise.
void Shorten(v1::Job& job) {
  job.clear_members();
  job.clear_roles();
  job.clear_nodes();
  job.clear_scheduled_nodes();
}

}  // namespace

Outcome<v1::GetJobResponse> GetJob(const Context& context, const v1::GetJobRequest& request) {
  ASSIGN_OR_RETURN(JobQuery query, JobQueryOf(context, request));
  query.detail = request.detail();
  ASSIGN_OR_RETURN(const Resolved resolved, ResolveInTime(context, request.id(), query));
  v1::GetJobResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  Fill(context, resolved, *response.mutable_snapshot(), *response.mutable_job());
  const auto waiting = std::ranges::find(resolved.records, Phase::kPending, &Job::phase);
  if (resolved.description.job.phase == Phase::kPending) {
    AdviseWaiting(context,
                  resolved.description.members.empty() ? resolved.description.job : *waiting,
                  *response.mutable_job());
  }
  return response;
}

bool IsSmallJob(const Context& context, const v1::GetJobRequest& request) {
  const absl::StatusOr<JobId> id = ReadJobId(request.id());
  if (!id.ok() || !context.data->queue || request.detail()) return false;
  const std::span<const Job> records = context.data->queue->index.Find(*id);
  return records.size() == 1 && records[0].phase != Phase::kPending && !IsRemainder(records[0]) &&
         records[0].node_count.value_or(1) <= 64 &&
         (records[0].id == *id || id->number != records[0].id.number);
}

Outcome<v1::BatchGetJobsResponse> BatchGetJobs(const Context& context,
                                               const v1::BatchGetJobsRequest& request) {
  if (request.ids().empty()) return Invalid("ids is required");
  RETURN_IF_ERROR(CheckIdCount(request.ids_size()));
  ASSIGN_OR_RETURN(const JobQuery query, JobQueryOf(context, request));
  RETURN_IF_ERROR(context.Jobs().status());
  // All ids are tried before any is waited for, so that one command can look them all up.
  bool pending = false;
  for (const std::string& id : request.ids())
    pending |= ResolveInTime(context, id, query).pending();
  if (pending) return NotYet();
  v1::BatchGetJobsResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  size_t bytes = 0;
  for (const std::string& id : request.ids()) {
    const Outcome<Resolved> resolved = ResolveInTime(context, id, query);
    if (resolved.pending()) return NotYet();
    v1::JobResult& result = *response.add_results();
    result.set_id(id);
    if (!resolved.ok()) {
      Fill(resolved.error(), *result.mutable_error());
      continue;
    }
    if (bytes < kMaxPageBytes) {
      Fill(context, *resolved, *response.mutable_snapshot(), *result.mutable_job());
    } else {
      Fill(context, resolved->description.job, resolved->observed, *result.mutable_job());
    }
    if ((bytes += result.ByteSizeLong()) < kMaxPageBytes) continue;
    Shorten(*result.mutable_job());
    AddWarning("reply_cut", "the later jobs are without members, roles and nodes; ask for fewer",
               *response.mutable_snapshot());
  }
  return response;
}

}  // namespace slurmlens::api
