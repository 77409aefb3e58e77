#include "metrics/parts.h"

namespace slurmlens::metrics {
namespace {

constexpr std::pair<std::string_view, Hits StartScore::*> kEstimates[] = {
    {"likely", &StartScore::likely}, {"plan", &StartScore::plan}, {"slurm", &StartScore::slurm}};

void AddStartScores(const StartHistory& starts, Exposition& out) {
  const auto each_estimate = [&](auto value) {
    for (const auto& [partition, table] : starts.by_partition) {
      for (const auto& [name, member] : kEstimates) {
        if (const Hits& hits = table->score().*member; hits.tried > 0)
          out.Add({partition, name}, value(hits));
      }
    }
  };
  out.Start("slurmlens_start_estimates_scored");
  each_estimate([](const Hits& hits) { return hits.tried; });
  out.Start("slurmlens_start_estimates_right_ratio");
  each_estimate([](const Hits& hits) { return hits.ratio(); });
  out.Start("slurmlens_start_bound_held_ratio");
  for (const auto& [partition, table] : starts.by_partition)
    out.Add({partition}, table->score().latest.ratio());
}

}  // namespace

std::string RenderStarts(usage::DataView data, const View& view) {
  const StartHistory* starts = data.starts();
  if (starts == nullptr) return "";
  Exposition out;
  if (view.visibility.shows_start_scores()) AddStartScores(*starts, out);
  if (view.visibility.shows_misjudgements()) {
    out.Start("slurmlens_fit_misjudged_jobs_total");
    for (const auto& [kind, misjudged] : starts->misjudgements)
      out.Add({NameOf(kind.first), kind.second}, misjudged.jobs);
  }
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
