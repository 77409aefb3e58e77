#include "api/messages/freshness.h"
#include "api/messages/history_gaps.h"
#include "api/messages/job_usage.h"
#include "api/messages/jobs.h"
#include "api/messages/runs.h"
#include "api/methods/answers.h"
#include "api/paging/run_pages.h"
#include "api/requests/filter_checks.h"
#include "api/requests/period.h"

namespace slurmlens::api {
namespace {

template <typename Request>
absl::StatusOr<RunQuery> QueryOf(char kind, const Request& request) {
  RunQuery query{.page_size = request.page_size()};
  ASSIGN_OR_RETURN(query.filter, JobFilter::Of(request));
  ASSIGN_OR_RETURN(query.selection.time, PeriodOf(request));
  ASSIGN_OR_RETURN(query.order, JobOrder::Parse(request.order()));
  // A sorted list has tokens of its own kind.
  ASSIGN_OR_RETURN(query.start,
                   PageStart::Of(query.order.empty() ? kind : ToUpper({&kind, 1})[0], request));
  return query;
}

template <typename Response>
struct Progress {
  RunPage page;
  Response response;
  absl::Status unknown_partition;  // No error if an old run has it.
};

// `add(run, response)` appends a run's message, and returns it.
template <typename Response>
Outcome<Response> List(const Context& context, const RunQuery& query, const auto& add) {
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  Progress<Response> begun;
  auto* resumed = context.Resumed<Progress<Response>>();
  Progress<Response>& progress = resumed != nullptr ? *resumed : begun;
  Response& response = progress.response;
  if (resumed == nullptr) {
    DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
    const Outcome<> checked =
        CheckFilter(context, *queue, query.filter, *response.mutable_snapshot());
    if (!absl::IsNotFound(checked.error())) RETURN_IF_ERROR(checked);
    progress.unknown_partition = checked.error();
    WarnOfGaps(context, *response.mutable_snapshot());
    response.mutable_covered_since()->set_seconds(context.HistoryWholeSince());
  }
  const Outcome<> read = progress.page.Continue(
      context, query,
      [&](const JobRun& run) -> const google::protobuf::Message& { return add(run, response); });
  if (read.pending()) {
    context.call_state().memory_bytes = progress.page.bytes();
    if (resumed == nullptr) context.call_state().memory = std::move(begun);
  }
  RETURN_IF_ERROR(read);
  if (progress.page.total() == 0 || query.filter.partitions.size() > 1)
    RETURN_IF_ERROR(progress.unknown_partition);
  response.set_total_size(progress.page.total());
  if constexpr (std::is_same_v<Response, v1::ListFinishedJobsResponse>)
    response.set_total_is_partial(progress.page.total_is_partial());
  response.set_next_page_token(progress.page.NextToken(query));
  return std::move(response);
}

}  // namespace

Outcome<v1::ListFinishedJobsResponse> ListFinishedJobs(const Context& context,
                                                       const v1::ListFinishedJobsRequest& request) {
  ASSIGN_OR_RETURN(RunQuery query, QueryOf('h', request));
  query.selection.kind = store::RunSelection::kEndsOfJobs;
  query.quick_total = request.quick_total();
  ASSIGN_OR_RETURN(const JobFields fields, JobFields::Parse(request.fields()));
  const bool wants_usage = fields.HasAnyOf("usage findings");
  return List<v1::ListFinishedJobsResponse>(
      context, query, [&](const JobRun& run, auto& response) -> const v1::Job& {
        v1::Job& job = *response.add_jobs();
        fields.FillRecord(context, run, std::chrono::system_clock::from_time_t(run.observed), job);
        if (wants_usage) {
          AddUsage(context, run, job);
          fields.Trim(job);
        }
        return job;
      });
}

Outcome<v1::ListRunsResponse> ListRuns(const Context& context, const v1::ListRunsRequest& request) {
  ASSIGN_OR_RETURN(RunQuery query, QueryOf('x', request));
  query.selection.with_running = !request.has_until();
  if (request.has_at()) query.selection.running_at = UnixTimeOf(request.at());
  return List<v1::ListRunsResponse>(context, query,
                                    [&](const JobRun& run, auto& response) -> const v1::Run& {
                                      Fill(context, run, *response.add_runs());
                                      return *response.runs().rbegin();
                                    });
}

}  // namespace slurmlens::api
