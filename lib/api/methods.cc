#include "api/methods.h"

#include <absl/container/flat_hash_set.h>

#include "api/answers.h"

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

using Audience = std::optional<uint64_t>;

Audience IfUnfiltered(const Context& context, const Message& request) {
  return context.SeesOwnJobsOnly() || request.ByteSizeLong() != 0 ? Audience() : kEveryone;
}

// A user's access depends on their groups, which are read apart from the snapshot.
template <typename Request>
Audience UnlessForUser(const Context&, const Message& request) {
  return static_cast<const Request&>(request).user().empty() ? kEveryone : Audience();
}

Audience ForEveryone(const Context&, const Message&) { return kEveryone; }

struct UsersOnNodes {
  absl::flat_hash_set<uint32_t> uids;
};

// Where jobs are private, a node lists the caller's own.
Audience OfNodes(const Context& context, const Message& request) {
  const Audience all = UnlessForUser<v1::ListNodesRequest>(context, request);
  if (!all || !context.SeesOwnJobsOnly() || !context.data->queue) return all;
  const auto& users = context.data->on_demand->Get<UsersOnNodes>([&] {
    auto found = std::make_unique<UsersOnNodes>();
    for (const Job& job : context.data->queue->index.table().jobs) {
      if (job.uid && !job.nodes.empty() && !IsFinal(job.phase)) found->uids.insert(*job.uid);
    }
    return found;
  });
  const uint32_t uid = context.caller.uid.value_or(0);
  return users.uids.contains(uid) ? uid : kEveryone;
}

bool IfSmall(const Context& context, const Message& request) {
  return IsSmallJob(context, static_cast<const v1::GetJobRequest&>(request));
}

}  // namespace

std::span<const Method> Methods() {
  static const Method kMethods[] = {
      Row<v1::ListNodesRequest, ListNodes>("ListNodes", "/v1/nodes", {.audience = OfNodes}),
      Row<v1::GetNodeRequest, GetNode>("GetNode", "/v1/nodes/{name}", {.is_quick = Always}),
      Row<v1::ListPartitionsRequest, ListPartitions>(
          "ListPartitions", "/v1/partitions",
          {.audience = UnlessForUser<v1::ListPartitionsRequest>}),
      Row<v1::ListGpuModelsRequest, ListGpuModels>("ListGpuModels", "/v1/gpus",
                                                   {.audience = ForEveryone}),
      Row<v1::ListUsersRequest, ListUsers>("ListUsers", "/v1/users", {.audience = IfUnfiltered}),
      Row<v1::ListAccountsRequest, ListAccounts>("ListAccounts", "/v1/accounts",
                                                 {.audience = IfUnfiltered}),
      Row<v1::ListJobsRequest, ListJobs>("ListJobs", "/v1/jobs", {.audience = IfUnfiltered}),
      Row<v1::ListFinishedJobsRequest, ListFinishedJobs>("ListFinishedJobs", "/v1/history",
                                                         {.audience = IfUnfiltered}),
      Row<v1::BatchGetJobsRequest, BatchGetJobs>("BatchGetJobs", "/v1/jobs:batchGet"),
      Row<v1::WatchJobsRequest, WatchJobs>("WatchJobs", "/v1/jobs:watch", {.is_stream = true}),
      Row<v1::WaitJobsRequest, WaitJobs>("WaitJobs", "/v1/jobs:wait", {.is_stream = true}),
      Row<v1::WaitJobRequest, WaitJob>("WaitJob", "/v1/jobs/{id}:wait"),
      Row<v1::GetJobRequest, GetJob>("GetJob", "/v1/jobs/{id}", {.is_quick = IfSmall}),
      Row<v1::FindCapacityRequest, FindCapacity>("FindCapacity", "/v1/fit"),
      Row<v1::ListLimitsRequest, ListLimits>("ListLimits", "/v1/limits",
                                             {.audience = IfUnfiltered}),
      Row<v1::ListReservationsRequest, ListReservations>("ListReservations", "/v1/reservations"),
      Row<v1::ListUnusedGpusRequest, ListUnusedGpus>("ListUnusedGpus", "/v1/unused",
                                                     {.audience = IfUnfiltered}),
      Row<v1::GetStatusRequest, GetStatus>("GetStatus", "/v1/status", {.is_quick = Always})};
  return kMethods;
}

}  // namespace slurmlens::api
