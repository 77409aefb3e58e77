#include "usage/fit_words.h"

#include <fmt/core.h>

#include "base/utf8.h"

namespace slurmlens::usage {
namespace {

constexpr size_t kMaxNodesInWords = 4;

std::string GpusInWords(uint64_t count, std::string_view model) {
  return Plural(count, model.empty() ? "GPU" : std::string(model) + " GPU");
}

std::string ListInWords(std::vector<std::string> items) {
  const std::string last = std::move(items.back());
  items.pop_back();
  return items.empty() ? last : Join(items, ", ") + " and " + last;
}

// Why there is not one node to measure.
std::string DescribeAbsence(std::span<const Venue> venues, const Wish& wish) {
  bool has_model = false;
  bool has_venue = false;
  for (const Venue& venue : venues) {
    const Partition& partition = venue.usage->partition;
    if (!wish.partition.empty() && wish.partition != partition.name) continue;
    if (!wish.partition.empty() && venue.usage->closed()) {
      return fmt::format("partition {} is {}", partition.name, partition.state);
    }
    has_venue = true;
    for (const ModelCounts& entry : venue.usage->models) {
      has_model |= wish.gpu_model.empty() || EqualsIgnoringCase(entry.model, wish.gpu_model);
    }
  }
  if (!has_venue) {
    return wish.partition.empty()
               ? "no partition is open to this job"
               : fmt::format("partition {} is closed to this user", wish.partition);
  }
  if (wish.size.gpus == 0) return "no node that this job may use has an idle CPU";
  const std::string gpu = wish.gpu_model.empty() ? "GPU" : Quoted(wish.gpu_model) + " GPU";
  return fmt::format("no node that this job may use has {} {}", has_model ? "an idle" : "any", gpu);
}

// Why the nodes that have room are not enough.
std::string DescribeNodeCount(const Pool& pool, size_t rooms, const Wish& wish) {
  const Partition& partition = pool.venue->usage->partition;
  if (rooms < wish.nodes || !partition.rules) {
    return fmt::format("there is room on only {} of one partition, not {}", Plural(rooms, "node"),
                       wish.nodes);
  }
  const bool too_few = wish.nodes < partition.rules->min_nodes;
  return fmt::format(
      "a job in partition {} has at {} {}", partition.name, too_few ? "least" : "most",
      Plural(too_few ? partition.rules->min_nodes : partition.rules->max_nodes.value_or(0),
             "node"));
}

}  // namespace

std::string MemoryArgument(uint64_t bytes) {
  const uint64_t mib = bytes / kMiB;
  return mib % 1024 == 0 ? fmt::format("{}G", mib / 1024) : fmt::format("{}M", mib);
}

std::vector<std::string> SbatchFlags(const Wish& wish, const Fit& fit) {
  const Venue& venue = *fit.pool->venue;
  const GpuKind& kind = fit.pool->kind;
  std::vector<std::string> flags;
  const auto add = [&](bool needed, std::string_view name, const auto& value) {
    if (needed) flags.push_back(fmt::format("--{}={}", name, value));
  };
  add(true, "partition", venue.usage->partition.name);
  add(venue.ticket.name_account, "account", venue.ticket.account);
  add(venue.ticket.name_qos, "qos", venue.ticket.qos);
  add(true, "nodes", wish.nodes);
  add(wish.size.gpus > 0, "gres",
      fmt::format("gpu:{}{}{}", kind.type, kind.type.empty() ? "" : ":", wish.size.gpus));
  add(!kind.feature.empty(), "constraint", kind.feature);
  add(true, "cpus-per-task", wish.size.cpus);
  add(fit.memory_bytes > 0, "mem", MemoryArgument(fit.memory_bytes));
  const uint64_t minutes = wish.size.seconds / 60;
  add(minutes > 0, "time", fmt::format("{}:{:02}:00", minutes / 60, minutes % 60));
  return flags;
}

std::string DescribeFit(const Wish& wish, const Fit& fit) {
  const Size& size = wish.size;
  std::vector<std::string> parts;
  if (size.gpus > 0) parts.push_back(GpusInWords(size.gpus, fit.pool->kind.model));
  parts.push_back(Plural(size.cpus, "CPU"));
  if (size.memory_bytes > 0) parts.push_back(MemoryArgument(size.memory_bytes) + " of memory");
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(fit.nodes.size(), kMaxNodesInWords); ++i) {
    names.push_back(fit.nodes[i]->node->name);
  }
  if (const size_t more = fit.nodes.size() - names.size()) {
    names.push_back(fmt::format("{} more", more));
  }
  return fmt::format("{} with {}{}{}, in partition {}, on {}", Plural(wish.nodes, "node"),
                     ListInWords(parts), wish.nodes > 1 ? " each" : "",
                     size.seconds > 0 ? " for " + FormatSeconds(size.seconds) : "",
                     fit.pool->venue->usage->partition.name, ListInWords(names));
}

std::string_view DescribeDefaultMemory(const Wish& wish, const Fit& fit) {
  const MemoryPolicy::Default kind = fit.pool->memory.kind();
  if (wish.size.memory_bytes > 0 || kind == MemoryPolicy::Default::kAmount) return {};
  return kind == MemoryPolicy::Default::kWholeNode
             ? "Slurm's default is a whole node's memory, so the flags ask for all that is idle."
             : "No memory was asked for, and Slurm's default may be more than is idle.";
}

std::string DescribeShortage(std::span<const Venue> venues, std::span<const Pool> pools,
                             const Wish& wish) {
  const Size& wanted = wish.size;
  Size most{.cpus = 0};
  const Pool* roomiest = nullptr;
  size_t most_rooms = 0;
  bool time_is_short = false;   // On a node that lacks nothing else.
  uint64_t default_memory = 0;  // The least that was too much for a node that has GPUs and CPUs.
  for (const Pool& pool : pools) {
    if (!wish.AcceptsModel(pool) || !wish.AcceptsPartition(pool)) continue;
    if (const size_t rooms = CountRooms(pool, wanted); rooms > most_rooms) {
      most_rooms = rooms;
      roomiest = &pool;
    }
    const uint64_t memory = pool.Need(wanted).memory_bytes;
    for (const auto& [opening, size] : pool.rooms) {
      most.gpus = std::max(most.gpus, size.gpus);
      most.cpus = std::max(most.cpus, size.cpus);
      most.memory_bytes = std::max(most.memory_bytes, size.memory_bytes);
      if (size.gpus < wanted.gpus || size.cpus < wanted.cpus) continue;
      if (size.memory_bytes >= memory) {
        time_is_short = true;
        most.seconds = std::max(most.seconds, size.seconds);
      } else if (wanted.memory_bytes == 0 && (default_memory == 0 || memory < default_memory)) {
        default_memory = memory;
      }
    }
  }
  if (most.cpus == 0) return DescribeAbsence(venues, wish);
  if (roomiest != nullptr) return DescribeNodeCount(*roomiest, most_rooms, wish);
  if (time_is_short) {
    return fmt::format(
        "time is short: a partition's maximum or a coming reservation allows at most {}",
        FormatSeconds(most.seconds));
  }
  if (default_memory > 0) {
    return fmt::format("no node with room for the rest has Slurm's default memory, {}",
                       FormatBytes(default_memory));
  }
  std::vector<std::string> parts;
  if (most.gpus < wanted.gpus) parts.push_back(GpusInWords(most.gpus, wish.gpu_model));
  if (most.cpus < wanted.cpus) parts.push_back(Plural(most.cpus, "CPU"));
  if (most.memory_bytes < wanted.memory_bytes) {
    parts.push_back(FormatBytes(most.memory_bytes) + " of memory");
  }
  if (parts.empty()) return "no node has all of that idle at once";
  return "the most that one node offers is " + ListInWords(parts);
}

}  // namespace slurmlens::usage
