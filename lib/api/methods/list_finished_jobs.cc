#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "api/paging/job_pages.h"
#include "api/requests/filter_checks.h"

namespace slurmlens::api {
namespace {

const HistoryRecord& RecordOf(const Job& job) { return static_cast<const HistoryRecord&>(job); }

// Ends are whole seconds, so `since` is rounded down and `until` up.
absl::StatusOr<TimeRange> RangeOf(const v1::ListFinishedJobsRequest& request) {
  const auto clamped = [](int64_t seconds) -> UnixTime {
    return std::clamp<int64_t>(seconds, 0, UINT32_MAX);
  };
  TimeRange range{clamped(request.since().seconds()), UINT32_MAX};
  if (request.has_until())
    range.to = clamped(int64_t{clamped(request.until().seconds())} + (request.until().nanos() > 0));
  if (range.to < range.from) return Invalid("until: it is before since");
  return range;
}

// Says why the list is whole from a later time than it could be.
void WarnOfGaps(const Context& context, v1::Snapshot& out) {
  const History& history = context.history();
  const SourceHealth& health = context.snapshot().health(SourceId::kHistory);
  if (health.absent || history.SeenSince() == history.kept_since) return;
  if (!context.visibility.has_all_accounting) {
    AddWarning(
        "partial_history",
        "slurmdbd shows the daemon's account only its own jobs (PrivateData=jobs), so gaps in "
        "the history stay; make that account an operator",
        out);
  } else if (!context.SeesAccountedHistory()) {
    AddWarning("partial_history",
               "other users' jobs that only accounting knows are not shown: " +
                   MessageOf(context.Check(context.visibility.accounted_jobs, "jobs")),
               out);
  }
  if (history.accounting_is_behind) {
    AddWarning(
        "partial_history",
        "the controller may not have sent slurmdbd all the jobs that have ended; sdiag shows "
        "its DBD agent's queue",
        out);
  }
  if (health.runs > 0 && !health.up()) {
    AddWarning("source_down",
               "cannot fill the history from accounting: " + ErrorText(context, health.status),
               out);
  }
}

}  // namespace

Outcome<v1::ListFinishedJobsResponse> ListFinishedJobs(const Context& context,
                                                       const v1::ListFinishedJobsRequest& request) {
  ASSIGN_OR_RETURN(const JobFilter filter, JobFilter::Of(request));
  ASSIGN_OR_RETURN(const TimeRange range, RangeOf(request));
  ASSIGN_OR_RETURN(const JobPage page, JobPage::Of('h', request));
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  v1::ListFinishedJobsResponse response;
  DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
  RETURN_IF_ERROR(CheckFilter(context, *queue, filter, *response.mutable_snapshot()));
  WarnOfGaps(context, *response.mutable_snapshot());
  response.mutable_covered_since()->set_seconds(context.HistoryWholeSince());

  const HistoryTable& table = *context.history().table;
  const std::string* user = filter.only_user();
  const HistoryTable::Records records =
      user != nullptr ? table.OfUser(*user) : table.latest_first();
  JobList list{.place_of = [](const Job& job) { return LatestFirst(RecordOf(job)); },
               .observed =
                   [](const Job& job) {
                     return std::chrono::system_clock::from_time_t(RecordOf(job).observed);
                   }};
  const auto is_too_late = [&](const HistoryRecord* record) { return record->time() >= range.to; };
  for (auto next = std::ranges::partition_point(records, is_too_late);
       next != records.end() && (*next)->time() >= range.from; ++next) {
    const HistoryRecord& record = **next;
    if (IsFinal(record.phase) && context.SeesInHistory(record) && filter.Matches(record))
      list.jobs.push_back(&record);
  }
  response.set_total_size(list.jobs.size());
  ASSIGN_OR_RETURN(*response.mutable_next_page_token(),
                   page.Fill(context, std::move(list), *response.mutable_jobs()));
  return response;
}

}  // namespace slurmlens::api
