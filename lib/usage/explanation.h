#pragma once

#include <string>

#include "usage/queue_totals.h"

namespace slurmlens::usage {

// Why a pending job waits, and when and where Slurm expects it to start, in whole sentences.
// Without `totals` it does not say how many jobs are ahead.
std::string Explain(const Job& job, const QueueTotals* totals);

// The same for a job's cause. Empty for kNone.
std::string_view Explain(Cause cause);

}  // namespace slurmlens::usage
