#include "slurm/json/placements.h"

#include <map>

#include "base/hostlist.h"
#include "base/text.h"
#include "slurm/values/gres.h"

namespace slurmlens::slurm {
namespace {

uint32_t AllocatedCores(JsonValue node) {
  uint32_t count = 0;
  for (const JsonValue socket : node["sockets"].Items()) {
    for (const JsonValue core : socket["cores"].Items()) {
      if (core.Text().starts_with("allocated")) ++count;
    }
  }
  return count;
}

// From 22.05 to 23.11 a node lists only its cores. They give its CPUs if the job's CPUs are a whole
// multiple of all its cores.
void SetCpusFromCores(const std::vector<JsonValue>& nodes, uint32_t job_cpus,
                      std::vector<Placement>& placements) {
  uint32_t cores = 0;
  for (const JsonValue node : nodes) cores += AllocatedCores(node);
  if (cores == 0 || job_cpus == 0 || job_cpus % cores != 0) return;
  for (size_t i = 0; i < nodes.size(); ++i)
    placements[i].cpus = AllocatedCores(nodes[i]) * (job_cpus / cores);
}

}  // namespace

absl::StatusOr<std::string> HeldGres(JsonValue job, const GpuGres& gpu_gres) {
  std::map<std::pair<std::string_view, std::string_view>, uint64_t> sums;
  for (const JsonValue detail : job["gres_detail"].Items()) {
    ASSIGN_OR_RETURN(const std::vector<Gres> items, ParseGres(detail.Text(), gpu_gres));
    for (const Gres& gres : items) sums[{gres.name, gres.type}] += gres.count;
  }
  std::vector<std::string> items;
  for (const auto& [kind, count] : sums) {
    if (count == 0) continue;
    items.push_back(
        fmt::format("{}{}{}:{}", kind.first, kind.second.empty() ? "" : ":", kind.second, count));
  }
  return Join(items, ",");
}

absl::StatusOr<CompactList<Placement>> JsonPlacements(JsonValue job, const JobFields& fields,
                                                      JobTableBuilder& builder) {
  const CompactList<Placement> none;
  const JsonValue resources = job["job_resources"];
  const std::vector<JsonValue> nodes =
      resources["nodes"]["allocation"].Or(resources["allocated_nodes"]).Items();
  if (nodes.empty()) return none;
  ASSIGN_OR_RETURN(const std::vector<std::string> hosts, ExpandHostlist(fields.nodes));
  if (hosts.size() != nodes.size()) return none;
  const std::vector<JsonValue> details = job["gres_detail"].Items();
  const bool has_details = details.size() == nodes.size();
  ASSIGN_OR_RETURN(const Resources total, ParseResources(fields.resources, builder.gpu_gres()));
  if (!has_details && total.gpus > 0) return none;  // Slurm drops the details of an ended job.

  std::vector<Placement> placements(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const JsonValue node = nodes[i];
    Placement& placement = placements[i];
    const std::string_view name = node["name"].Or(node["nodename"]).Text();  // 21.08 has neither.
    placement.node = builder.Intern(name.empty() ? hosts[i] : name);
    placement.cpus = node["cpus"]["count"].Or(node["cpus"]).Number();
    const auto memory =
        node["memory"]["allocated"].Or(node["memory_allocated"]).Or(node["memory"]).Mebibytes();
    if (memory > 0U) placement.memory_bytes = memory;  // It is 0 where memory is not tracked.
    if (has_details)
      RETURN_IF_ERROR(
          SetHeldGpus(details[i].Text(), builder.gpu_gres(), builder.arena(), placement));
  }
  if (!placements[0].cpus) SetCpusFromCores(nodes, total.cpus.value_or(0), placements);
  return builder.arena().Copy(placements);
}

}  // namespace slurmlens::slurm
