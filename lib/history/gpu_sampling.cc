#include "history/gpu_sampling.h"

#include <cmath>

namespace slurmlens::history {
namespace {

// More is an exporter's way to say that it does not know.
constexpr uint64_t kMaxGpuMemory = uint64_t{1} << 42;

class Sampler {
 public:
  Sampler(const usage::Analysis& data, Change& change)
      : all_(*data.measured_use()),
        change_(change),
        time_(ToUnixTime(all_.measurements->time)),
        window_(all_.measurements->window_seconds()),
        period_(std::ceil(Seconds(data.snapshot.health(SourceId::kGpuUsage).period))),
        unused_below_(static_cast<float>(data.rules.gpu_unused_below)) {}

  SampledUse Known(const Job& job) const {
    if (const SampledUse* known = change_.history().SamplesOf(job)) return *known;
    if (job.start_time > change_.history().counted_since) return {};
    CompactArena arena;
    for (const JobRun& run : store::RunsWithRawId(change_.connection(), job.raw_id, arena)) {
      if (run.is_open() && run.start_time == job.start_time) return run.sampled;
    }
    return {};
  }

  // The latest sample stands for the time since the last. After a gap the window's mean stands for
  // as much of it as the window has.
  void Add(const usage::JobGpuUse& use, SampledUse& sum) const {
    const std::span<const GpuSample* const> gpus = all_.SamplesOf(use);
    const UnixTime from = std::max(sum.until, use.running_since);
    if (gpus.empty() || from >= time_ || (!sum.gpus.empty() && sum.gpus.size() != gpus.size()))
      return;
    const bool has_window = use.measured == gpus.size();
    const uint32_t gap = time_ - from;
    const bool follows_gap = gap > 3 * period_ + (sum.until < from ? all_.sample_delay() : 0);
    const uint32_t seconds = follows_gap ? std::min(gap, has_window ? window_ : period_) : gap;
    sum.seconds += seconds;
    sum.gpus.resize(gpus.size());
    const float weight = static_cast<float>(seconds) / static_cast<float>(sum.seconds);
    for (size_t i = 0; i < gpus.size(); ++i) {
      const GpuSample& gpu = *gpus[i];
      sum.gpus[i].mean +=
          weight * ((follows_gap && has_window ? gpu.mean : gpu.latest) - sum.gpus[i].mean);
      sum.gpus[i].was_used |= (has_window ? gpu.peak : gpu.latest) >= unused_below_;
      if (gpu.memory_bytes < kMaxGpuMemory)
        sum.peak_memory_bytes = std::max(sum.peak_memory_bytes, gpu.memory_bytes.value_or(0));
    }
    if (use.unused == 0 || sum.unused_since == 0 || gap > window_)
      sum.unused_since = use.unused == 0 ? 0 : time_ - window_;
    sum.until = time_;
  }

  // Thrice in a window, so that a restart leaves no gap. Runs take turns.
  bool IsDueToSave(uint32_t raw_id, UnixTime before, UnixTime after) const {
    const uint32_t period = std::max(window_ / 3, 1U);
    return before != 0 &&
           (uint64_t{before} + raw_id) / period != (uint64_t{after} + raw_id) / period;
  }

 private:
  const usage::GpuUse& all_;
  Change& change_;
  const UnixTime time_;
  const uint32_t window_;
  const uint32_t period_;
  const float unused_below_;
};

}  // namespace

void AddGpuSamples(const usage::Analysis& data, Change& change) {
  const usage::GpuUse* all = data.measured_use();
  // A job that the queue had before the measurement may have given its GPUs to another by then.
  if (all == nullptr || !all->is_before_queue) return;
  const Sampler sampler(data, change);
  auto samples = std::make_shared<RunningSamples>(all->jobs.size());
  std::vector<uint32_t> due;
  for (const usage::JobGpuUse& use : all->jobs) {
    const Job& job = *use.job;
    SampledUse& sum = (*samples)[{job.raw_id, job.start_time.value_or(0)}] = sampler.Known(job);
    const UnixTime before = sum.until;
    sampler.Add(use, sum);
    if (sampler.IsDueToSave(job.raw_id, before, sum.until)) due.push_back(job.raw_id);
  }
  // A run that has left the queue took its sums along then.
  change.history().samples = std::move(samples);
  for (const uint32_t raw_id : due) change.SaveSamples(raw_id);
}

}  // namespace slurmlens::history
