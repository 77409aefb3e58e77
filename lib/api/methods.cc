#include "api/methods.h"

#include "api/methods/answers.h"

namespace slurmlens::api {
namespace {

template <typename Request, auto kFunction>
Outcome<std::unique_ptr<Message>> Answer(const Context& context, const Message& request) {
  ASSIGN_OR_RETURN(auto response, kFunction(context, static_cast<const Request&>(request)));
  return std::unique_ptr<Message>(std::make_unique<decltype(response)>(std::move(response)));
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
      Row<v1::ListPartitionsRequest, ListPartitions>("ListPartitions", "/v1/partitions"),
      Row<v1::ListGpuModelsRequest, ListGpuModels>("ListGpuModels", "/v1/gpus"),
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
