#pragma once

#include <absl/container/flat_hash_map.h>

#include "base/storage/interner.h"
#include "model/jobs/job.h"

namespace slurmlens {

// Copies jobs into an arena, so that they outlive their tables. Those must outlive the copier.
class JobCopier {
 public:
  explicit JobCopier(CompactArena& arena) : arena_(arena), interner_(arena) {}

  // Without what only the scheduler needs: options, placements and scheduled nodes.
  Job Copy(Job job);

 private:
  CompactNames Copy(CompactNames names);
  CompactPtr<JobResources> Copy(JobResources resources);
  CompactPtr<JobScript> Copy(JobScript script);
  CompactPtr<JobExtras> Copy(JobExtras extras);

  CompactArena& arena_;
  Interner interner_;
  // By the place of the original.
  absl::flat_hash_map<const void*, CompactNames> names_;
  absl::flat_hash_map<const void*, CompactList<TypedGpus>> gpu_types_;
};

}  // namespace slurmlens
