#include "api/job_pages.h"

#include <absl/container/flat_hash_map.h>

#include "api/job_messages.h"
#include "api/paging.h"
#include "api/remembered_orders.h"

namespace slurmlens::api {
namespace {

constexpr uint32_t kDefaultPageSize = 1000;
constexpr uint32_t kMaxPageSize = 10000;

// A sorted list has tokens of its own kind.
char KindOf(char list, const JobOrder& order) {
  return order.empty() ? list : ToUpper({&list, 1})[0];
}

std::optional<JobList::Place> ParsePlace(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, ".");
  if (parts.size() != 3) return std::nullopt;
  const auto first = ParseNumber<uint32_t>(parts[0]);
  const auto second = ParseNumber<uint64_t>(parts[1]);
  const auto third = ParseNumber<uint32_t>(parts[2]);
  if (!first || !second || !third) return std::nullopt;
  return JobList::Place(*first, *second, *third);
}

// The jobs in a remembered order, with null for those that have since left the list.
std::vector<const Job*> InOrder(const std::vector<const Job*>& jobs,
                                const RememberedOrders::Order& order) {
  absl::flat_hash_map<uint32_t, const Job*> by_raw_id(jobs.size());
  for (const Job* job : jobs) by_raw_id.emplace(job->raw_id, job);
  std::vector<const Job*> ordered;
  ordered.reserve(order.size());
  for (const uint32_t raw_id : order) {
    const auto found = by_raw_id.find(raw_id);
    ordered.push_back(found == by_raw_id.end() ? nullptr : found->second);
  }
  return ordered;
}

uint64_t Remember(const Context& context, const std::vector<const Job*>& jobs) {
  RememberedOrders::Order order;
  order.reserve(jobs.size());
  for (const Job* job : jobs) order.push_back(job->raw_id);
  return context.services().orders.Remember(context.client(), std::move(order));
}

}  // namespace

absl::StatusOr<JobPage> JobPage::Of(char kind, std::optional<std::string_view> order, uint32_t size,
                                    const std::string& token) {
  JobPage page;
  ASSIGN_OR_RETURN(page.order_, JobOrder::Parse(order.value_or("")));
  page.remembers_order_ = !order || !page.order_.empty();
  page.size_ = size == 0 ? kDefaultPageSize : std::min(size, kMaxPageSize);
  ASSIGN_OR_RETURN(const auto key, DecodeToken(KindOf(kind, page.order_), token));
  if (key) page.after_ = ParsePlace(*key);
  if (key && !page.after_) return BadToken();
  return page;
}

absl::StatusOr<std::string> JobPage::Fill(const Context& context, JobList list,
                                          google::protobuf::RepeatedPtrField<v1::Job>& out) const {
  std::vector<const Job*>& jobs = list.jobs;
  size_t next = skip_.value_or(0);
  if (!remembers_order_) {
    const auto place_of = [&](const Job* job) { return list.place_of(*job); };
    if (after_) next = std::ranges::upper_bound(jobs, *after_, {}, place_of) - jobs.begin();
  } else if (after_) {
    const auto order = context.services().orders.Recall(std::get<1>(*after_));
    if (!order) return absl::AbortedError("page_token has expired; start again at the first page");
    jobs = InOrder(jobs, *order);
    next = std::get<2>(*after_);
  } else if (!order_.empty()) {
    order_.Sort(jobs, ToUnixTime(context.snapshot().health(SourceId::kJobs).collected->wall));
  }
  for (Page page(size_, context.transport); next < jobs.size(); ++next) {
    if (jobs[next] == nullptr) continue;
    if (page.full()) break;
    api::Fill(context, *jobs[next], list.observed(*jobs[next]), *out.Add());
    page.Count(*out.rbegin());
  }
  if (next >= jobs.size() || skip_) return "";
  const auto [first, second, third] =
      !remembers_order_
          ? list.place_of(*jobs[next - 1])
          : JobList::Place(0, after_ ? std::get<1>(*after_) : Remember(context, jobs), next);
  return EncodeToken(KindOf(list.kind, order_), fmt::format("{}.{}.{}", first, second, third));
}

}  // namespace slurmlens::api
