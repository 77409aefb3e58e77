#pragma once

#include <memory>
#include <vector>

#include "collect/lookups/polled_job.h"
#include "usage/descriptions/description.h"

namespace slurmlens::jobs {

// How long a job's end may take to reach accounting while all is well.
inline constexpr Duration kAccountingLag = std::chrono::seconds(5);

// Callers who poll a job that the snapshot lacks share a lookup's result for this long.
inline constexpr Duration kResultLifetime = std::chrono::seconds(2);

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
  Moment observed;
  bool has_started = false;  // Any of it has had nodes, or all of it has finished.
  size_t signature = 0;      // SignatureOf the description.
  collect::JobSummary summary;
  const Job* blocked = nullptr;  // The pending record that is likeliest never to start, if any is.
  std::vector<const Step*> steps;
  std::vector<Warning> warnings;

  std::span<const Job> records;
  bool has_left_queue = false;   // The controller has none of those.
  std::vector<Job> own_records;  // Storage for `records`, where they were merged or added to.
  CompactArena own_extras;       // Storage for what was added to those.
  std::shared_ptr<const HistoryTable> history;  // Storage for the records that came from it.
  std::vector<std::shared_ptr<const collect::LookupResult>> results;  // Storage for the rest.
};

using ResolvedPtr = std::shared_ptr<const Resolved>;

}  // namespace slurmlens::jobs
