#pragma once

// The whole answer to a request: each partition's best offer, or else when and why not.

#include <vector>

#include "fit/search/search.h"

namespace slurmlens::fit {

// It points into the submissions and the context's data.
struct Answer {
  std::vector<Offer> offers;  // One for each partition, the best first.
  // The rest is only for a request without offers.
  std::vector<Offer> later;           // Likewise, the earliest first.
  std::vector<Rejection> rejections;  // Those that tell the most first.
};

std::vector<Offer> FindOffers(Search& search, const Request& request,
                              std::span<const Submission> submissions);
Answer FindAnswer(Search& search, const Request& request, std::span<const Submission> submissions);

// The kinds that stand for the request in a partition: those that it names, or any model of each
// GRES. Only null for a job without GPUs.
std::vector<const GpuKind*> KindsFor(const Inventory& inventory, const Request& request,
                                     const PartitionPolicy& partition);

std::optional<bool> IsPreemptible(const FitContext& context, const Submission& submission);

}  // namespace slurmlens::fit
