#include "api/messages/gpu_usage.h"

#include <cmath>

#include "api/messages/freshness.h"
#include "base/utf8.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxNodesNamed = 10;

// By usage::Doubt.
constexpr std::string_view kDoubtClauses[] = {
    "",
    "the job has not yet run for a whole window",
    "the job was suspended within the window",
    "a shared GPU's use cannot be told apart by job",
    "the node has MIG slices",
    "it is not known which of the node's GPUs the job holds",
    "Prometheus lacks samples for the whole window",
    "Slurm and the exporter may number the node's GPUs differently",
    "the queue has not been read lately",
    "the exporter gives values that cannot be a GPU's use"};
static_assert(std::size(kDoubtClauses) == std::size(usage::kDoubtNames));

void AddUnusedByNode(const usage::JobGpuUse& use, v1::GpuUsage& out) {
  for (size_t i = 0; i < use.by_node.size() && !use.lacks_order; ++i) {
    if (use.by_node[i].unused == 0) continue;
    v1::NodeGpuIndices& node = *out.add_unused_by_node();
    node.mutable_node()->assign(use.job->nodes[i]);
    ForEachIndex(use.by_node[i].unused, [&](uint32_t index) { node.add_gpu_indices(index); });
  }
}

void WarnOfMismatches(const Context& context, const usage::GpuUse& use, v1::Snapshot& out) {
  const std::span<const std::string> nodes = use.mismatched_nodes;
  if (nodes.empty() || !IsOpen(context.visibility.nodes)) return;
  AddWarning("gpu_mismatch",
             fmt::format("a GPU that Slurm calls free is busy on {} ({}{}), so no job there is "
                         "judged; Slurm may number GPUs otherwise than the exporter does",
                         Plural(nodes.size(), "node"),
                         Join(nodes.first(std::min(nodes.size(), kMaxNodesNamed)), ", "),
                         nodes.size() > kMaxNodesNamed ? ", ..." : ""),
             out);
}

void WarnIfNothingMatches(const Context& context, const usage::GpuUse& use, v1::Snapshot& out) {
  const auto& hosts = use.measurements->hosts;
  if (hosts.empty()) {
    AddWarning("no_gpu_samples",
               "Prometheus has no series of GPUs' use; check --gpu-usage-exporter or "
               "--gpu-usage-query",
               out);
  } else if (use.measured_nodes == 0) {
    const std::string one = Quoted(use.unmatched_hosts[0]);
    AddWarning("no_gpu_samples",
               fmt::format("none of the hosts in Prometheus's series is a GPU node here{}",
                           context.visibility.shows_everything() ? "; one is " + one : ""),
               out);
  } else if (!use.unmatched_hosts.empty() && use.has_unmeasured_node) {
    const std::string one = Quoted(use.unmatched_hosts[0]);
    AddWarning("unmatched_hosts",
               fmt::format("Prometheus has GPUs on {} that no GPU node here matches{}",
                           Plural(use.unmatched_hosts.size(), "host"),
                           context.visibility.shows_everything() ? "; one is " + one : ""),
               out);
  }
}

}  // namespace

void FillGpuUsage(const Context& context, std::span<const Job* const> records, v1::Job& out) {
  const usage::GpuUse* all = context.data->measured_use();
  if (all == nullptr) return;
  out.clear_gpu_usage();
  double busy = 0;
  UnixTime unused_since = ToUnixTime(all->measurements->time - all->measurements->window);
  std::optional<uint64_t> memory = 0;
  for (const Job* record : records) {
    const usage::JobGpuUse* use = all->Find(*record);
    if (use == nullptr) continue;
    v1::GpuUsage& sum = *out.mutable_gpu_usage();
    sum.set_measured_gpus(sum.measured_gpus() + use->measured);
    sum.set_unused_gpus(sum.unused_gpus() + use->unused);
    sum.set_unmeasured_gpus(sum.unmeasured_gpus() + use->unmeasured);
    if (use->doubt != usage::Doubt::kNone && !sum.has_unmeasured_reason()) {
      const auto doubt = static_cast<size_t>(use->doubt);
      sum.mutable_unmeasured_reason()->assign(usage::kDoubtNames[doubt]);
      sum.mutable_unmeasured_explanation()->assign(kDoubtClauses[doubt]);
    }
    if (use->unused > 0) {
      const SampledUse* sampled = context.history().SamplesOf(*record);
      unused_since = std::min(unused_since, sampled != nullptr && sampled->unused_since != 0
                                                ? sampled->unused_since
                                                : unused_since);
    }
    if (records.size() == 1) AddUnusedByNode(*use, sum);
    busy += use->busy;
    memory =
        memory && !use->lacks_memory ? std::optional(*memory + use->memory_bytes) : std::nullopt;
  }
  if (!out.has_gpu_usage()) return;
  v1::GpuUsage& sum = *out.mutable_gpu_usage();
  sum.set_window_seconds(all->measurements->window_seconds());
  SetTime(all->measurements->time, *sum.mutable_measured_at());
  sum.set_stale(context.snapshot().health(SourceId::kGpuUsage).freshness != Freshness::kFresh);
  if (sum.measured_gpus() == 0) return;
  if (sum.unused_gpus() > 0) sum.mutable_unused_since()->set_seconds(unused_since);
  sum.set_busy_ratio(std::round(1e4 * busy / sum.measured_gpus()) / 1e4);
  if (memory) sum.set_memory_bytes(*memory);
}

void AddPrometheusWarnings(const Context& context, v1::Snapshot& out) {
  const usage::GpuUse* use = context.data->measured_use();
  if (use == nullptr) return;
  for (const std::string& warning : use->measurements->warnings) {
    AddWarning("prometheus_warning",
               context.visibility.shows_everything()
                   ? "the GPUs' measurements come with a warning: " + warning
                   : "the GPUs' measurements come with a warning, which admins see",
               out);
  }
}

void WarnOfGpuUsage(const Context& context, v1::Snapshot& out) {
  for (const SourceId id : {SourceId::kGpuUsage, SourceId::kGpuIndices})
    WarnOfSource(context, id, context.visibility.shows_everything(), out);
  AddPrometheusWarnings(context, out);
  if (const usage::GpuUse* use = context.data->measured_use()) {
    WarnIfNothingMatches(context, *use, out);
    WarnOfMismatches(context, *use, out);
  }
}

}  // namespace slurmlens::api
