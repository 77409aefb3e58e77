#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "usage/counting/cluster.h"

namespace slurmlens::usage {

// How many GPUs of one model are free, and in what groups.
struct ModelOffer {
  std::string_view model;
  Counts gpus;
  std::set<uint32_t> requestable;  // 1, 2, 4, ... and each node's own count.
  uint32_t max_idle_on_node = 0;
  uint32_t idle_in_groups = 0;    // In whole groups of `min_per_node` on one node.
  uint32_t whole_idle_nodes = 0;  // Every GPU on them is idle, of any model.
  uint32_t idle_on_whole_nodes = 0;
};

// The models of `partition`, or of the whole cluster if that is null, in natural order.
std::vector<ModelOffer> OfferModels(const Cluster& cluster, const PartitionUsage* partition,
                                    uint32_t min_per_node);

}  // namespace slurmlens::usage
