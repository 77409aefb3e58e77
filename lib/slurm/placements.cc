#include "slurm/placements.h"

#include <map>

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/gres.h"
#include "slurm/hostlist.h"
#include "slurm/key_values.h"

namespace slurmlens::slurm {
namespace {

// Reads "Nodes=a[1-2] CPU_IDs=0-7,32-39 Mem=102400 GRES=gpu:a100:8(IDX:0-7)".
absl::Status AddPlacements(std::string_view line, const GpuGres& gpu_gres, Arena& arena,
                           std::vector<Placement>& placements) {
  KeyValues values;
  values.AddLine(line);
  ASSIGN_OR_RETURN(const auto nodes, ExpandHostlist(values["Nodes"]));
  ASSIGN_OR_RETURN(const auto cpus, ExpandIndices(values["CPU_IDs"]));
  ASSIGN_OR_RETURN(const std::vector<Gres> items, ParseGres(values["GRES"], gpu_gres));
  if (placements.size() + nodes.size() > kMaxHosts) return Invalid("too many nodes");
  std::vector<TypedGpus> gpus;
  std::vector<uint32_t> indices;
  for (Gres item : items) {
    if (!item.is_gpu) continue;
    gpus.push_back({arena.Copy(item.type), item.count});
    if (!ConsumePrefix(item.detail, "IDX:")) continue;
    const auto more = ExpandIndices(item.detail);
    if (more.ok() && more->size() == item.count)
      indices.insert(indices.end(), more->begin(), more->end());
  }
  std::ranges::sort(indices);
  Placement placement{.cpus = cpus.size(),
                      .memory_bytes = ParseScaled(values["Mem"], kMiB),
                      .gpus = arena.Copy(gpus),
                      .gpu_indices = arena.Copy(indices)};
  if (placement.memory_bytes == 0U) placement.memory_bytes.reset();  // Memory is not tracked.
  for (const std::string& node : nodes) {
    placement.node = arena.Copy(node);
    placements.push_back(placement);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PlacementTable> ParsePlacements(std::string_view output, const GpuGres& gpu_gres) {
  PlacementTable table;
  std::map<uint32_t, std::vector<Placement>> jobs;
  std::vector<Placement>* job = nullptr;
  bool follows_nodes = false;
  // A banner without a newline stands before the first record.
  const size_t start = std::min(output.find("JobId="), output.size());
  for (std::string_view line : Split(output.substr(start), "\r\n")) {
    const bool of_nodes = line.starts_with("     Nodes=");
    if (ConsumePrefix(line, "JobId=")) {
      if (const auto id = ParseNumber<uint32_t>(Cut(line, ' ').first)) job = &jobs[*id];
    } else if (of_nodes && job != nullptr) {
      // A second run of these lines means that a job's text imitates them. Adding a node without
      // a name makes the caller reject both runs.
      if (!job->empty() && !follows_nodes) job->emplace_back();
      // A line that cannot be read leaves the job short of a node, which its reader notices.
      AddPlacements(line, gpu_gres, table.arena, *job).IgnoreError();
    }
    follows_nodes = of_nodes;
  }
  if (jobs.empty()) return absl::DataLossError("there is no JobId in " + Quoted(output));
  for (const auto& [id, placements] : jobs)
    table.jobs.emplace_back(id, table.arena.Copy(placements));
  return table;
}

}  // namespace slurmlens::slurm
