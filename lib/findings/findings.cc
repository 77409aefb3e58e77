#include "findings/findings.h"

#include <cmath>

#include "findings/smaller_gpu.h"

namespace slurmlens::findings {
namespace {

constexpr uint64_t kGiB = 1024 * kMiB;
// What is advised leaves this much room above what was used.
constexpr double kRoom = 1.5;
// It is far too much if under this share was used, and at least the amounts below were not.
constexpr double kLittle = 0.25;
constexpr uint32_t kLeastIdleCpus = 3;
constexpr uint64_t kLeastIdleMemory = 4 * kGiB;
constexpr uint32_t kLeastIdleSeconds = 3600;

// A finding's check returns its message, or nothing. It changes `next`.
struct Case {
  std::string subject() const { return card.is_of_tasks ? "Its largest task" : "It"; }
  bool is_long_enough() const { return card.seconds >= site.least_seconds; }
  // So it has shown all that it needs.
  bool ran_whole() const {
    return is_long_enough() && (card.has_succeeded || card.ran_out_of_time);
  }
  const Job& job() const { return *card.job; }

  const Card& card;
  const Site& site;
  NextRequest& next;
};

std::string Percentage(double ratio) {
  return ratio > 0 && ratio < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * ratio);
}

uint64_t RoundUp(double value, uint64_t unit) {
  return std::max<uint64_t>(std::ceil(value / static_cast<double>(unit)), 1) * unit;
}

uint64_t MemoryFor(uint64_t peak) { return RoundUp(kRoom * static_cast<double>(peak), kGiB); }
uint32_t CpusFor(const Case& one) { return RoundUp(kRoom * *one.card.busy_cpus, one.next.tasks); }

const Partition* PartitionOf(const Case& one) {
  const usage::PartitionUsage* usage =
      one.site.cluster != nullptr && !one.job().partitions.empty()
          ? one.site.cluster->FindPartition(one.job().partitions[0])
          : nullptr;
  return usage != nullptr ? &usage->partition : nullptr;
}

uint64_t MostMemory(const Case& one) {
  const usage::NodeUsage* node = NodeOf(one.job(), one.site);
  uint64_t most =
      node != nullptr ? node->node->memory_bytes - node->details->system_memory_bytes : UINT64_MAX;
  const Partition* partition = PartitionOf(one);
  if (partition != nullptr && partition->rules && partition->rules->memory.max &&
      !partition->rules->memory.max->per_cpu)
    most = std::min(most, partition->rules->memory.max->bytes);
  return most;
}

uint64_t MostSeconds(const Case& one) {
  const Partition* partition = PartitionOf(one);
  uint64_t most =
      (partition != nullptr ? partition->max_time_seconds : std::nullopt).value_or(INT32_MAX);
  const std::string_view partitions =
      partition != nullptr && partition->rules ? std::string_view(partition->rules->own_qos) : "";
  for (const std::string_view name : {one.job().qos.view(), partitions}) {
    const Qos* qos = one.site.qos != nullptr ? one.site.qos->Find(name) : nullptr;
    if (qos == nullptr) continue;
    const auto limit = std::ranges::find(qos->limits, RuleNamed("MaxWall"), &Limit::rule);
    if (limit != qos->limits.end()) most = std::min(most, limit->value);
  }
  return most;
}

std::string OutOfMemory(const Case& one) {
  if (!one.card.ran_out_of_memory) return "";
  const std::string who = one.card.is_of_tasks ? "A task" : "It";
  const uint64_t had = one.next.memory_bytes;
  if (had == 0) return who + " ran out of memory.";
  const uint64_t most = MostMemory(one);
  one.next.memory_bytes = std::max(std::min(2 * had, most), had);
  return fmt::format("{} ran out of its {} of memory{}. {}", who, FormatBytes(had),
                     one.next.nodes > 1 ? " on a node" : "",
                     had < most ? "What it needed is not known, so try more."
                                : "It can have no more on that node, so it needs a larger one.");
}

std::string OutOfTime(const Case& one) {
  const uint32_t had = one.next.seconds;
  if (!one.card.ran_out_of_time || had == 0) return "";
  const uint64_t most = MostSeconds(one);
  one.next.seconds = std::max<uint64_t>(std::min(2 * uint64_t{had}, most), had);
  return fmt::format(
      "{} reached its time limit of {}. {}", one.card.is_of_tasks ? "A task" : "It",
      FormatSeconds(had),
      had < most
          ? "What it needed is not known, so try more."
          : "Its partition or QOS allows no more, so save checkpoints and go on in another job.");
}

bool HasJudgedGpus(const Case& one) { return one.is_long_enough() && one.card.gpu_busy_ratio; }

// If not, a GPU may have been used between its samples.
bool HasSeenAllUse(const Case& one) {
  return one.ran_whole() && one.card.has_all_samples &&
         one.card.seconds >= one.site.gpu_window_seconds;
}

std::string GpusUnused(const Case& one) {
  if (!HasJudgedGpus(one) || one.card.used_gpus > 0) return "";
  if (HasSeenAllUse(one)) one.next.gpus = 0;
  const bool has_one = one.job().gpus == 1;
  return fmt::format("{} seen to use its {}. Check that the program finds {}, or ask for none.",
                     one.card.is_of_tasks ? "No task was" : "It was never",
                     has_one ? "GPU" : Plural(one.job().gpus, "GPU"), has_one ? "it" : "them");
}

std::string SomeGpusUnused(const Case& one) {
  const uint32_t used = one.card.used_gpus, held = one.job().gpus;
  if (!HasJudgedGpus(one) || used == 0 || used >= held) return "";
  // On several nodes, it depends on the program which of them it can do without.
  if (HasSeenAllUse(one) && one.next.nodes == 1) one.next.gpus = used;
  return fmt::format(
      "{} was seen to use only {} of its {}. Ask for fewer, or have the program use them all.",
      one.subject(), used, Plural(held, "GPU"));
}

std::string LowGpuUse(const Case& one) {
  const Card& card = one.card;
  if (!HasJudgedGpus(one) || card.used_gpus == 0) return "";
  const double mean = *card.gpu_busy_ratio * one.job().gpus / card.used_gpus;
  if (mean >= kLowGpuUse) return "";
  const std::string said = fmt::format("{} kept its {} only {} busy.", one.subject(),
                                       card.used_gpus == 1 ? "GPU" : "GPUs", Percentage(mean));
  const usage::NodeUsage* node = NodeOf(one.job(), one.site);
  if (one.next.cpus > 0 && card.busy_cpus >= 0.9 * one.next.cpus && node != nullptr &&
      2 * uint64_t{one.next.cpus} * node->gpus.total() <= node->cpus.total() * one.job().gpus) {
    one.next.cpus = RoundUp(2.0 * one.next.cpus, one.next.tasks);
    return said + " Its CPUs were all busy, so more of them may feed the GPUs better.";
  }
  if (one.next.gpus == 1 || one.next.tasks > 1 || !one.ran_whole())
    return said + " Look at how it loads its data, or try larger batches.";
  one.next.gpus = 1;
  return said + " One GPU may be as quick.";
}

std::string SmallerGpu(const Case& one) {
  const Card& card = one.card;
  // A job that keeps its GPUs busy would only be slower.
  if (!one.ran_whole() || !card.gpu_memory_bytes || !card.gpu_busy_ratio ||
      card.gpu_busy_ratio >= 0.5 || card.used_gpus == 0 || one.site.cluster == nullptr)
    return "";
  const std::optional<GpuChoice> choice = FindSmallerGpu(
      one.job(), one.next, RoundUp(kRoom * static_cast<double>(*card.gpu_memory_bytes), kMiB),
      *one.site.cluster);
  if (!choice) return "";
  one.next.other_gpus = choice->gpus;
  one.next.partition = choice->partition;
  return fmt::format("{} used at most {} of GPU memory, at {} busy. The model {} would hold it.",
                     one.subject(), FormatBytes(*card.gpu_memory_bytes),
                     Percentage(*card.gpu_busy_ratio), choice->gpus->type);
}

bool HasIdleCpus(const Case& one) {
  return one.ran_whole() && one.card.busy_cpus && one.next.cpus == one.job().resources->cpus &&
         one.next.cpus >= *one.card.busy_cpus + kLeastIdleCpus - 0.1;
}

// Exactly one busy CPU is the sign. With less, the job mostly waited.
std::string SerialJob(const Case& one) {
  if (!HasIdleCpus(one) || one.job().gpus > 0 || one.card.tasks > 1 || one.card.busy_cpus < 0.8 ||
      one.card.busy_cpus > 1.1)
    return "";
  const uint32_t had = std::exchange(one.next.cpus, 1);
  one.next.nodes = one.next.tasks = 1;
  return fmt::format("{} kept one of its {} CPUs busy, so it seems to be serial.", one.subject(),
                     had);
}

// Each GPU keeps a CPU or two, as loading data comes in bursts.
std::string TooManyCpus(const Case& one) {
  if (!HasIdleCpus(one) || *one.card.busy_cpus >= kLittle * one.next.cpus) return "";
  const uint32_t had = one.next.cpus;
  const uint32_t enough =
      std::max<uint32_t>(CpusFor(one), RoundUp(2.0 * one.next.gpus, one.next.tasks));
  if (2 * enough > had) return "";
  one.next.cpus = enough;
  return fmt::format(
      "{} kept {} of its {} CPUs busy on average, so {} would do.", one.subject(),
      *one.card.busy_cpus < 0.1 ? "under 0.1" : fmt::format("{:.1f}", *one.card.busy_cpus), had,
      enough);
}

std::string TooMuchMemory(const Case& one) {
  const uint64_t had = one.next.memory_bytes;
  if (!one.ran_whole() || !one.card.node_memory_bytes || one.card.ran_out_of_memory) return "";
  const uint64_t peak = *one.card.node_memory_bytes;
  if (static_cast<double>(peak) >= kLittle * static_cast<double>(had) ||
      had - peak < kLeastIdleMemory)
    return "";
  one.next.memory_bytes = MemoryFor(peak);
  return fmt::format("{} used at most {} of its {} of memory{}.", one.subject(), FormatBytes(peak),
                     FormatBytes(had), one.job().nodes.size() > 1 ? " on a node" : "");
}

// It strands the other GPUs if it leaves them under a quarter of their share.
std::string StrandsGpus(const Case& one) {
  const Job& job = one.job();
  const usage::NodeUsage* node = NodeOf(job, one.site);
  if (node == nullptr || job.gpus == 0 || !one.ran_whole() || !one.card.busy_cpus ||
      !one.card.node_memory_bytes)
    return "";
  const auto nodes = static_cast<double>(job.nodes.size());
  const double share = job.gpus / nodes / static_cast<double>(node->gpus.total());
  if (!(share < 1)) return "";
  const double most = 1 - kLittle * (1 - share);
  const double cpus = nodes * static_cast<double>(node->cpus.total());
  const double memory = nodes * static_cast<double>(node->memory_bytes.total());
  const uint32_t fair_cpus =
      std::max<uint32_t>(RoundUp(share * cpus, one.next.tasks), CpusFor(one));
  const uint64_t fair_memory = std::max(static_cast<uint64_t>(share * memory / nodes) / kMiB * kMiB,
                                        MemoryFor(*one.card.node_memory_bytes));
  std::vector<std::string_view> taken;
  if (job.resources->cpus.value_or(0) > most * cpus && fair_cpus <= most * cpus) {
    taken.emplace_back("CPUs");
    one.next.cpus = std::min(one.next.cpus, fair_cpus);
  }
  if (static_cast<double>(job.resources->memory_bytes.value_or(0)) > most * memory &&
      nodes * static_cast<double>(fair_memory) <= most * memory && !one.card.ran_out_of_memory) {
    taken.emplace_back("memory");
    one.next.memory_bytes = std::min(one.next.memory_bytes, fair_memory);
  }
  if (taken.empty()) return "";
  return fmt::format(
      "With {:g} of a node's {} GPUs, {} took nearly all its {}, so the other GPUs were of little "
      "use to anyone.",
      job.gpus / nodes, node->gpus.total(), one.card.is_of_tasks ? "each task" : "it",
      Join(taken, " and "));
}

std::string TooMuchTime(const Case& one) {
  const uint32_t had = one.next.seconds, ran = one.card.seconds;
  if (!one.ran_whole() || one.card.ran_out_of_time || one.card.ran_out_of_memory ||
      ran >= kLittle * had || had - ran < kLeastIdleSeconds)
    return "";
  one.next.seconds = RoundUp(2.0 * ran, ran < 3600 ? 900 : 3600);
  return fmt::format("{} ran for {} of its {}. A job with a shorter limit starts sooner.",
                     one.card.is_of_tasks ? "Its longest task" : "It", FormatSeconds(ran),
                     FormatSeconds(had));
}

struct FindingRow {
  std::string_view kind;
  std::string (*check)(const Case&);
  int parts;  // Of the request, for which it gives flags.
};

// A later row sees the request as the earlier ones left it.
constexpr FindingRow kFindings[] = {
    {"out_of_memory", OutOfMemory, NextRequest::kMemory},
    {"out_of_time", OutOfTime, NextRequest::kTime},
    {"gpus_unused", GpusUnused, NextRequest::kGpus},
    {"some_gpus_unused", SomeGpusUnused, NextRequest::kGpus},
    {"low_gpu_use", LowGpuUse, NextRequest::kGpus | NextRequest::kCpus},
    {"serial_job", SerialJob, NextRequest::kCpus},
    {"too_many_cpus", TooManyCpus, NextRequest::kCpus},
    {"too_much_memory", TooMuchMemory, NextRequest::kMemory},
    {"strands_gpus", StrandsGpus, NextRequest::kCpus | NextRequest::kMemory},
    {"too_much_time", TooMuchTime, NextRequest::kTime},
    {"smaller_gpu", SmallerGpu, NextRequest::kGpus | NextRequest::kCpus | NextRequest::kMemory}};

}  // namespace

// Slurm must have looked at a job's memory ten times.
Site Site::Of(const usage::Analysis& data, const usage::Visibility& visibility) {
  const auto& config = data.snapshot.layout.config;
  const uint32_t period = config && config->gather_seconds > 0 ? config->gather_seconds : 30;
  return {IsOpen(visibility.nodes) && IsOpen(visibility.partitions) ? data.cluster.get() : nullptr,
          std::max(10 * period, 60U), static_cast<uint32_t>(Seconds(data.rules.gpu_usage_window)),
          data.snapshot.accounting.qos.get()};
}

std::vector<Finding> Judge(const Card& card, const Site& site) {
  NextRequest next(card, site);
  std::vector<Finding> found;
  std::vector<int> parts;
  for (const FindingRow& row : kFindings) {
    std::string message = row.check({card, site, next});
    if (message.empty()) continue;
    found.push_back({row.kind, message + next.Caveats(row.parts)});
    parts.push_back(row.parts);
  }
  for (size_t i = 0; i < found.size(); ++i) found[i].flags = next.Flags(parts[i]);
  return found;
}

}  // namespace slurmlens::findings
