#include "usage/counting/memory_policy.h"

namespace slurmlens::usage {
namespace {

uint64_t SaturatedProduct(uint64_t bytes, uint64_t count) {
  uint64_t product = 0;
  return __builtin_mul_overflow(bytes, count, &product) ? UINT64_MAX : product;
}

uint64_t BytesOnNode(const MemoryAmount& amount, uint64_t cpus) {
  return SaturatedProduct(amount.bytes, amount.per_cpu ? cpus : 1);
}

}  // namespace

MemoryPolicy::MemoryPolicy(const Partition& partition, const ControllerConfig* config,
                           bool has_gpus) {
  if (partition.rules) settings_ = partition.rules->memory;
  if (config != nullptr && config->memory) {
    const MemorySettings& cluster = *config->memory;
    if (!settings_.by_default) settings_.by_default = cluster.by_default;
    if (!settings_.default_per_gpu) settings_.default_per_gpu = cluster.default_per_gpu;
    if (!settings_.default_cpus_per_gpu)
      settings_.default_cpus_per_gpu = cluster.default_cpus_per_gpu;
    if (!settings_.max) settings_.max = cluster.max;
    if (partition.rules) kind_ = Default::kWholeNode;
  }
  if (!has_gpus) settings_.default_per_gpu.reset();
  if (config != nullptr && !config->tracks_memory) {
    settings_.by_default = MemoryAmount{};
    settings_.default_per_gpu.reset();
  }
  if (settings_.by_default || settings_.default_per_gpu) kind_ = Default::kAmount;
}

uint64_t MemoryPolicy::DefaultBytes(uint64_t gpus, uint64_t cpus, uint32_t cpus_per_unit) const {
  // Even the cluster's DefMemPerGPU comes before a partition's DefMemPerCPU.
  if (settings_.default_per_gpu) return SaturatedProduct(*settings_.default_per_gpu, gpus);
  if (cpus_per_unit > 1) cpus = (cpus + cpus_per_unit - 1) / cpus_per_unit * cpus_per_unit;
  return settings_.by_default ? BytesOnNode(*settings_.by_default, cpus) : 0;
}

}  // namespace slurmlens::usage
