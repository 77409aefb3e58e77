#include "api/methods.h"

#include "api/answers.h"

namespace slurmlens::api {
namespace {

template <typename Request, auto kFunction>
Outcome<std::unique_ptr<Message>> Answer(const Context& context, const Message& request) {
  ASSIGN_OR_RETURN(auto response, kFunction(context, static_cast<const Request&>(request)));
  return std::unique_ptr<Message>(std::make_unique<decltype(response)>(std::move(response)));
}

template <typename Request, auto kFunction>
Method Row(std::string_view name, std::string_view route,
           bool (*is_quick)(const Context&, const Message&) = nullptr, bool is_stream = false) {
  return {name,     route,    &Request::default_instance(), Answer<Request, kFunction>,
          is_quick, is_stream};
}

bool Always(const Context&, const Message&) { return true; }

// A reply is shared among callers only where there is no `is_quick`.
bool NeverShared(const Context&, const Message&) { return false; }

bool IfSmall(const Context& context, const Message& request) {
  return IsSmallJob(context, static_cast<const v1::GetJobRequest&>(request));
}

}  // namespace

std::span<const Method> Methods() {
  static const Method kMethods[] = {
      Row<v1::ListNodesRequest, ListNodes>("ListNodes", "/v1/nodes"),
      Row<v1::GetNodeRequest, GetNode>("GetNode", "/v1/nodes/{name}", Always),
      Row<v1::ListPartitionsRequest, ListPartitions>("ListPartitions", "/v1/partitions"),
      Row<v1::ListGpuModelsRequest, ListGpuModels>("ListGpuModels", "/v1/gpus"),
      Row<v1::ListUsersRequest, ListUsers>("ListUsers", "/v1/users"),
      Row<v1::ListAccountsRequest, ListAccounts>("ListAccounts", "/v1/accounts"),
      Row<v1::ListJobsRequest, ListJobs>("ListJobs", "/v1/jobs"),
      Row<v1::BatchGetJobsRequest, BatchGetJobs>("BatchGetJobs", "/v1/jobs:batchGet"),
      Row<v1::WatchJobsRequest, WatchJobs>("WatchJobs", "/v1/jobs:watch", nullptr,
                                           /*is_stream=*/true),
      Row<v1::WaitJobRequest, WaitJob>("WaitJob", "/v1/jobs/{id}:wait"),
      Row<v1::GetJobRequest, GetJob>("GetJob", "/v1/jobs/{id}", IfSmall),
      Row<v1::FindCapacityRequest, FindCapacity>("FindCapacity", "/v1/fit", NeverShared),
      Row<v1::ListLimitsRequest, ListLimits>("ListLimits", "/v1/limits"),
      Row<v1::ListReservationsRequest, ListReservations>("ListReservations", "/v1/reservations",
                                                         NeverShared),
      Row<v1::GetStatusRequest, GetStatus>("GetStatus", "/v1/status", Always)};
  return kMethods;
}

}  // namespace slurmlens::api
