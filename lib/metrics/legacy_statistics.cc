#include <map>

#include "metrics/parts.h"

namespace slurmlens::metrics {

namespace {

// Fair Tree gives only users a factor. An account then has the mean of the users below it.
std::map<std::string_view, double> TopLevelFactors(const FairShares& read) {
  std::map<std::string_view, double> factors;
  for (auto account = read.rows.begin(); account != read.rows.end(); ++account) {
    if (account->depth > 1 || !account->user.empty()) continue;
    double sum = 0;
    int users = 0;
    for (auto row = account + 1; row != read.rows.end() && row->depth > account->depth; ++row) {
      if (row->user.empty() || row->is_further || !row->factor) continue;
      sum += *row->factor;
      ++users;
    }
    if (account->factor || users > 0)
      factors[account->account] = account->factor ? *account->factor : sum / users;
  }
  return factors;
}

}  // namespace

void AddLegacyStatistics(const Snapshot& snapshot, const View& view, Exposition& out) {
  if (const SchedulerStatistics* read = snapshot.scheduler.get()) {
    const std::pair<std::string, Figure> figures[] = {
        {"threads", read->threads},
        {"queue_size", read->agent_queue},
        {"dbd_queue_size", read->dbd_queue},
        {"last_cycle", read->main.last_micros},
        {"mean_cycle", read->main.mean_micros},
        {"cycle_per_minute", read->cycles_per_minute},
        {"backfill_last_cycle", read->backfill.last_micros},
        {"backfill_mean_cycle", read->backfill.mean_micros},
        {"backfill_depth_mean", read->backfill.mean_depth},
        {"backfilled_jobs_since_start_total", read->backfilled_since_start},
        {"backfilled_jobs_since_cycle_total", read->backfilled_since_reset},
        {"backfilled_heterogeneous_total", read->backfilled_components}};
    for (const auto& [name, figure] : figures) {
      out.StartLegacy("slurm_scheduler_" + name, "As sdiag prints it. Times are in microseconds.");
      if (figure) out.Add({}, *figure);
    }
  }
  if (const FairShares* read = FairSharesIn(snapshot, view)) {
    const std::map<std::string_view, double> factors = TopLevelFactors(*read);
    out.StartLegacy("slurm_account_fairshare",
                    "The fair-share factor of root and of top-level accounts.", "account");
    for (const auto& [account, factor] : factors) out.Add({account}, factor);
  }
}

}  // namespace slurmlens::metrics
