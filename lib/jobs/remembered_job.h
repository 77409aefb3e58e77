#pragma once

#include <vector>

#include "call/context.h"

namespace slurmlens::jobs {

// What the history has of one id, as far as the caller may see it. The records are valid while the
// history's table is.
struct RememberedJob {
  // `queued` has the controller's records with the id's number, which tell its job from older ones.
  RememberedJob(const Context& context, const JobId& id, std::span<const Job> queued);

  std::vector<Job> records;  // Finished, and ascending by KeyOf.
  // No member and no later run had ended unseen when the snapshot was taken.
  bool is_whole = false;
  bool lacks_signal = false;  // Of some record. A lookup in accounting has it.
};

// Gives a record of accounting what the controller said of the same run: its true exit code and its
// log files.
void ImproveFromHistory(const Context& context, Job& accounted, CompactArena& arena);

}  // namespace slurmlens::jobs
