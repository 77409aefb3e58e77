#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"

namespace slurmlens::api {
namespace {

using usage::UsageTotals;

// One of the two lists that are ranked by GPUs.
struct TotalsList {
  char token;
  std::vector<UsageTotals> usage::ScopeTotals::*all_totals;
};

template <typename Message>
void FillGpus(const UsageTotals& totals, Message& out) {
  out.mutable_gpus()->set_running(totals.gpus.running);
  out.mutable_gpus()->set_suspended(totals.gpus.suspended);
  out.mutable_gpus()->set_pending(totals.gpus.pending);
  out.mutable_gpus()->set_pending_eligible(totals.eligible_gpus);
  out.set_shards(totals.shards);
}

template <typename Message>
void Fill(const UsageTotals& totals, Message& out) {
  out.set_name(std::string(totals.name));
  FillGpus(totals, out);
  out.mutable_jobs()->set_running(totals.jobs.running);
  out.mutable_jobs()->set_pending(totals.jobs.pending);
  out.mutable_jobs()->set_suspended(totals.jobs.suspended);
}

// The table's records point into the queue's.
JobTable OwnJobs(const Context& context, const usage::Queue& queue) {
  JobTable own;
  std::ranges::copy_if(queue.index.table().jobs, std::back_inserter(own.jobs),
                       [&](const Job& job) { return context.Owns(job); });
  return own;
}

template <typename Response, typename Request, typename Items>
absl::StatusOr<Response> ListTotals(const Context& context, const Request& request,
                                    const TotalsList& list, Items* (Response::*items)()) {
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  RETURN_IF_ERROR(context.CheckJobPartition(request.partition()));
  std::optional<usage::QueueTotals> own;
  if (context.SeesOwnJobsOnly())
    own = SumQueue(OwnJobs(context, *queue), nullptr, context.data->rules);
  const usage::ScopeTotals& scope = (own ? *own : queue->totals).In(request.partition());

  Response response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  if constexpr (requires { response.gpus(); }) FillGpus(scope.all, response);
  const auto name = [](const UsageTotals& totals) { return std::string_view(totals.name); };
  const auto add = [&](const UsageTotals& totals) -> auto& {
    auto& item = *(response.*items)()->Add();
    Fill(totals, item);
    if (totals.has_mixed_reasons) {
      AddWarning("mixed_reasons",
                 "Slurm lists an array's held and other waiting tasks together, so "
                 "pending_eligible is a lower bound",
                 *response.mutable_snapshot());
    }
    return item;
  };
  RETURN_IF_ERROR(FillNamedPage(context, list.token, ListOrder::kRanked, request,
                                scope.*list.all_totals, name, add, response));
  return response;
}

}  // namespace

absl::StatusOr<v1::ListUsersResponse> ListUsers(const Context& context,
                                                const v1::ListUsersRequest& request) {
  return ListTotals(context, request, {'u', &usage::ScopeTotals::users},
                    &v1::ListUsersResponse::mutable_users);
}

absl::StatusOr<v1::ListAccountsResponse> ListAccounts(const Context& context,
                                                      const v1::ListAccountsRequest& request) {
  return ListTotals(context, request, {'a', &usage::ScopeTotals::accounts},
                    &v1::ListAccountsResponse::mutable_accounts);
}

}  // namespace slurmlens::api
