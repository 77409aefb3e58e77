#include "metrics/parts.h"

namespace slurmlens::metrics {
namespace {

using Value = std::optional<double>;

struct SourceMetric {
  KnownFamily family;
  Value (*value)(const SourceHealth&);
};

constexpr SourceMetric kMetrics[] = {
    {"slurmlens_source_up", [](const SourceHealth& source) -> Value { return source.up(); }},
    {"slurmlens_source_stale",
     [](const SourceHealth& source) -> Value { return source.freshness != Freshness::kFresh; }},
    {"slurmlens_source_last_success_timestamp_seconds",
     [](const SourceHealth& source) -> Value {
       if (!source.collected) return std::nullopt;
       return Seconds(source.collected->wall.time_since_epoch());
     }},
    {"slurmlens_source_duration_seconds",
     [](const SourceHealth& source) -> Value {
       return source.runs == 0 ? Value() : Seconds(source.duration);
     }},
    {"slurmlens_source_runs_total",
     [](const SourceHealth& source) -> Value { return static_cast<double>(source.runs); }},
    {"slurmlens_source_failures_total",
     [](const SourceHealth& source) -> Value { return static_cast<double>(source.failures); }},
    {"slurmlens_source_skipped_records", [](const SourceHealth& source) -> Value {
       return static_cast<double>(source.skipped.count);
     }}};

// The nodes and the jobs are read most often. Where files give them, the layout asks the
// controller.
bool IsControllerUnreachable(const Snapshot& snapshot) {
  const SourceHealth& nodes = snapshot.health(SourceId::kNodes);
  const SourceHealth& jobs = snapshot.health(SourceId::kJobs);
  const auto is_unanswered = [](const SourceHealth& source) {
    return !source.up() && std::ranges::any_of(source.commands, &CommandHealth::unanswered);
  };
  if (nodes.from_cache || jobs.from_cache) return is_unanswered(snapshot.health(SourceId::kLayout));
  // A slow `squeue` runs seldom, so only a reading since the nodes began to fail shows life.
  const bool has_jobs_since =
      jobs.up() && jobs.collected &&
      (!nodes.collected || jobs.collected->tick > nodes.collected->tick + nodes.period);
  return is_unanswered(nodes) && !has_jobs_since;
}

}  // namespace

std::string RenderSources(usage::DataView data, const View& view) {
  const Snapshot& snapshot = data.snapshot();
  Exposition out;
  out.Start("slurmlens_build_info");
  const ControllerConfig unknown;
  const ControllerConfig& config = snapshot.layout.config ? *snapshot.layout.config : unknown;
  out.Add({SLURMLENS_VERSION, config.slurm_version, config.cluster_name}, 1);
  for (const SourceMetric& metric : kMetrics) {
    out.Start(metric.family);
    for (const SourceHealth& source : snapshot.sources) {
      const Value value = metric.value(source);
      if (source.enabled && !source.absent && value) out.Add({source.name}, *value);
    }
  }
  out.Start("slurmlens_slurmctld_unreachable");
  out.Add({}, IsControllerUnreachable(snapshot));
  AddStatistics(snapshot, view, out);
  if (view.legacy) AddLegacyStatistics(snapshot, view, out);
  return std::move(out).Finish();
}

}  // namespace slurmlens::metrics
