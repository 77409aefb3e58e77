#pragma once

// Requests and fits in words, for people and for `sbatch`. No reservation or user is ever named.

#include "usage/fit.h"

namespace slurmlens::usage {

// Exact, as `sbatch --mem` takes it: "200G", "1500M".
std::string MemoryArgument(uint64_t bytes);

// Without --nodelist, so that the job can start elsewhere if the nodes are taken meanwhile.
std::vector<std::string> SbatchFlags(const JobRequest& request, const Fit& fit);

// "2 nodes with 8 a100 GPUs and 1 CPU each, in partition research, on a100-01 and a100-02".
std::string DescribeFit(const JobRequest& request, const Fit& fit);

// A sentence on Slurm's default memory, where the fit's flags need one. Else empty.
std::string_view DescribeDefaultMemory(const JobRequest& request, const Fit& fit);

// What is short for a request that does not fit, as a clause.
std::string DescribeShortage(std::span<const EligiblePartition> eligible_partitions,
                             std::span<const CandidateGroup> groups, const JobRequest& request);

}  // namespace slurmlens::usage
