#pragma once

// How a job ended, in words.

#include <string>

#include "model/jobs/job_detail.h"

namespace slurmlens::usage {

// "exit code 3", "exit code 9 or 137" or "signal 15". Empty if there is neither.
std::string ExitText(const Job& job);
std::string ExitText(const Step& step);

// The owner's name, "root" or a uid. Empty if it is not known.
std::string CancelledBy(const Job& job);

// What its state and exit code do not tell, in whole sentences. Empty if there is nothing.
std::string ExplainEnd(const Job& job);

// Why it failed or was cancelled, in a few words. Empty for any other job, and if it is not known.
std::string EndCause(const Job& job);

// "was preempted and requeued", for the run after which a job went back to the queue.
std::string DescribeRequeue(const Job& run);

// Slurm also gives TIMEOUT to a job that it kills for a spent GrpTRESMins or GrpWall, or at the end
// of its reservation. Nothing if the job did not time out, or its run time is not known.
std::optional<bool> ReachedTimeLimit(const Job& job);

}  // namespace slurmlens::usage
