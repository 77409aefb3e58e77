#include "fit/state/other_gres.h"

namespace slurmlens::fit {
namespace {

// A job's shares are on one GPU, unless the site says otherwise. Only one GPU of a node runs MPS.
GresOffered SharesOn(const NodeState& node, const NodeGres& gres, bool spreads) {
  uint64_t gpus = 0, unused = 0, shared = 0;
  for (const NodeGpus& own : node.node->gpus) {
    if (!gres.type.empty() && own.type != gres.type) continue;
    gpus += own.total;
    unused += own.total - own.allocated;
    shared += own.shared;
  }
  if (gpus == 0) return {};
  const uint64_t each = gres.total / gpus;
  const bool is_mps = gres.name == "mps";
  uint64_t held = 0;
  for (const NodeJob& other : node.jobs) held += SharesHeld(*other.job, gres.name);
  // 22.05 shows a GPU as unused as soon as one of the jobs that share it ends.
  const uint64_t unshown = Less(DivideUp(held, std::max<uint64_t>(each, 1)), shared);
  shared += unshown;
  unused = Less(unused, unshown);
  // Without a job that explains them, the shared GPUs may be full.
  const uint64_t left = held == 0 ? 0 : Less(shared * each, held);
  if (spreads && !is_mps) return {gres.total, gres.free.value_or(unused * each + left)};
  if (is_mps && shared > 0) return {each, left};
  if (gres.free) return {each, gres.free_on_one_gpu};
  return {each, unused > 0 ? each : DivideUp(left, std::max<uint64_t>(shared, 1))};
}

}  // namespace

GresOffered GresOn(const NodeState& node, const CountedItem& wanted, const Policy& policy) {
  GresOffered all;
  for (const NodeGres& gres : node.node->other_gres) {
    if (gres.name != wanted.name || (!wanted.type.empty() && gres.type != wanted.type)) continue;
    if (wanted.is_shared()) {
      const GresOffered one = SharesOn(node, gres, policy.scheduling().spreads_shards);
      all = {std::max(all.when_empty, one.when_empty), std::max(all.now, one.now)};
    } else {
      all = {all.when_empty + gres.total, all.now + gres.free.value_or(0)};
    }
  }
  return all;
}

GresNodes::GresNodes(const Inventory& inventory, std::span<const CountedItem> wanted, uint64_t tmp)
    : when_empty(inventory.all), now(inventory.all) {
  if (wanted.empty() && tmp == 0) return;
  inventory.all.ForEach([&](NodeId id) {
    const NodeState& node = inventory.nodes[id];
    if (node.details->tmp_bytes / kMiB < tmp) when_empty.Remove(id);
    for (const CountedItem& item : wanted) {
      const GresOffered offered = GresOn(node, item, inventory.policy);
      if (offered.when_empty < item.count) when_empty.Remove(id);
      if (offered.now < item.count) now.Remove(id);
    }
  });
  now &= when_empty;
}

int64_t GresNodes::FreeAt(const Inventory& inventory, NodeId node) const {
  const std::vector<NodeJob>& jobs = inventory.nodes[node].jobs;
  return now.Has(node) ? 0 : jobs.empty() || !when_empty.Has(node) ? kNoEnd : jobs.back().end;
}

uint64_t SharesHeld(const Job& job, std::string_view name) {
  if (name == "shard" && job.resources->shards > 0)
    return DivideUp(job.resources->shards, std::max<size_t>(job.nodes.size(), 1));
  const std::string_view asked = job.resources->gres_per_node;
  if (asked.find(name) == asked.npos) return 0;
  uint64_t count = 0;
  for (const CountedItem& item : ParseCountedList(asked).value_or(std::vector<CountedItem>()))
    count += item.name == name ? item.count : 0;
  return count;
}

}  // namespace slurmlens::fit
