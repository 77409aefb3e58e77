#include <set>

#include "api/answers.h"
#include "api/freshness.h"
#include "api/job_messages.h"
#include "api/paging.h"
#include "base/utf8.h"

namespace slurmlens::api {
namespace {

constexpr uint32_t kDefaultPageSize = 1000;
constexpr uint32_t kMaxPageSize = 10000;

class Filter {
 public:
  static absl::StatusOr<Filter> Of(const v1::ListJobsRequest& request) {
    Filter filter(request);
    for (const std::string& phase : request.phase()) {
      const auto known = std::ranges::find(kPhaseNames, ToUpper(phase));
      if (known == kPhaseNames.end()) {
        return Invalid("phase: {} is none of {}", Quoted(phase), Join(kPhaseNames, ", "));
      }
      filter.phases_ |= 1U << (known - kPhaseNames.begin());
    }
    for (const std::string& state : request.state()) filter.states_.insert(ToUpper(state));
    return filter;
  }

  bool operator()(const Job& job) const {
    const auto is = [](const std::string& wanted, std::string_view value) {
      return wanted.empty() || wanted == value;
    };
    const auto has = [](const std::string& wanted, Names values) {
      return wanted.empty() || Contains(values, wanted);
    };
    return (phases_ == 0 || (phases_ >> static_cast<int>(job.phase) & 1) != 0) &&
           is(request_.user(), job.user) && is(request_.account(), job.account) &&
           is(request_.name(), job.name) && has(request_.partition(), job.partitions) &&
           has(request_.node(), job.nodes) && (states_.empty() || states_.contains(job.state));
  }

  const auto& states() const { return states_; }

 private:
  explicit Filter(const v1::ListJobsRequest& request) : request_(request) {}

  const v1::ListJobsRequest& request_;
  uint32_t phases_ = 0;
  std::set<std::string, std::less<>> states_;
};

// A state that no release had may come with the next, so one that the queue holds is accepted.
absl::Status CheckStates(const Filter& filter, const usage::Queue& queue) {
  for (const std::string& state : filter.states()) {
    if (PhaseOf(state) == Phase::kUnknown && state != "REVOKED" &&
        std::ranges::count(queue.index.table().jobs, std::string_view(state), &Job::state) == 0) {
      return Invalid("state: {} is not a job state, such as PENDING or TIMEOUT", Quoted(state));
    }
  }
  return absl::OkStatus();
}

// Reads only the smallest index that the request names.
std::vector<const Job*> Select(const Context& context, const usage::Queue& queue,
                               const v1::ListJobsRequest& request, const Filter& filter) {
  std::optional<usage::JobGroup> smallest;
  const auto narrow = [&](const usage::JobGroups& groups, const std::string& key) {
    if (!key.empty() && (!smallest || groups[key].size() < smallest->size()))
      smallest = groups[key];
  };
  narrow(queue.by_user, request.user());
  narrow(queue.by_account, request.account());
  narrow(queue.by_partition, request.partition());
  narrow(queue.by_node, request.node());
  std::vector<const Job*> jobs;
  const auto consider = [&](const Job& job) {
    if (context.Sees(job) && filter(job)) jobs.push_back(&job);
  };
  if (smallest) {
    for (const Job* job : *smallest) consider(*job);
  } else {
    for (const Job& job : queue.index.table().jobs) consider(job);
  }
  return jobs;
}

}  // namespace

absl::StatusOr<v1::ListJobsResponse> ListJobs(const Context& context,
                                              const v1::ListJobsRequest& request) {
  ASSIGN_OR_RETURN(const Filter filter, Filter::Of(request));
  ASSIGN_OR_RETURN(const auto key, DecodeToken('j', request.page_token()));
  const std::optional<uint64_t> after = key ? ParseNumber<uint64_t>(*key) : 0;
  if (!after) return BadToken();
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  RETURN_IF_ERROR(context.CheckJobPartition(request.partition()));
  RETURN_IF_ERROR(CheckStates(filter, *queue));

  const std::vector<const Job*> jobs = Select(context, *queue, request, filter);
  v1::ListJobsResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  response.set_total_size(jobs.size());
  const WallTime observed = context.snapshot().health(SourceId::kJobs).collected->wall;
  Page page(
      request.page_size() == 0 ? kDefaultPageSize : std::min(request.page_size(), kMaxPageSize),
      context.transport);
  auto job = std::ranges::upper_bound(jobs, *after, {}, [](const Job* j) { return OrderOf(*j); });
  for (; job != jobs.end() && !page.full(); ++job) {
    Fill(context, **job, observed, *response.add_jobs());
    page.Count(*response.jobs().rbegin());
  }
  if (job != jobs.end()) {
    response.set_next_page_token(EncodeToken('j', std::to_string(OrderOf(**std::prev(job)))));
  }
  return response;
}

}  // namespace slurmlens::api
