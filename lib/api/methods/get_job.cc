#include <map>

#include "api/messages/freshness.h"
#include "api/messages/job_usage.h"
#include "api/messages/jobs.h"
#include "api/messages/priorities.h"
#include "api/messages/runs.h"
#include "api/messages/waiting_job.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "api/requests/job_requests.h"
#include "api/requests/period.h"
#include "fit/search/advice.h"
#include "jobs/remembered_job.h"

namespace slurmlens::api {
namespace {

constexpr Duration kLookupTimeout = std::chrono::seconds(15);

template <typename Request>
absl::StatusOr<jobs::JobQuery> JobQueryOf(const Context& context, const Request& request) {
  jobs::JobQuery query{.since = context.call_state().began};
  if (request.has_max_age_seconds()) {
    ASSIGN_OR_RETURN(const Duration age, ReadSeconds("max_age_seconds", request.max_age_seconds()));
    query.not_before = context.call_state().began - age;
  }
  return query;
}

Outcome<jobs::ResolvedPtr> ResolveInTime(const Context& context, std::string_view text,
                                         const jobs::JobQuery& query, bool waits_for_room = false) {
  ASSIGN_OR_RETURN(const JobId id, ReadJobId(text));
  Outcome<jobs::ResolvedPtr> resolved = jobs::Resolve(context, id, query);
  CallState& call_state = context.call_state();
  const Tick deadline = std::min(call_state.deadline, call_state.began + kLookupTimeout);
  const bool has_time = call_state.now.tick < deadline;
  // The client's batches may have all of its lookups for the moment.
  const bool lacks_room = waits_for_room && absl::IsResourceExhausted(resolved.error());
  if (has_time && (resolved.pending() || lacks_room)) return call_state.RetryBy(deadline);
  return resolved.pending() ? jobs::LookupTimedOut() : resolved;
}

absl::StatusOr<MemberPage> MemberPageOf(const v1::GetJobRequest& request) {
  MemberPage page{.skip = request.member_skip()};
  ASSIGN_OR_RETURN(page.phases, PhaseFilter::Of("member_phase", request.member_phase()));
  if (request.member_page_size() > 0) page.size = std::min(page.size, request.member_page_size());
  return page;
}

// Of a job that waits, or of an array whose other tasks have started. Otherwise null.
const Job* WaitingRecordOf(const jobs::Resolved& resolved) {
  const usage::Description& whole = resolved.description;
  return whole.is_array || whole.job.phase == Phase::kPending ? resolved.FirstPending() : nullptr;
}

// Fills a batch's results, so that they stay within a gRPC client's 4 MiB.
class Batch {
 public:
  Batch(const Context& context, const JobFields& fields, v1::Snapshot& snapshot)
      : context_(context), fields_(fields), snapshot_(snapshot) {}

  void Add(const Outcome<jobs::ResolvedPtr>& resolved, v1::JobResult& out) {
    if (!resolved.ok()) return api::Fill(resolved.error(), *out.mutable_error());
    if (!is_cut_) {
      Describe(**resolved, *out.mutable_job());
      if (Takes(out.job(), kMaxPageBytes)) return;
      is_cut_ = true;
      AddWarning("reply_cut", "the later jobs are without members, roles and nodes; ask for fewer",
                 snapshot_);
    }
    const v1::Job& job = Shortened(*resolved);
    if (Takes(job, kMaxBatchBytes)) return out.mutable_job()->CopyFrom(job);
    out.clear_job();
    api::Fill(absl::ResourceExhaustedError("the reply is full; ask for fewer ids"),
              *out.mutable_error());
  }

 private:
  // The rest of 4 MiB is for the ids, and an error for each.
  static constexpr size_t kMaxBatchBytes = kMaxPageBytes + kMiB / 2;

  // The fields that a job's members, runs and use add to its summary, or change.
  static constexpr std::string_view kBeyondSummary =
      "members roles steps runs usage findings spread gpu_models gpu_usage submit_time explanation "
      "mentions end_cause total_members";

  void Describe(const jobs::Resolved& resolved, v1::Job& out) {
    if (wants_more_) {
      api::Fill(context_, resolved, snapshot_, out);
      AddRuns(context_, resolved, snapshot_, out);
      AddUsage(context_, resolved, out);
    } else {
      for (const Warning& warning : resolved.warnings)
        AddWarning(warning.code, warning.message, snapshot_);
      FillSummary(context_, resolved, out, fields_);
    }
    fields_.Trim(out);
  }

  bool Takes(const v1::Job& job, size_t limit) {
    const size_t bytes = bytes_ + SentBytes(job);
    if (bytes <= limit) bytes_ = bytes;
    return bytes <= limit;
  }

  // Without what grows with a job's size.
  const v1::Job& Shortened(const jobs::ResolvedPtr& resolved) {
    const auto [known, is_new] = shortened_.try_emplace(resolved);
    v1::Job& job = known->second;
    if (is_new) {
      fields_.Fill(context_, resolved->description.job, resolved->observed.wall, job);
      job.clear_nodes();
      job.clear_scheduled_nodes();
    }
    return job;
  }

  const Context& context_;
  const JobFields& fields_;
  const bool wants_more_ = fields_.HasAnyOf(kBeyondSummary);
  v1::Snapshot& snapshot_;
  size_t bytes_ = 0;
  bool is_cut_ = false;
  std::map<jobs::ResolvedPtr, v1::Job> shortened_;
};

}  // namespace

Outcome<v1::GetJobResponse> GetJob(const Context& context, const v1::GetJobRequest& request) {
  ASSIGN_OR_RETURN(jobs::JobQuery query, JobQueryOf(context, request));
  query.detail = request.detail();
  if (request.has_at()) query.at = UnixTimeOf(request.at());
  ASSIGN_OR_RETURN(const MemberPage members, MemberPageOf(request));
  ASSIGN_OR_RETURN(const jobs::ResolvedPtr found,
                   ResolveInTime(context, request.id(), query, /*waits_for_room=*/true));
  const jobs::Resolved& resolved = *found;
  v1::GetJobResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  const Job* waiting = WaitingRecordOf(resolved);
  if (waiting != nullptr && fit::IsAdvisable(*waiting))
    RETURN_IF_ERROR(RequireFreshRules(context, *response.mutable_snapshot()));
  v1::Job& job = *response.mutable_job();
  Fill(context, resolved, *response.mutable_snapshot(), job, members);
  if (waiting != nullptr) {
    const bool has_started = resolved.description.job.phase != Phase::kPending;
    v1::Job& advised = has_started ? *job.mutable_first_waiting() : job;
    if (has_started) JobFields::All().Fill(context, *waiting, resolved.observed.wall, advised);
    AdviseWaiting(context, resolved, *waiting, advised);
  }
  AddPriorityFactors(context, resolved, job);
  AddRuns(context, resolved, *response.mutable_snapshot(), job);
  AddUsage(context, resolved, job);
  return response;
}

bool IsSmallJob(const Context& context, const v1::GetJobRequest& request) {
  const absl::StatusOr<JobId> id = ReadJobId(request.id());
  if (!id.ok() || !context.data->queue || request.detail() || request.has_at()) return false;
  const std::span<const Job> records = context.data->queue->index.Find(*id);
  return records.size() == 1 && records[0].phase != Phase::kPending && !IsFinal(records[0].phase) &&
         !jobs::HasMoreInHistory(records[0]) &&
         records[0].resources->node_count.value_or(1) <= 64 &&
         (records[0].id == *id || id->number != records[0].id.number);
}

Outcome<v1::BatchGetJobsResponse> BatchGetJobs(const Context& context,
                                               const v1::BatchGetJobsRequest& request) {
  if (request.ids().empty()) return Invalid("ids is required");
  RETURN_IF_ERROR(CheckIdCount(request.ids_size()));
  ASSIGN_OR_RETURN(const jobs::JobQuery query, JobQueryOf(context, request));
  RETURN_IF_ERROR(context.Jobs().status());
  // All ids are tried before any is waited for, so that one command can look them all up.
  std::map<std::string_view, Outcome<jobs::ResolvedPtr>> answers;
  bool pending = false;
  for (const std::string& id : request.ids()) {
    if (!answers.contains(id))
      pending |= answers.emplace(id, ResolveInTime(context, id, query)).first->second.pending();
  }
  if (pending) return NotYet();
  v1::BatchGetJobsResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  ASSIGN_OR_RETURN(const JobFields fields, JobFields::Parse(request.fields()));
  Batch batch(context, fields, *response.mutable_snapshot());
  for (const std::string& id : request.ids()) {
    v1::JobResult& result = *response.add_results();
    result.set_id(id);
    batch.Add(answers.at(id), result);
  }
  return response;
}

}  // namespace slurmlens::api
