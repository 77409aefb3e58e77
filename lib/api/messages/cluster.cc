#include "api/messages/cluster.h"

#include "usage/counting/node_outage.h"

namespace slurmlens::api {
namespace {

using usage::State;

template <typename Message>
void FillCommonStates(const usage::Counts& counts, Message& out) {
  out.set_total(counts.total());
  out.set_allocated(counts[State::kAllocated]);
  out.set_idle(counts[State::kIdle]);
  out.set_planned(counts[State::kPlanned]);
  out.set_reserved(counts[State::kReserved]);
  out.set_powered_down(counts[State::kPoweredDown]);
  out.set_unavailable(counts[State::kUnavailable]);
}

void FillMemory(const usage::Counts& counts, v1::MemoryCounts& out) {
  out.set_total_bytes(counts.total());
  out.set_allocated_bytes(counts[State::kAllocated]);
  out.set_idle_bytes(counts[State::kIdle]);
  out.set_planned_bytes(counts[State::kPlanned]);
  out.set_reserved_bytes(counts[State::kReserved]);
  out.set_powered_down_bytes(counts[State::kPoweredDown]);
  out.set_unavailable_bytes(counts[State::kUnavailable]);
}

template <typename Message>
void FillResources(const usage::Resources& resources, Message& out) {
  FillCommonStates(resources.cpus, *out.mutable_cpus());
  FillMemory(resources.memory_bytes, *out.mutable_memory());
  Fill(resources.gpus, *out.mutable_gpus());
  for (const usage::ModelCounts& entry : resources.models) {
    v1::ModelGpus& model = *out.add_gpu_models();
    model.set_model(entry.model);
    Fill(entry.gpus, *model.mutable_gpus());
  }
}

void FillDemand(const usage::UsageTotals& jobs, const usage::Counts& gpus, v1::Partition& out) {
  const uint64_t eligible = jobs.eligible_gpus;
  out.set_pending_gpus(jobs.gpus.pending);
  out.set_eligible_gpus(eligible);
  out.set_missing_gpus(eligible - std::min(eligible, gpus[State::kIdle] + gpus[State::kPlanned]));
  if (gpus.usable() > 0)
    out.set_demand_ratio(static_cast<double>(eligible) / static_cast<double>(gpus.usable()));
}

}  // namespace

void Fill(const usage::Counts& counts, v1::GpuCounts& out) {
  FillCommonStates(counts, out);
  out.set_stranded(counts[State::kStranded]);
}

void Fill(const Context& context, const usage::NodeUsage& usage, v1::Node& out,
          const wire::FieldMask& mask) {
  const Node& node = *usage.node;
  out.set_name(node.name);
  if (!usage.details->address.empty()) out.set_address(usage.details->address);
  out.set_state(node.state);
  out.mutable_flags()->Add(node.flags.begin(), node.flags.end());
  out.set_available(usage.available());
  out.mutable_status()->assign(StatusOf(usage));
  if (!node.reason.empty()) out.set_reason(node.reason);
  if (!node.reason_user.empty()) out.set_reason_user(node.reason_user);
  if (const std::string_view outage = usage::OutageOf(node); !outage.empty()) {
    out.mutable_outage()->assign(outage);
    out.mutable_reason_class()->assign(usage::OutageClassOf(node.reason));
  }
  if (node.reason_time) out.mutable_reason_time()->set_seconds(*node.reason_time);
  if (IsOpen(context.visibility.partitions))
    out.mutable_partitions()->Add(node.partitions.begin(), node.partitions.end());
  out.mutable_features()->Add(node.features.begin(), node.features.end());
  if (context.data->queue && mask.Has(v1::Node::kJobIdsFieldNumber)) {
    for (const Job* job : context.data->queue->by_node[node.name]) {
      const bool there = job->phase == Phase::kRunning || job->phase == Phase::kSuspended;
      if (there && context.Sees(*job)) out.add_job_ids(ToString(job->id));
    }
  }
  FillResources(usage, out);
}

void Fill(const Context& context, const usage::PartitionUsage& usage, v1::Partition& out) {
  const Partition& partition = usage.partition;
  out.set_name(partition.name);
  if (!partition.state.empty()) out.set_state(partition.state);
  if (partition.hidden) out.set_hidden(*partition.hidden);
  if (partition.is_default) out.set_is_default(*partition.is_default);
  if (partition.max_time_seconds) out.set_max_time_seconds(*partition.max_time_seconds);
  if (context.data->queue && context.visibility.shows_job_totals())
    FillDemand(context.data->queue->totals.In(partition.name).all, usage.gpus, out);
  out.set_usable_gpus(usage.gpus.usable());
  out.set_node_count(usage.nodes.size());
  FillResources(usage, out);
}

}  // namespace slurmlens::api
