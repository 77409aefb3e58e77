#include "api/answers.h"
#include "api/freshness.h"
#include "api/paging.h"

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

// Where a later page goes on: the first page's order, with today's figures.
struct Continuation {
  uint64_t ranking = 0;
  size_t position = 0;
  std::vector<const UsageTotals*> all_totals;  // Null for one that has left.
};

absl::StatusOr<Continuation> Continue(const Context& context, std::string_view key,
                                      const std::vector<UsageTotals>& all_totals) {
  ASSIGN_OR_RETURN(const Rankings::Place place, context.services().rankings.PlaceOf(key));
  absl::flat_hash_map<std::string_view, const UsageTotals*> by_name;
  for (const UsageTotals& totals : all_totals) by_name[totals.name] = &totals;
  Continuation continuation{place.id, place.position};
  for (const std::string& name : *place.order) continuation.all_totals.push_back(by_name[name]);
  return continuation;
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
  ASSIGN_OR_RETURN(const auto key, DecodeToken(list.token, request.page_token()));
  std::optional<usage::QueueTotals> own;
  if (context.SeesOwnJobsOnly())
    own = SumQueue(OwnJobs(context, *queue), nullptr, context.data->rules);
  const usage::ScopeTotals& scope = (own ? *own : queue->totals).In(request.partition());
  const std::vector<UsageTotals>& all_totals = scope.*list.all_totals;
  Continuation rest;
  if (key) {
    ASSIGN_OR_RETURN(rest, Continue(context, *key, all_totals));
  } else {
    for (const UsageTotals& totals : all_totals) rest.all_totals.push_back(&totals);
  }
  Response response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  response.set_total_size(all_totals.size());
  if constexpr (requires { response.gpus(); }) FillGpus(scope.all, response);
  Page page = Page::OfList(request.page_size(), context.transport);
  for (; rest.position < rest.all_totals.size() && !page.full(); ++rest.position) {
    if (rest.all_totals[rest.position] == nullptr) continue;
    auto& item = *(response.*items)()->Add();
    Fill(*rest.all_totals[rest.position], item);
    page.Count(item);
    if (rest.all_totals[rest.position]->has_mixed_reasons) {
      AddWarning("mixed_reasons",
                 "Slurm lists an array's held and other waiting tasks together, so "
                 "pending_eligible is a lower bound",
                 *response.mutable_snapshot());
    }
  }
  if (rest.position >= rest.all_totals.size()) return response;
  if (!key) {
    Rankings::Order order;
    for (const UsageTotals& totals : all_totals) order.emplace_back(totals.name);
    rest.ranking = context.services().rankings.Remember(std::move(order));
  }
  response.set_next_page_token(
      EncodeToken(list.token, fmt::format("{}.{}", rest.ranking, rest.position)));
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
