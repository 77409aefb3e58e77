#include <cmath>

#include "api/messages/freshness.h"
#include "api/messages/history_gaps.h"
#include "api/messages/jobs.h"
#include "api/methods/answers.h"
#include "api/paging/paging.h"
#include "api/requests/filter_checks.h"
#include "api/requests/period.h"
#include "base/utf8.h"
#include "call/ledger_reads.h"
#include "ledger/capacity.h"

namespace slurmlens::api {
namespace {

constexpr uint32_t kDefaultReportSeconds = 30 * 86400;

// To a GPU-millisecond or so, without the noise in a sum's last digits.
double Hours(double seconds) { return std::round(seconds / 3600 * 1e7) / 1e7; }

void FillRow(const ledger::ReportRow& row, v1::ReportRow& out) {
  using ByOutcome = v1::HoursByOutcome;
  constexpr std::array kSetOutcome = {&ByOutcome::set_succeeded, &ByOutcome::set_failed,
                                      &ByOutcome::set_timed_out, &ByOutcome::set_cancelled,
                                      &ByOutcome::set_preempted, &ByOutcome::set_node_failed,
                                      &ByOutcome::set_running,   &ByOutcome::set_unknown};
  constexpr std::array kSetUse = {&v1::HoursByUse::set_busy, &v1::HoursByUse::set_low,
                                  &v1::HoursByUse::set_unused, &v1::HoursByUse::set_unmeasured};
  out.set_name(row.name);
  out.set_jobs(row.jobs);
  out.set_runs(row.runs);
  out.set_gpu_hours(Hours(row.gpu_seconds()));
  for (size_t i = 0; i < kSetOutcome.size(); ++i)
    (out.mutable_by_outcome()->*kSetOutcome[i])(Hours(row.by_outcome[i]));
  for (size_t i = 0; i < kSetUse.size(); ++i)
    (out.mutable_by_use()->*kSetUse[i])(Hours(row.by_use[i]));
  if (const auto median = row.waits.Quantile(0.5)) {
    out.set_median_wait_seconds(*median);
    out.set_p90_wait_seconds(row.waits.Quantile(0.9).value_or(0));
  }
}

absl::Status AddCapacity(const Context& context, TimeRange period, v1::GetReportResponse& out) {
  using v1::Capacity;
  constexpr std::array kSetState = {&Capacity::set_allocated,   &Capacity::set_idle,
                                    &Capacity::set_planned,     &Capacity::set_stranded,
                                    &Capacity::set_reserved,    &Capacity::set_powered_down,
                                    &Capacity::set_unavailable, &Capacity::set_unobserved};
  if (!IsOpen(context.visibility.nodes) || !context.data->cluster) return absl::OkStatus();
  const SourceHealth& nodes = context.snapshot().health(SourceId::kNodes);
  return ReadHistory(context, [&](store::Connection& connection) {
    const store::GpuSecondsByState seconds =
        store::ReadCapacity(connection, period, ledger::GpusByStateIn(*context.data->cluster),
                            nodes.status.ok() ? ledger::MaxGapOfNodes(context.snapshot()) : 0);
    for (size_t i = 0; i < seconds.size(); ++i)
      (out.mutable_capacity()->*kSetState[i])(Hours(seconds[i]));
    out.mutable_capacity()->set_total(Hours(std::accumulate(seconds.begin(), seconds.end(), 0.0)));
  });
}

absl::StatusOr<ledger::GroupBy> GroupByOf(const std::string& name) {
  const auto* known =
      std::ranges::find(ledger::kGroupByNames, name.empty() ? "account" : ToLower(name));
  if (known != ledger::kGroupByNames.end())
    return static_cast<ledger::GroupBy>(known - ledger::kGroupByNames.begin());
  return Invalid("group_by: {} is none of {}", Quoted(name), Join(ledger::kGroupByNames, ", "));
}

// `sreport` hides others' sums under PrivateData=usage, and so does this.
bool SeesUse(const Context& context, const JobRun& run) {
  return context.SeesInHistory(run) && (IsOpen(context.visibility.usage) || context.Owns(run));
}

absl::Status CheckMayAsk(const Context& context, ledger::GroupBy by, v1::Snapshot& out) {
  const Visibility& visibility = context.visibility;
  if (by == ledger::GroupBy::kNode) RETURN_IF_ERROR(context.Check(visibility.nodes, "nodes"));
  if (IsOpen(visibility.usage) || context.SeesOwnJobsOnly()) return absl::OkStatus();
  absl::Status hidden = context.Check(visibility.usage, visibility.in_force.usage   ? "usage"
                                                        : visibility.in_force.users ? "users"
                                                                                    : "accounts");
  if (!context.HasUid()) return hidden;
  AddWarning("own_jobs_only", "only your own jobs are summed: " + MessageOf(hidden), out);
  return absl::OkStatus();
}

struct ReportWork {
  ReportWork(TimeRange period, ledger::GroupBy by)
      : report(period, by), scan(period, by == ledger::GroupBy::kNode) {}

  bool Step(const Context& context, store::Connection& connection) {
    const ledger::SelectGroup selects = [&](const store::LedgerGroup& group) {
      const JobRun run = RunOfGroup(group, arena);
      return filter.Matches(run) && SeesUse(context, run);
    };
    const auto add = [&](const ledger::Scan::Part& part) { report.Add(part, selects); };
    if (scan.Step(connection, *context.data, add)) return true;
    scan.VisitRunning(context.history(), *context.data, add);
    return false;
  }
  size_t bytes() const { return report.bytes(); }

  ledger::Report report;
  ledger::Scan scan;
  JobFilter filter;
  CompactArena arena;
  v1::GetReportResponse response;
};

Outcome<std::shared_ptr<ReportWork>> BeginReport(const Context& context,
                                                 const v1::GetReportRequest& request,
                                                 ledger::GroupBy by, const usage::Queue& queue) {
  v1::ListJobsRequest selection;
  *selection.mutable_users() = request.users();
  *selection.mutable_accounts() = request.accounts();
  *selection.mutable_partitions() = request.partitions();
  ASSIGN_OR_RETURN(JobFilter filter, JobFilter::Of(selection));
  ASSIGN_OR_RETURN(TimeRange period, PeriodOf(request));
  const History& history = context.history();
  RETURN_IF_ERROR(CheckHasRuns(history));
  const UnixTime covered = std::min(context.HistoryWholeSince(), history.now);
  period.to = std::min(period.to, history.now);
  if (!request.has_since())
    period.from = std::max(period.to - std::min(period.to, kDefaultReportSeconds),
                           covered < period.to ? covered : 0);
  period.from = std::min(period.from, period.to);

  auto work = std::make_shared<ReportWork>(
      TimeRange{std::max(period.from, history.kept_since), period.to}, by);
  v1::GetReportResponse& response = work->response;
  v1::Snapshot& snapshot = *response.mutable_snapshot();
  DescribeSnapshot(context, Needs::kJobs, snapshot);
  RETURN_IF_ERROR(CheckMayAsk(context, by, snapshot));
  RETURN_IF_ERROR(CheckFilter(context, queue, filter, snapshot));
  WarnOfGaps(context, snapshot);
  if (period.from < covered && !period.empty()) {
    AddWarning("partial_history",
               fmt::format("runs that ended before {} may be missing from the sums",
                           FormatUnixTime(covered)),
               snapshot);
  }
  response.mutable_covered_since()->set_seconds(covered);
  response.mutable_since()->set_seconds(period.from);
  response.mutable_until()->set_seconds(period.to);
  if (selection.ByteSizeLong() == 0) RETURN_IF_ERROR(AddCapacity(context, period, response));
  work->filter = std::move(filter);
  return work;
}

}  // namespace

Outcome<v1::GetReportResponse> GetReport(const Context& context,
                                         const v1::GetReportRequest& request) {
  ASSIGN_OR_RETURN(const ledger::GroupBy by, GroupByOf(request.group_by()));
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  ASSIGN_OR_RETURN(const std::shared_ptr<ReportWork> work, ResumeOr<ReportWork>(context, [&] {
                     return BeginReport(context, request, by, *queue);
                   }));
  RETURN_IF_ERROR(ReadInSteps(context, work));

  v1::GetReportResponse response = std::move(work->response);
  if (work->report.has_accounted_without_gpus() && !KnowsGpus(context, {.from_accounting = true})) {
    AddWarning("gpus_unknown",
               "accounting does not track GPUs, so the runs that only it knows are left out",
               *response.mutable_snapshot());
  }
  FillRow(work->report.Total(), *response.mutable_total());
  const auto name = [](const ledger::ReportRow* row) { return std::string_view(row->name); };
  const auto add = [&](const ledger::ReportRow* row) -> auto& {
    FillRow(*row, *response.add_rows());
    return *response.rows().rbegin();
  };
  RETURN_IF_ERROR(FillNamedPage(context, 'o', ListOrder::kRanked, request, work->report.Rows(),
                                name, add, response));
  return response;
}

}  // namespace slurmlens::api
