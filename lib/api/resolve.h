#pragma once

// From a job's id to what is known of it: the snapshot first, then the controller, then accounting.

#include <memory>
#include <vector>

#include "api/context.h"
#include "usage/description.h"

namespace slurmlens::api {

struct JobQuery {
  // A miss or a failure counts only if it was observed from then on.
  Tick since;
  // Nothing observed before then will do.
  Tick not_before = Tick::min();
  bool detail = false;
};

// Valid while the Context's snapshot is.
struct Resolved {
  // Whether this cluster will never learn how the job ends.
  bool IsLost() const {
    return description.job.phase == Phase::kUnknown && description.job.cause != Cause::kNone;
  }

  usage::Description description;
  WallTime observed;
  std::vector<const Step*> steps;
  std::vector<Warning> warnings;

  std::span<const Job> records;
  std::vector<Job> own_records;  // Storage for `records`, where they were merged or added to.
  std::vector<std::vector<Placement>> own_placements;                 // Storage for theirs.
  std::vector<std::shared_ptr<const collect::LookupResult>> results;  // Storage for the rest.
};

// Returns NotYet after asking for a lookup. NOT_FOUND means that Slurm said so, or that the job is
// not the caller's to see.
Outcome<Resolved> Resolve(const Context& context, const JobId& id, const JobQuery& query);

// A result from `since` or later, which may be a failure, or NotYet.
Outcome<std::shared_ptr<const collect::LookupResult>> LookUp(const Context& context,
                                                             const collect::LookupKey& key,
                                                             Tick since);

// Why a lookup failed, without any of Slurm's output.
absl::Status LookupFailure(const collect::LookupResult& result);

// For a caller who has waited for lookups as long as is reasonable.
absl::Status LookupTimedOut();

}  // namespace slurmlens::api
