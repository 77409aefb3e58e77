#include "findings/card.h"

#include "usage/descriptions/job_end.h"

namespace slurmlens::findings {
namespace {

template <typename T>
void KeepHigher(std::optional<T>& figure, const std::optional<T>& other) {
  figure = figure && other ? std::optional(std::max(*figure, *other)) : std::nullopt;
}

}  // namespace

Card Card::Of(const Job& job, const std::optional<GatheredUse>& gathered, const SampledUse* sampled,
              UnixTime now) {
  Card card{.job = &job,
            .seconds = RunSeconds(job, now).value_or(0),
            .has_succeeded = job.phase == Phase::kSucceeded,
            .ran_out_of_memory = job.state == "OUT_OF_MEMORY" || job.cause == Cause::kOutOfMemory,
            .ran_out_of_time = usage::ReachedTimeLimit(job) == true};
  if (gathered) {
    if (card.seconds > 0)
      card.busy_cpus = static_cast<double>(gathered->cpu_milliseconds) / 1e3 / card.seconds;
    card.tasks = std::clamp<uint64_t>(gathered->tasks, 1, INT32_MAX);
    if (gathered->memory_bytes > 0) {
      card.memory_bytes = gathered->memory_bytes;
      card.node_memory_bytes = gathered->node_memory_bytes;
    }
    if (job.gpus == 1 && gathered->gpu_memory_bytes > 0)
      card.gpu_memory_bytes = gathered->gpu_memory_bytes;
  }
  if (sampled != nullptr && sampled->Covers(card.seconds)) {
    card.gpu_busy_ratio = sampled->Mean();
    card.has_all_samples = sampled->seconds >= 0.95 * card.seconds;
    card.used_gpus = std::ranges::count(sampled->gpus, true, &SampledUse::Gpu::was_used);
    if (sampled->peak_memory_bytes > card.gpu_memory_bytes.value_or(0))
      card.gpu_memory_bytes = sampled->peak_memory_bytes;
  }
  return card;
}

void Card::AddTask(const Card& other) {
  is_of_tasks = true;
  seconds = std::max(seconds, other.seconds);
  has_succeeded = has_succeeded || other.has_succeeded;
  ran_out_of_memory = ran_out_of_memory || other.ran_out_of_memory;
  ran_out_of_time = ran_out_of_time || other.ran_out_of_time;
  tasks = std::max(tasks, other.tasks);
  has_all_samples = has_all_samples && other.has_all_samples;
  used_gpus = std::max(used_gpus, other.used_gpus);
  KeepHigher(busy_cpus, other.busy_cpus);
  KeepHigher(memory_bytes, other.memory_bytes);
  KeepHigher(node_memory_bytes, other.node_memory_bytes);
  KeepHigher(gpu_busy_ratio, other.gpu_busy_ratio);
  KeepHigher(gpu_memory_bytes, other.gpu_memory_bytes);
}

}  // namespace slurmlens::findings
