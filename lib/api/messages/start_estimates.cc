#include "api/messages/start_estimates.h"

#include "usage/access/shown_starts.h"

namespace slurmlens::api {
namespace {

void FillScore(const StartTable& table, v1::StartScore& out) {
  const StartScore& score = table.score();
  out.set_starts(score.likely.tried);
  out.set_likely_right(score.likely.right);
  out.set_plan_right(score.plan.right);
  out.set_slurm_estimates(score.slurm.tried);
  out.set_slurm_right(score.slurm.right);
  out.set_latest_held(score.latest.right);
}

}  // namespace

void FillStartEstimate(const Context& context, std::string_view partition, int64_t now,
                       const PlannedWait& plan, v1::StartEstimate& out) {
  const usage::ShownStarts shown{context.visibility,
                                 IsOpen(context.visibility.jobs) ? std::nullopt : context.Uid()};
  const WaitEstimate estimate = context.history().starts->In(partition).Estimate(plan, shown);
  out.mutable_likely_time()->set_seconds(now + estimate.likely);
  out.mutable_latest_time()->set_seconds(now + estimate.latest);
  out.set_basis(estimate.is_from_history ? "history" : "plan");
  out.set_samples(estimate.samples);
}

void AddScores(const Context& context, v1::GetStatusResponse& out) {
  const StartHistory& starts = *context.history().starts;
  if (context.visibility.shows_start_scores()) {
    for (const auto& [partition, table] : starts.by_partition) {
      v1::StartScore& score = *out.add_start_scores();
      score.set_partition(partition);
      FillScore(*table, score);
    }
  }
  if (!context.visibility.shows_misjudgements()) return;
  for (const auto& [kind, misjudged] : starts.misjudgements) {
    v1::Misjudgement& message = *out.add_misjudgements();
    message.mutable_answer()->assign(NameOf(kind.first));
    message.set_reason(kind.second);
    message.set_jobs(misjudged.jobs);
    message.set_last_job_id(misjudged.last_job);
    message.mutable_last_time()->set_seconds(misjudged.last_time);
  }
}

}  // namespace slurmlens::api
