#include "usage/counting/gpu_models.h"

namespace slurmlens::usage {

std::vector<ModelOffer> OfferModels(const Cluster& cluster, const PartitionUsage* partition,
                                    uint32_t min_per_node) {
  const uint32_t group = std::max(min_per_node, 1U);
  std::vector<ModelOffer> offers;
  for (const ModelCounts& entry : partition ? partition->models : cluster.total().models)
    offers.push_back({.model = entry.model, .gpus = entry.gpus});
  const auto add = [&](const NodeUsage& node) {
    const bool offers_none =
        partition != nullptr && (partition->closed() || partition->Strands(node));
    for (const ModelCounts& entry : node.models) {
      ModelOffer& offer =
          *std::ranges::lower_bound(offers, entry.model, std::less<>(), &ModelOffer::model);
      const auto total = static_cast<uint32_t>(entry.gpus.total());
      const auto idle = static_cast<uint32_t>(offers_none ? 0 : entry.gpus[State::kIdle]);
      if (offer.requestable.insert(total).second) {
        for (uint32_t size = 1; size < total; size *= 2) offer.requestable.insert(size);
      }
      offer.max_idle_on_node = std::max(offer.max_idle_on_node, idle);
      offer.idle_in_groups += idle / group * group;
      if (idle == 0 || node.gpus[State::kIdle] < node.gpus.total()) continue;
      ++offer.whole_idle_nodes;
      offer.idle_on_whole_nodes += idle;
    }
  };
  if (partition != nullptr) {
    for (const NodeUsage* node : partition->nodes) add(*node);
  } else {
    for (const NodeUsage& node : cluster.nodes()) add(node);
  }
  std::ranges::sort(offers, NaturalLess, &ModelOffer::model);
  return offers;
}

}  // namespace slurmlens::usage
