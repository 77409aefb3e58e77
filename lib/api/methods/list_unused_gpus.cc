#include <map>

#include "api/messages/freshness.h"
#include "api/messages/gpu_usage.h"
#include "api/methods/answers.h"
#include "api/paging/job_pages.h"
#include "api/requests/filter_checks.h"
#include "base/utf8.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxHostsListed = 100;

using Uses = std::vector<const usage::JobGpuUse*>;

absl::StatusOr<const usage::GpuUse*> ServedUse(const Context& context) {
  const SourceHealth& health = context.snapshot().health(SourceId::kGpuUsage);
  if (!health.enabled) {
    return absl::FailedPreconditionError(
        "the GPUs' use is not measured here; start the daemon with --gpu-usage-url");
  }
  RETURN_IF_ERROR(context.Jobs().status());
  if (!context.data->cluster) return NotServed(context, SourceId::kNodes);
  if (const usage::GpuUse* use = context.data->measured_use()) return use;
  return Unavailable("the GPUs' measurements {}{}",
                     health.collected ? "are older than --max-age" : "have not been read yet",
                     health.status.ok() ? "" : ": " + ErrorText(context, health.status));
}

void DescribeAge(const Context& context, v1::Snapshot& out) {
  DescribeSnapshot(context, Needs::kJobs, out);
  const SourceHealth& health = context.snapshot().health(SourceId::kGpuUsage);
  if (health.freshness != Freshness::kFresh) out.set_stale(true);
  SetTime(
      std::min(health.collected->wall, context.snapshot().health(SourceId::kJobs).collected->wall),
      *out.mutable_collected_at());
  WarnOfGpuUsage(context, out);
}

void AddUsers(const Uses& uses, v1::ListUnusedGpusResponse& out) {
  std::map<std::string_view, v1::UserUnusedGpus> users;
  for (const usage::JobGpuUse* use : uses) {
    v1::UserUnusedGpus& user = users[use->job->user];
    user.set_unused_gpus(user.unused_gpus() + use->unused);
    user.set_measured_gpus(user.measured_gpus() + use->measured);
    user.set_jobs(user.jobs() + (use->unused > 0 ? 1 : 0));
  }
  for (auto& [name, user] : users) {
    user.mutable_name()->assign(name);
    if (user.unused_gpus() > 0) *out.add_users() = std::move(user);
  }
  std::stable_sort(
      out.mutable_users()->pointer_begin(), out.mutable_users()->pointer_end(),
      [](const auto* a, const auto* b) { return a->unused_gpus() > b->unused_gpus(); });
}

void AddTotals(const Uses& uses, v1::ListUnusedGpusResponse& out) {
  for (const usage::JobGpuUse* use : uses) {
    out.set_unused_gpus(out.unused_gpus() + use->unused);
    out.set_measured_gpus(out.measured_gpus() + use->measured);
    out.set_unmeasured_gpus(out.unmeasured_gpus() + use->unmeasured);
    if (use->doubt != usage::Doubt::kNone)
      ++(*out.mutable_unmeasured_jobs())[std::string(
          usage::kDoubtNames[static_cast<size_t>(use->doubt)])];
  }
}

}  // namespace

Outcome<v1::ListUnusedGpusResponse> ListUnusedGpus(const Context& context,
                                                   const v1::ListUnusedGpusRequest& request) {
  v1::ListJobsRequest selection;
  selection.set_user(request.user());
  selection.set_account(request.account());
  selection.set_partition(request.partition());
  ASSIGN_OR_RETURN(const JobFilter filter, JobFilter::Of(selection));
  ASSIGN_OR_RETURN(const JobPage page, JobPage::Of('g', request));
  ASSIGN_OR_RETURN(const usage::GpuUse* all, ServedUse(context));
  v1::ListUnusedGpusResponse response;
  DescribeAge(context, *response.mutable_snapshot());
  RETURN_IF_ERROR(CheckFilter(context, *context.data->queue, filter, *response.mutable_snapshot()));

  Uses uses;
  for (const usage::JobGpuUse& use : all->jobs) {
    if (context.Sees(*use.job) && filter.Matches(*use.job)) uses.push_back(&use);
  }
  response.set_window_seconds(all->measurements->window_seconds());
  response.set_unused_below(context.data->rules.gpu_unused_below);
  AddTotals(uses, response);
  if (selection.ByteSizeLong() == 0 && !context.SeesOwnJobsOnly())
    response.set_unmeasured_gpus(std::max<uint64_t>(all->unmeasured, response.unmeasured_gpus()));
  if (request.page_token().empty()) AddUsers(uses, response);

  if (request.page_token().empty() && context.visibility.shows_everything()) {
    const std::span hosts = all->unmatched_hosts;
    for (const std::string_view host : hosts.first(std::min(hosts.size(), kMaxHostsListed)))
      response.add_unmatched_hosts()->assign(Truncate(host, 255));
  }

  std::erase_if(uses, [&](const usage::JobGpuUse* use) {
    return request.unmeasured() ? use->doubt == usage::Doubt::kNone : use->unused == 0;
  });
  std::ranges::stable_sort(
      uses, std::greater(),
      request.unmeasured() ? &usage::JobGpuUse::unmeasured : &usage::JobGpuUse::unused);
  response.set_total_size(uses.size());
  const WallTime collected = context.snapshot().health(SourceId::kJobs).collected->wall;
  JobList list{.observed = [&](const Job&) { return collected; }};
  for (const usage::JobGpuUse* use : uses) list.jobs.push_back(use->job);
  ASSIGN_OR_RETURN(*response.mutable_next_page_token(),
                   page.Fill(context, std::move(list), *response.mutable_jobs()));
  return response;
}

}  // namespace slurmlens::api
