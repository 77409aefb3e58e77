#include "fit/state/inventory.h"

#include <map>

#include "fit/state/node_jobs.h"
#include "fit/state/reservations.h"

namespace slurmlens::fit {
namespace {

bool HasAny(const Node& node, std::initializer_list<std::string_view> flags) {
  return std::ranges::any_of(node.flags, [&](const auto& flag) { return Contains(flags, flag); });
}

Readiness ReadinessOf(const Node& node) {
  const bool off = HasAny(node, {"POWERED_DOWN", "POWERING_UP"});
  const bool working = node.state == "IDLE" || node.state == "MIXED" || node.state == "ALLOCATED";
  const bool stopping =
      HasAny(node, {"POWERING_DOWN"}) || (node.state == "IDLE" && HasAny(node, {"POWER_DOWN"}));
  if (!working || HasAny(node, {"DRAIN", "FAIL", "REBOOT_ISSUED", "INVALID_REG", "BLOCKED"}) ||
      (HasAny(node, {"NOT_RESPONDING"}) && !off && !stopping)) {
    return Readiness::kDown;
  }
  if (stopping || HasAny(node, {"COMPLETING"})) return Readiness::kSoon;
  return off ? Readiness::kMustBoot : Readiness::kReady;
}

NodeState StateOf(const Node& node, const NodeDetails& details, const Policy& policy) {
  NodeState state{
      .cpus_per_core = details.cpus_per_core,
      .restricted_cpus_per_gpu = details.restricted_cores_per_gpu * details.cpus_per_core,
      .readiness = ReadinessOf(node),
      .reserved = HasAny(node, {"RESERVED", "MAINTENANCE"}),
      .has_label = !details.owner.empty() || !details.mcs_label.empty(),
      .node = &node,
      .details = &details};
  state.total.cpus = details.effective_cpus.value_or(node.cpus);
  state.total.memory = Less(node.memory_bytes, details.system_memory_bytes) / kMiB;
  state.free.cpus = node.state == "ALLOCATED" ? 0 : Less(state.total.cpus, node.allocated_cpus);
  state.free.memory = Less(state.total.memory, node.allocated_memory_bytes / kMiB);
  for (const NodeGpus& gpus : node.gpus) {
    state.total.gpus += gpus.total;
    state.free.gpus += gpus.total - gpus.allocated;
  }
  if (policy.scheduling().allocates_sockets) {
    state.cpus_per_unit = std::max<uint32_t>(state.total.cpus / details.sockets, 1);
  } else if (policy.config() != nullptr && policy.config()->allocates_cores) {
    state.cpus_per_unit = details.cpus_per_core;
  }
  return state;
}

GpuKind& KindLike(Inventory& inventory, GpuKind wanted) {
  for (GpuKind& kind : inventory.kinds) {
    if (std::tie(kind.model, kind.gres, kind.type, kind.feature) ==
        std::tie(wanted.model, wanted.gres, wanted.type, wanted.feature)) {
      return kind;
    }
  }
  wanted.nodes = inventory.NoNodes();
  return inventory.kinds.emplace_back(std::move(wanted));
}

void AddGpus(Inventory& inventory, NodeId id, const usage::CountingRules& rules) {
  NodeState& state = inventory.nodes[id];
  for (const NodeGpus& gpus : state.node->gpus) {
    if (gpus.total == 0) continue;
    GpuKind wanted{
        .model = ModelOf(*state.node, gpus, rules), .gres = gpus.gres, .type = gpus.type};
    for (const std::string& feature : state.node->features) {
      if (gpus.type.empty() && wanted.feature.empty() && EqualsIgnoringCase(feature, wanted.model))
        wanted.feature = feature;
    }
    GpuKind& kind = KindLike(inventory, std::move(wanted));
    kind.nodes.Add(id);
    KindLike(inventory, {.gres = gpus.gres}).nodes.Add(id);
    inventory.with_gpus.Add(id);
    state.gpus.push_back({&kind, gpus.total, gpus.total - gpus.allocated});
  }
}

void NumberHardware(Inventory& inventory) {
  using Gpus = std::vector<std::pair<const GpuKind*, uint32_t>>;
  std::map<std::tuple<NodeResources, std::array<uint32_t, 5>, Gpus>, uint32_t> numbers;
  for (const NodeState& state : inventory.nodes) {
    Gpus gpus;
    for (const GpusOfKind& one : state.gpus) gpus.emplace_back(one.kind, one.total);
    const std::array<uint32_t, 5> cores = {
        state.cpus_per_unit, state.cpus_per_core, state.details->sockets,
        state.details->restricted_cores_per_gpu, state.node->gpu_sockets};
    inventory.hardware.push_back(
        numbers.try_emplace({state.total, cores, std::move(gpus)}, numbers.size()).first->second);
  }
  inventory.hardware_count = numbers.size();
  // With more, going through the sets takes longer than going through the nodes.
  if (numbers.size() > 64) return;
  inventory.hardware_nodes.assign(numbers.size(), inventory.NoNodes());
  for (NodeId id = 0; id < inventory.nodes.size(); ++id)
    inventory.hardware_nodes[inventory.hardware[id]].Add(id);
}

}  // namespace

GpusOfKind NodeState::Count(const GpuKind& kind) const {
  GpusOfKind sum{&kind, 0, 0};
  for (const GpusOfKind& one : gpus) {
    if (one.kind != &kind && !(kind.is_any() && one.kind->gres == kind.gres)) continue;
    sum.total += one.total;
    sum.free += one.free;
  }
  sum.free = std::min<uint64_t>(sum.free, free.gpus);
  return sum;
}

const Inventory& Inventory::Of(usage::DataView data) { return data.Table<Inventory>(); }

void Totals::Add(const NodeState& node) {
  ++nodes;
  cpus += node.total.cpus;
  memory += node.total.memory;
  most_cpus = std::max(most_cpus, node.total.cpus);
  if (first == nullptr || node.position < first->position) first = &node;
  for (const GpusOfKind& own : node.gpus) gpus[own.kind] += own.total;
}

Inventory::Inventory(usage::DataView data) : policy(Policy::Of(data)) {
  const auto add = [&](const Node& node, const NodeDetails& details) {
    if (HasAny(node, {"EXTERNAL"})) return;
    nodes.push_back(StateOf(node, details, policy));
    nodes.back().position = nodes.size() - 1;
  };
  nodes.reserve(data.cluster()->nodes().size());
  for (const usage::NodeUsage& usage : data.cluster()->nodes()) add(*usage.node, *usage.details);
  if (data.hidden_nodes()) {
    for (const Node& node : data.hidden_nodes()->nodes) {
      if (data.cluster()->FindNode(node.name) == nullptr) add(node, node.details);
    }
  }
  std::ranges::stable_sort(nodes, {}, [](const NodeState& node) {
    return std::tuple(node.total.gpus > 0, node.free.gpus, node.free.cpus, node.free.memory);
  });
  all = up = ready = booting = unused = planned = with_gpus = with_free_gpus = with_reservations =
      powering_down = with_sockets_in_use = with_bound_gpus = NoNodes();
  partition_nodes.assign(policy.partitions().size(), all);
  partition_totals.resize(partition_nodes.size());
  for (NodeId id = 0; id < nodes.size(); ++id) {
    const Node& node = *nodes[id].node;
    by_name[node.name] = id;
    all.Add(id);
    if (nodes[id].readiness != Readiness::kDown) up.Add(id);
    if (nodes[id].readiness == Readiness::kReady) ready.Add(id);
    if (nodes[id].readiness == Readiness::kMustBoot) booting.Add(id);
    if (HasAny(node, {"PLANNED"})) planned.Add(id);
    if (nodes[id].free.gpus > 0) with_free_gpus.Add(id);
    if (nodes[id].reserved) with_reservations.Add(id);
    if (nodes[id].readiness == Readiness::kSoon && HasAny(node, {"POWERING_DOWN", "POWER_DOWN"}))
      powering_down.Add(id);
    if (node.gpu_sockets > 0) with_bound_gpus.Add(id);
    AddGpus(*this, id, data.cluster()->rules());
    for (const std::string& feature : node.features)
      by_feature.try_emplace(feature, nodes.size()).first->second.Add(id);
    for (const std::string& name : node.partitions) {
      if (const PartitionPolicy* partition = policy.FindPartition(name)) {
        partition_nodes[partition->position].Add(id);
        partition_totals[partition->position].Add(nodes[id]);
      }
    }
    totals.Add(nodes[id]);
  }
  NumberHardware(*this);
  if (data.reservations()) AddReservations(*this, *data.reservations());
  if (data.queue()) AddNodeJobs(data.queue()->index.table(), *this);
  all.ForEach([&](NodeId id) {
    if (!nodes[id].in_use()) unused.Add(id);
    if (nodes[id].free.cpus < nodes[id].total.cpus && nodes[id].details->sockets > 1)
      with_sockets_in_use.Add(id);
  });
  for (const PartitionPolicy& partition : policy.partitions()) {
    const std::string& name = partition.rules->topology;
    if (!networks.contains(name)) networks[name] = MakeNetwork(*this, data.topologies(), name);
  }
}

NodeSet Inventory::NodesWith(std::string_view feature) const {
  const auto found = by_feature.find(feature);
  return found == by_feature.end() ? NoNodes() : found->second;
}

std::optional<NodeId> Inventory::FindNode(std::string_view name) const {
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

const ReservedNodes* Inventory::FindReservation(std::string_view name) const {
  const auto found = std::ranges::find_if(
      reservations, [&](const ReservedNodes& one) { return one.reservation->name == name; });
  return found == reservations.end() ? nullptr : &*found;
}

}  // namespace slurmlens::fit
