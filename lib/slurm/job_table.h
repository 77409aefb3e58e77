#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/status.h"
#include "model/job.h"
#include "slurm/tres.h"
#include "slurm/values.h"

namespace slurmlens::slurm {

// The fields that every input has for a job, still as Slurm spells them.
struct JobFields {
  std::string_view task_list;  // Of an array's remainder.
  std::string_view state;
  std::string_view reason;
  std::string_view partitions;
  std::string_view nodes;
  std::string_view scheduled_nodes;
  std::string_view constraint;
  std::string_view batch_host;
  std::string_view sluid;
  std::string_view stdout_path;
  std::string_view stderr_path;
  std::string_view required_nodes;
  std::string_view excluded_nodes;
  std::string_view licenses;
  std::string_view exclusivity;  // USER, or from 26.05 NODE.
  uint32_t cpus_per_task = 0;
  bool exclusive = false;
  bool oversubscribes = false;
  std::optional<bool> has_script;
  ResourceFields resources;
  std::optional<ExitStatus> exit_status;
};

// Gathers jobs into a JobTable. Text is stored once, however many jobs have it.
class JobTableBuilder {
 public:
  explicit JobTableBuilder(GpuGres gpu_gres) : gpu_gres_(std::move(gpu_gres)) {}

  // Adds `job` with the rest of its values taken from `fields`. The text already in `job` must be
  // interned, and its placements in arena().
  absl::Status Add(Job job, const JobFields& fields);
  JobTable Build(Skipped skipped) &&;

  std::string_view Intern(std::string_view text);
  Arena& arena() { return table_.arena; }
  const GpuGres& gpu_gres() const { return gpu_gres_; }

 private:
  absl::Status Complete(Job& job, const JobFields& fields);
  absl::Status SetResources(Job& job, const JobFields& job_fields);
  void SetOptions(Job& job, const JobFields& fields, std::string_view gpu_gres);
  void SetLogPaths(Job& job, const JobFields& fields);
  Names InternWords(std::string_view text);
  absl::StatusOr<Names> InternHosts(std::string_view hostlist);

  const GpuGres gpu_gres_;
  JobTable table_;
  absl::flat_hash_set<std::string_view> texts_;
  absl::flat_hash_map<std::string_view, Names> word_lists_;
  absl::flat_hash_map<std::string_view, Names> host_lists_;
  // By the places of its interned parts, and its numbers.
  using OptionsKey = std::tuple<std::array<const void*, 4>, std::array<uint32_t, 7>>;
  absl::flat_hash_map<OptionsKey, const JobOptions*> options_;
  size_t host_count_ = 0;
};

}  // namespace slurmlens::slurm
