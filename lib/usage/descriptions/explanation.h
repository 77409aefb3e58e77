#pragma once

#include <string>

#include "model/jobs/job.h"

namespace slurmlens::usage {

// Why a pending job waits, and when and where Slurm expects it to start, in whole sentences.
// `turn` is a clause on the jobs ahead, and `numbers` are sentences on what holds it back. It has
// the marks of base/mentions.h.
std::string Explain(const Job& job, std::string_view turn = {}, std::string_view numbers = {});

// The same for a job's cause. Empty for kNone.
std::string_view Explain(Cause cause);

}  // namespace slurmlens::usage
