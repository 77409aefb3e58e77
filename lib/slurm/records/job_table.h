#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/status.h"
#include "base/storage/interner.h"
#include "model/jobs/job.h"
#include "slurm/records/resource_cache.h"
#include "slurm/values/scalars.h"
#include "slurm/values/tres.h"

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
  std::string_view cpus_per_gres;
  std::string_view exclusivity;  // USER, or from 26.05 NODE.
  uint64_t tmp_bytes = 0;
  uint32_t cpus_per_task = 0;
  uint32_t min_cpus = 0;
  uint32_t threads_per_core = 0;
  bool contiguous = false;
  bool exclusive = false;
  bool oversubscribes = false;
  std::optional<bool> has_script;
  std::optional<uint32_t> run_seconds;
  ResourceFields resources;
  std::optional<ExitStatus> exit_status;
  bool owns_nodes = false;
  bool is_one_run = false;  // So REQUEUED is its outcome, and does not mean that it waits.
  // The job's shared parts, with what needs no more reading.
  JobResources job_resources;
  JobScript script;
  JobExtras extras;
};

// Gathers jobs into a JobTable. Text and shared parts are stored once, however many jobs have them.
class JobTableBuilder {
 public:
  explicit JobTableBuilder(GpuGres gpu_gres) : gpu_gres_(std::move(gpu_gres)) {}
  JobTableBuilder(const JobTableBuilder&) = delete;

  // Adds `job` with the rest of its values taken from `fields`. The handles already in either must
  // be from Intern or arena().
  absl::Status Add(Job job, const JobFields& fields);
  JobTable Build(Skipped skipped) &&;

  CompactText Intern(std::string_view text) { return interner_.Intern(text); }
  CompactArena& arena() { return table_.arena; }
  const GpuGres& gpu_gres() const { return gpu_gres_; }

 private:
  absl::Status Complete(Job& job, const JobFields& fields);
  absl::Status SetResources(Job& job, const JobFields& fields);
  void SetOptions(Job& job, const JobFields& fields, std::string_view gpu_gres);
  void SetScript(Job& job, const JobFields& fields);
  CompactNames InternWords(std::string_view text);
  absl::StatusOr<CompactNames> InternHosts(std::string_view hostlist);
  void JoinChunks();

  const GpuGres gpu_gres_;
  JobTable table_;
  // One growing vector would hold every job twice each time that it moved.
  std::vector<std::vector<Job>> chunks_;
  Interner interner_{table_.arena};
  ResourceCache resources_{gpu_gres_, table_.arena};
  absl::flat_hash_map<std::string_view, CompactNames> word_lists_;
  absl::flat_hash_map<std::string_view, CompactNames> host_lists_;
  // By the places of its interned parts, and its numbers.
  using OptionsKey = std::tuple<std::array<const void*, 5>, std::array<uint32_t, 11>>;
  absl::flat_hash_map<OptionsKey, CompactPtr<JobOptions>> options_;
  size_t host_count_ = 0;
};

}  // namespace slurmlens::slurm
