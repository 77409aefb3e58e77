#include <map>

#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "api/paging/job_pages.h"
#include "api/requests/filter_checks.h"
#include "api/requests/job_filter.h"
#include "api/requests/job_requests.h"
#include "call/shared_results.h"
#include "jobs/lookup_requests.h"
#include "jobs/remembered_job.h"
#include "jobs/resolve.h"
#include "jobs/user_queue.h"
#include "usage/analysis/data_view.h"

namespace slurmlens::api {
namespace {

constexpr Duration kListLookupTimeout = std::chrono::seconds(5);
constexpr size_t kMaxListLookups = 100;
constexpr size_t kMaxSelectionsKept = 8;

// The records that lookups found, each with the result that holds it.
using LookedUpJobs = std::map<const Job*, jobs::LookupResultPtr>;

// A job that was submitted after the snapshot must not pass for one that has left the queue. One
// that the caller may not see is treated as one that is not there.
Outcome<LookedUpJobs> LookUpMissing(const Context& context, const usage::Queue& queue,
                                    const JobFilter& filter, v1::Snapshot& out) {
  if (filter.ids.empty()) return LookedUpJobs();
  CallState& call_state = context.call_state();
  const Tick deadline = std::min(call_state.deadline, call_state.began + kListLookupTimeout);
  LookedUpJobs found;
  std::vector<std::string> gone;
  std::vector<std::string> unknown;
  size_t asked = 0;
  bool pending = false;
  for (const uint32_t number : filter.ids.numbers()) {
    const std::span<const Job> listed = queue.index.Find({number});
    if (!listed.empty() && context.Sees(listed[0])) {
      if (std::ranges::none_of(listed, [&](const Job& job) { return filter.ids.Matches(job); }))
        AddWarning("not_in_queue", fmt::format("the queue has no such member of job {}", number),
                   out);
      continue;
    }
    if (!collect::CanLookUp(number) || jobs::IsRememberedAsGone(context, number)) {
      gone.push_back(std::to_string(number));
      continue;
    }
    const Outcome<jobs::LookupResultPtr> result =
        ++asked <= kMaxListLookups
            ? jobs::LookUp(context, {collect::LookupKey::Kind::kQueue, number},
                           call_state.began - jobs::kResultLifetime)
            : jobs::LookupTimedOut();
    pending |= result.pending();
    if (!result.ok() || !(*result)->status.ok()) {
      unknown.push_back(std::to_string(number));
      continue;
    }
    const std::span<const Job> records =
        (*result)->jobs ? (*result)->jobs->Find({number}) : std::span<const Job>();
    if (!records.empty() && context.SeesLookedUp(records[0])) {
      for (const Job& job : records) found.emplace(&job, *result);
    } else if ((*result)->observed.tick >= call_state.began) {
      gone.push_back(std::to_string(number));
    } else {
      pending |=
          jobs::AskFor(context, {{collect::LookupKey::Kind::kQueue, number}, call_state.began})
              .pending();
      unknown.push_back(std::to_string(number));
    }
  }
  if (pending && call_state.now.tick < deadline) return call_state.RetryBy(deadline);
  if (!gone.empty()) AddWarning("not_in_queue", "the queue has no job " + Join(gone, ", "), out);
  if (!unknown.empty()) {
    AddWarning("not_looked_up",
               fmt::format("the snapshot has no job {}, and Slurm could not be asked",
                           Join(unknown, ", ")),
               out);
  }
  return found;
}

// Otherwise each page of a long list would go through all its jobs again.
std::vector<const Job*> SelectForPage(const Context& context, const usage::Queue& queue,
                                      const JobFilter& filter, v1::ListJobsRequest request) {
  if (request.page_token().empty()) return SelectJobs(context, queue, filter);
  request.clear_page_token();
  using Selections = SharedResults<std::string, std::vector<const Job*>>;
  return usage::DataView(*context.data)
      .Memo<Selections>()
      .FindOrMake(context, request.SerializeAsString(), kMaxSelectionsKept,
                  [&](const Context& own) { return SelectJobs(own, queue, filter); });
}

// A newer reading of the filter's user than the snapshot, if the request needs one and can have it.
Outcome<jobs::LookupResultPtr> LookUpUser(const Context& context, const JobFilter& filter,
                                          const v1::ListJobsRequest& request, v1::Snapshot& out) {
  if (!request.has_max_age_seconds()) return jobs::LookupResultPtr();
  if (filter.users.size() != 1) return Invalid("max_age_seconds: it needs exactly one user");
  ASSIGN_OR_RETURN(const Duration age, ReadSeconds("max_age_seconds", request.max_age_seconds()));
  Outcome<jobs::LookupResultPtr> result =
      jobs::LookUpUserQueue(context, *filter.users.begin(), age);
  if (result.pending()) return result;
  if (!result.ok()) {
    AddWarning("not_looked_up", "the latest changes may be missing: " + MessageOf(result.error()),
               out);
    return jobs::LookupResultPtr();
  }
  if (*result) {
    SetTime((*result)->observed.wall, *out.mutable_collected_at());
    out.set_stale(false);
  }
  return result;
}

JobList::Place PlaceInQueue(const Job& job) { return {0, OrderOf(job), job.raw_id}; }

Outcome<v1::ListJobsResponse> WithPage(const Context& context, const JobPage& page, JobList list,
                                       v1::ListJobsResponse response) {
  response.set_total_size(list.jobs.size());
  ASSIGN_OR_RETURN(*response.mutable_next_page_token(),
                   page.Fill(context, std::move(list), *response.mutable_jobs()));
  return response;
}

}  // namespace

Outcome<v1::ListJobsResponse> ListJobs(const Context& context, const v1::ListJobsRequest& request) {
  ASSIGN_OR_RETURN(const JobFilter filter, JobFilter::Of(request));
  ASSIGN_OR_RETURN(const JobPage page, JobPage::Of('j', request));
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  v1::ListJobsResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  RETURN_IF_ERROR(CheckFilter(context, *queue, filter, *response.mutable_snapshot()));
  ASSIGN_OR_RETURN(const jobs::LookupResultPtr of_user,
                   LookUpUser(context, filter, request, *response.mutable_snapshot()));
  if (of_user) {
    JobList list{{}, PlaceInQueue, [&](const Job&) { return of_user->observed.wall; }};
    for (const Job& job : of_user->jobs->table().jobs) {
      if (context.Sees(job) && context.SeesLookedUp(job) && filter.Matches(job))
        list.jobs.push_back(&job);
    }
    return WithPage(context, page, std::move(list), std::move(response));
  }
  ASSIGN_OR_RETURN(const LookedUpJobs looked_up,
                   LookUpMissing(context, *queue, filter, *response.mutable_snapshot()));

  std::vector<const Job*> jobs = SelectForPage(context, *queue, filter, request);
  for (const auto& [job, result] : looked_up) {
    if (filter.Matches(*job)) jobs.push_back(job);
  }
  if (!filter.ids.empty()) {
    // A raw id can name a record again, or one that comes earlier.
    const auto key_of = [](const Job* job) { return KeyOf(*job); };
    std::ranges::stable_sort(jobs, {}, key_of);
    const auto same = [](const Job* a, const Job* b) { return KeyOf(*a) == KeyOf(*b); };
    jobs.erase(std::unique(jobs.begin(), jobs.end(), same), jobs.end());
  }
  const WallTime collected = context.snapshot().health(SourceId::kJobs).collected->wall;
  const auto observed = [&](const Job& job) {
    const auto found = looked_up.find(&job);
    return found == looked_up.end() ? collected : found->second->observed.wall;
  };
  return WithPage(context, page, {std::move(jobs), PlaceInQueue, observed}, std::move(response));
}

}  // namespace slurmlens::api
