#pragma once

// The least change with which a job starts now.
//
// Each rejection suggests a smaller or shorter job. A change only lowers the score, so of the
// attempts that are tried from the highest score down, the first that starts is the best.

#include <functional>

#include "fit/search/search.h"

namespace slurmlens::fit {

struct Change {
  Attempt attempt;
  double kept_size = 1;  // The part of the job's size that is left.
  double kept_time = 1;  // The same for a time limit that was asked for.
};

// From 1 for no change down to 0 for one that is not allowed.
using Score = std::function<double(const Change&)>;

// Starts from each submission with the request's GPUs, and with each other model. It does not
// swap whole GPUs for MIG slices. It gives up after a bounded amount of work.
std::optional<Offer> FindLeastChange(Search& search, const Request& request,
                                     std::span<const Submission> submissions, const Score& score);

struct SmallerRequest {
  Request request;
  const PartitionPolicy* partition;  // One in which it starts.
};

// For a request that does not start now: the most similar one that does. `submissions` are the
// request's.
std::optional<SmallerRequest> FindSmallerRequest(Search& search, const Request& request,
                                                 std::vector<Submission> submissions);

}  // namespace slurmlens::fit
