#include "api/methods.h"

#include "api/methods/answers.h"

namespace slurmlens::api {
namespace {

// Of the whole reply. The items of every list are its second field.
template <typename Response>
absl::StatusOr<wire::FieldMask> MaskOf([[maybe_unused]] const auto& request) {
  if constexpr (requires { request.fields(); }) {
    constexpr bool kIsBatch = std::is_same_v<Response, v1::BatchGetJobsResponse>;
    const auto& item = *(kIsBatch ? v1::Job::descriptor()
                                  : Response::descriptor()->FindFieldByNumber(2)->message_type());
    ASSIGN_OR_RETURN(wire::FieldMask mask, wire::FieldMask::Parse(item, request.fields()));
    if (kIsBatch) {
      mask = wire::FieldMask::Around(*v1::JobResult::descriptor(), v1::JobResult::kJobFieldNumber,
                                     std::move(mask));
    }
    return wire::FieldMask::Around(*Response::descriptor(), 2, std::move(mask));
  }
  return wire::FieldMask();
}

template <typename Request, auto kFunction>
Outcome<Reply> Answer(const Context& context, const Message& message) {
  const auto& request = static_cast<const Request&>(message);
  using Response = std::remove_cvref_t<decltype(*kFunction(context, request))>;
  ASSIGN_OR_RETURN(wire::FieldMask mask, MaskOf<Response>(request));
  ASSIGN_OR_RETURN(Response response, kFunction(context, request));
  // JobFields has left a list of jobs with nothing to trim.
  if constexpr (!requires { response.add_jobs()->raw_id(); }) mask.Trim(response);
  return Reply{std::make_unique<Response>(std::move(response)), std::move(mask)};
}

template <typename Request, auto kFunction>
Method Row(std::string_view name, std::string_view route, Method how = {}) {
  how.name = name;
  how.route = route;
  how.request = &Request::default_instance();
  how.answer = Answer<Request, kFunction>;
  return how;
}

bool Always(const Context&, const Message&) { return true; }

bool IfSmall(const Context& context, const Message& request) {
  return IsSmallJob(context, static_cast<const v1::GetJobRequest&>(request));
}

const std::string& CursorOfEvent(const Message& response) {
  return static_cast<const v1::WatchEventsResponse&>(response).event().cursor();
}

}  // namespace

std::span<const Method> Methods() {
  static const Method kMethods[] = {
      Row<v1::ListNodesRequest, ListNodes>("ListNodes", "/v1/nodes"),
      Row<v1::GetNodeRequest, GetNode>("GetNode", "/v1/nodes/{name}"),
      Row<v1::ListNodeReasonsRequest, ListNodeReasons>("ListNodeReasons", "/v1/node-reasons"),
      Row<v1::ListPartitionsRequest, ListPartitions>("ListPartitions", "/v1/partitions"),
      Row<v1::ListGpuModelsRequest, ListGpuModels>("ListGpuModels", "/v1/gpus"),
      Row<v1::GetFreedGpusRequest, GetFreedGpus>("GetFreedGpus", "/v1/freed-gpus"),
      Row<v1::ListUsersRequest, ListUsers>("ListUsers", "/v1/users"),
      Row<v1::ListAccountsRequest, ListAccounts>("ListAccounts", "/v1/accounts"),
      Row<v1::ListJobsRequest, ListJobs>("ListJobs", "/v1/jobs"),
      Row<v1::ListFinishedJobsRequest, ListFinishedJobs>("ListFinishedJobs", "/v1/history"),
      Row<v1::ListRunsRequest, ListRuns>("ListRuns", "/v1/runs"),
      Row<v1::ListEventsRequest, ListEvents>("ListEvents", "/v1/events"),
      Row<v1::WatchEventsRequest, WatchEvents>("WatchEvents", "/v1/events:watch",
                                               {.is_stream = true, .cursor_of = CursorOfEvent}),
      Row<v1::BatchGetJobsRequest, BatchGetJobs>("BatchGetJobs", "/v1/jobs:batchGet"),
      Row<v1::WatchJobsRequest, WatchJobs>("WatchJobs", "/v1/jobs:watch", {.is_stream = true}),
      Row<v1::WaitJobsRequest, WaitJobs>("WaitJobs", "/v1/jobs:wait", {.is_stream = true}),
      Row<v1::WaitJobRequest, WaitJob>("WaitJob", "/v1/jobs/{id}:wait"),
      Row<v1::GetJobRequest, GetJob>("GetJob", "/v1/jobs/{id}", {.is_quick = IfSmall}),
      Row<v1::FindCapacityRequest, FindCapacity>("FindCapacity", "/v1/fit"),
      Row<v1::ListLimitsRequest, ListLimits>("ListLimits", "/v1/limits"),
      Row<v1::ListReservationsRequest, ListReservations>("ListReservations", "/v1/reservations"),
      Row<v1::ListUnusedGpusRequest, ListUnusedGpus>("ListUnusedGpus", "/v1/unused"),
      Row<v1::GetReportRequest, GetReport>("GetReport", "/v1/report"),
      Row<v1::ListFailingNodesRequest, ListFailingNodes>("ListFailingNodes", "/v1/failing-nodes"),
      Row<v1::ListFairSharesRequest, ListFairShares>("ListFairShares", "/v1/fairshare"),
      Row<v1::GetStatusRequest, GetStatus>("GetStatus", "/v1/status", {.is_quick = Always})};
  return kMethods;
}

}  // namespace slurmlens::api
