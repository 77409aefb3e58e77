#include "api/messages/history_gaps.h"

#include "api/messages/freshness.h"

namespace slurmlens::api {

void WarnOfGaps(const Context& context, v1::Snapshot& out) {
  const History& history = context.history();
  const SourceHealth& health = context.snapshot().health(SourceId::kHistory);
  WarnOfDatabase(context, out);
  if (!context.HistoryIsCurrent() && history.problem.empty())
    AddWarning("partial_history", "the history has yet to take in the last reading of the queue",
               out);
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

}  // namespace slurmlens::api
