#include "slurm/commands/placements.h"

#include "base/text.h"
#include "base/utf8.h"
#include "slurm/text/key_values.h"
#include "slurm/values/gres.h"
#include "slurm/values/scalars.h"

namespace slurmlens::slurm {
namespace {

// Reads "Nodes=a[1-2] CPU_IDs=0-7,32-39 Mem=102400 GRES=gpu:a100:8(IDX:0-7)".
absl::Status AddPlacements(std::string_view line, const GpuGres& gpu_gres, CompactArena& arena,
                           std::vector<Placement>& placements) {
  KeyValues values;
  values.AddLine(line);
  ASSIGN_OR_RETURN(const auto nodes, ExpandHostlist(values["Nodes"]));
  ASSIGN_OR_RETURN(const auto cpus, ExpandIndices(values["CPU_IDs"]));
  if (placements.size() + nodes.size() > kMaxHosts) return Invalid("too many nodes");
  Placement placement{.cpus = cpus.size(), .memory_bytes = ParseScaled(values["Mem"], kMiB)};
  RETURN_IF_ERROR(SetHeldGpus(values["GRES"], gpu_gres, arena, placement));
  if (placement.memory_bytes == 0U) placement.memory_bytes.reset();  // Memory is not tracked.
  for (const std::string& node : nodes) {
    placement.node = arena.Copy(node);
    placements.push_back(placement);
  }
  return absl::OkStatus();
}

}  // namespace

void PlacementReader::Feed(std::string_view text) {
  for (size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
    ReadLine(unfinished_line_.empty() ? text.substr(0, end)
                                      : unfinished_line_.append(text.substr(0, end)));
    unfinished_line_.clear();
  }
  unfinished_line_ += text;
}

void PlacementReader::ReadLine(std::string_view line) {
  while (line.ends_with('\r')) line.remove_suffix(1);
  if (line.empty()) return;
  if (!has_record_) {
    if (first_line_.empty()) first_line_ = line;
    // A banner without a newline stands before the first record.
    line.remove_prefix(std::min(line.find("JobId="), line.size()));
  }
  if (line.starts_with("     Nodes=")) {
    // A line that cannot be read leaves the job short of a node, which its reader notices.
    if (id_) AddPlacements(line, gpu_gres_, table_.arena, run_).IgnoreError();
    return;
  }
  EndRun();
  if (!ConsumePrefix(line, "JobId=")) return;
  if (const auto id = ParseNumber<uint32_t>(Cut(line, ' ').first)) {
    has_record_ = true;
    id_ = is_wanted_(*id) ? id : std::nullopt;
  }
}

void PlacementReader::EndRun() {
  if (id_ && !run_.empty()) table_.jobs.emplace_back(*id_, table_.arena.Copy(run_));
  run_.clear();
}

absl::StatusOr<PlacementTable> PlacementReader::Finish() && {
  ReadLine(unfinished_line_);
  EndRun();
  if (!has_record_ && first_line_ != "No jobs in the system")
    return absl::DataLossError("there is no JobId in " + Quoted(first_line_));
  auto& jobs = table_.jobs;
  std::ranges::sort(jobs, {}, [](const auto& job) { return job.first; });
  for (size_t i = 1; i < jobs.size(); ++i) {
    if (jobs[i].first == jobs[i - 1].first) jobs[i].second = jobs[i - 1].second = {};
  }
  std::erase_if(jobs, [](const auto& job) { return job.second.empty(); });
  return std::move(table_);
}

}  // namespace slurmlens::slurm
