#include "doctor/checks.h"
#include "fit/search/unchecked.h"
#include "history/starts/fit_check.h"
#include "store/database.h"
#include "store/folder.h"

namespace slurmlens::doctor {
namespace {

constexpr std::string_view kFit = "fit";
constexpr UnixTime kMisjudgementLasts = 7 * 24 * 3600;
constexpr std::string_view kMisjudgementCure =
    "The fit may misjudge a setting of this site. Compare `slurmlens job` with `scontrol show "
    "job`.";

// Each of these two returns whether it has warned.
bool WarnOfStuckJobs(const Context& context, const usage::PrivacyPolicy& policy) {
  if (!context.history().queue || !history::WatchedQueue::CanWatch(*context.data, policy))
    return false;
  std::map<std::string, std::vector<const Job*>> by_reason;
  for (const Job* job : FindStuckJobs(history::WatchedQueue(*context.data, context.history().now)))
    by_reason[history::ShortReasonOf(*job)].push_back(job);
  for (const auto& [reason, jobs] : by_reason) {
    ReportWarning(
        kFit,
        fmt::format("by its rules {} should have started, such as {}; Slurm's reason is {}",
                    Plural(jobs.size(), "waiting job"), ToString(jobs[0]->id), reason),
        kMisjudgementCure);
  }
  return !by_reason.empty();
}

bool WarnOfMisjudgements(const Misjudgements& all, UnixTime now) {
  bool has_warned = false;
  for (const auto& [kind, misjudged] : all) {
    if (misjudged.last_time + kMisjudgementLasts < now) continue;
    ReportWarning(kFit,
                  fmt::format("{} {}; Slurm's reason was {}, and the last was job {} at {}",
                              Plural(misjudged.jobs, "job"),
                              kind.first == WrongAnswer::kFits
                                  ? "stayed waiting although the answer was that they fit"
                                  : "started although the answer was never",
                              kind.second, misjudged.last_job, FormatUnixTime(misjudged.last_time)),
                  kMisjudgementCure);
    has_warned = true;
  }
  return has_warned;
}

// Nothing if the daemon has left no database that can be read.
std::optional<Misjudgements> StoredMisjudgements(const std::string& folder) {
  std::optional<Misjudgements> all;
  if (folder.empty()) return all;
  store::Database::Peek(store::DatabaseIn(folder), [&](store::Connection& connection) {
    all = store::ReadMisjudgements(connection);
  }).IgnoreError();
  return all;
}

}  // namespace

void CheckFit(const Context& context, const Options& options) {
  if (!context.data->cluster || !context.snapshot().layout.config)
    return ReportUnknown(kFit, "the nodes or the settings could not be read");
  const std::vector<std::string> unchecked = fit::UncheckedOfSite(*context.data);
  if (unchecked.empty())
    ReportGood(kFit, "it judges each setting that decides whether a job starts");
  for (const std::string& phrase : unchecked) ReportWarning(kFit, "it cannot judge " + phrase);

  const bool has_stuck_jobs = WarnOfStuckJobs(context, options.serving.policy);
  const std::optional<Misjudgements> stored =
      StoredMisjudgements(options.sources.history.state_dir);
  if (stored && !WarnOfMisjudgements(*stored, context.history().now) && !has_stuck_jobs)
    ReportGood(kFit, "the daemon has found no job misjudged in the last seven days");
}

}  // namespace slurmlens::doctor
