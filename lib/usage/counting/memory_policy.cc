#include "usage/counting/memory_policy.h"

namespace slurmlens::usage {
namespace {

uint64_t SaturatedProduct(uint64_t bytes, uint64_t count) {
  uint64_t product = 0;
  return __builtin_mul_overflow(bytes, count, &product) ? UINT64_MAX : product;
}

uint64_t DefaultOf(const MemorySettings& settings, uint64_t gpus, uint64_t cpus) {
  // Even the cluster's DefMemPerGPU comes before a partition's DefMemPerCPU.
  if (settings.default_per_gpu) return SaturatedProduct(*settings.default_per_gpu, gpus);
  const MemoryAmount amount = settings.by_default.value_or(MemoryAmount{});
  return SaturatedProduct(amount.bytes, amount.per_cpu ? cpus : 1);
}

}  // namespace

MemoryPolicy::MemoryPolicy(const Partition& partition, const ControllerConfig* config,
                           bool has_gpus) {
  if (partition.rules) settings_ = partition.rules->memory;
  if (config != nullptr && config->memory) {
    const MemorySettings& cluster = *config->memory;
    const bool hides_default = settings_.default_is_zero && config->scheduling.release < 2505;
    if (!settings_.by_default && !hides_default) settings_.by_default = cluster.by_default;
    if (!settings_.default_per_gpu) settings_.default_per_gpu = cluster.default_per_gpu;
    if (!settings_.default_cpus_per_gpu)
      settings_.default_cpus_per_gpu = cluster.default_cpus_per_gpu;
    if (!settings_.max) settings_.max = cluster.max;
    if (partition.rules) kind_ = Default::kWholeNode;
  }
  if (!has_gpus) settings_.default_per_gpu.reset();
  asked_ = settings_;
  if (config != nullptr && !config->tracks_memory) {
    settings_.by_default = MemoryAmount{};
    settings_.default_per_gpu.reset();
  }
  if (settings_.by_default || settings_.default_per_gpu) kind_ = Default::kAmount;
}

uint64_t MemoryPolicy::DefaultBytes(uint64_t gpus, uint64_t cpus, uint32_t cpus_per_unit) const {
  if (cpus_per_unit > 1) cpus = (cpus + cpus_per_unit - 1) / cpus_per_unit * cpus_per_unit;
  return DefaultOf(settings_, gpus, cpus);
}

uint64_t MemoryPolicy::AskedBytes(uint64_t gpus, uint64_t cpus) const {
  return DefaultOf(asked_, gpus, cpus);
}

}  // namespace slurmlens::usage
