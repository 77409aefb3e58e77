#include "usage/fit.h"

#include <array>

namespace slurmlens::usage {
namespace {

// What is left of a wish after a change that is not one of size. A size keeps its ratio.
constexpr double kKeptInOtherPartition = 0.95;
constexpr double kKeptWithTimeLimit = 0.9;  // Where it named none.
constexpr double kKeptWithOtherModel = 0.45;

using Slack = std::array<uint64_t, 3>;

// The nearest number of nodes that a job in this pool's partition may have.
uint64_t AllowedNodes(const Pool& pool, uint64_t nodes) {
  const std::optional<PartitionRules>& rules = pool.venue->usage->partition.rules;
  if (!rules) return nodes;
  return std::min<uint64_t>(std::max<uint64_t>(nodes, rules->min_nodes),
                            rules->max_nodes.value_or(UINT32_MAX));
}

std::optional<std::pair<Slack, Fit>> FitIn(const Pool& pool, const Wish& wish) {
  if (!wish.AcceptsModel(pool) || !wish.AcceptsPartition(pool) ||
      AllowedNodes(pool, wish.nodes) != wish.nodes) {
    return std::nullopt;
  }
  const Size need = pool.Need(wish.size);
  std::vector<std::pair<Slack, const Room*>> ranked;  // Rooms lie in natural order.
  ranked.reserve(pool.rooms.size());
  for (const Room& room : pool.rooms) {
    if (!room.size.Holds(need)) continue;
    const Opening& opening = *room.opening;
    ranked.emplace_back(Slack{opening.gpus, opening.cpus, opening.memory_bytes}, &room);
  }
  if (ranked.size() < wish.nodes) return std::nullopt;
  Fit fit{.pool = &pool, .matching_nodes = ranked.size(), .memory_bytes = wish.size.memory_bytes};
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<ptrdiff_t>(wish.nodes));
  ranked.resize(wish.nodes);
  Slack sum{};
  uint64_t least_memory = UINT64_MAX;
  for (const auto& [slack, room] : ranked) {
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += slack[i];
    fit.nodes.push_back(room->opening->node);
    least_memory = std::min(least_memory, room->size.memory_bytes);
  }
  if (fit.memory_bytes == 0 && pool.memory.kind() == MemoryPolicy::Default::kWholeNode) {
    fit.memory_bytes = least_memory;
  }
  return std::pair(sum, std::move(fit));
}

Size ShrunkTo(const Pool& pool, const Room& room, const Size& size) {
  Size shrunk = size;
  shrunk.gpus = std::min(size.gpus, room.size.gpus);
  shrunk.cpus = std::min(size.cpus, room.size.cpus);
  const Size need = pool.Need(shrunk);
  if (need.memory_bytes > room.size.memory_bytes) shrunk.memory_bytes = room.size.memory_bytes;
  if (need.seconds > room.size.seconds) shrunk.seconds = room.size.seconds;
  return shrunk;
}

double KeptRatio(uint64_t a, uint64_t b) {
  return a == b ? 1 : static_cast<double>(std::min(a, b)) / static_cast<double>(std::max(a, b));
}

double KeptOf(const Pool& pool, Size wished, const Size& got) {
  if (wished.memory_bytes == 0 && got.memory_bytes != 0) {
    wished.memory_bytes = pool.memory.DefaultBytes(wished.gpus, wished.cpus);
  }
  const bool gained_limit = wished.seconds == 0 && got.seconds != 0;
  return KeptRatio(wished.gpus, got.gpus) * KeptRatio(wished.cpus, got.cpus) *
         KeptRatio(wished.memory_bytes, got.memory_bytes) *
         (gained_limit ? kKeptWithTimeLimit : KeptRatio(wished.seconds, got.seconds));
}

}  // namespace

bool Wish::AcceptsModel(const Pool& pool) const {
  return gpu_model.empty() || EqualsIgnoringCase(gpu_model, pool.kind.model);
}

bool Wish::AcceptsPartition(const Pool& pool) const {
  return partition.empty() || partition == pool.venue->usage->partition.name;
}

size_t CountRooms(const Pool& pool, const Size& size) {
  const Size need = pool.Need(size);
  return std::ranges::count_if(pool.rooms, [&](const Room& room) { return room.size.Holds(need); });
}

std::vector<Fit> FindFits(std::span<const Pool> pools, const Wish& wish) {
  std::vector<std::pair<Slack, Fit>> ranked;
  for (const Pool& pool : pools) {
    if (auto fit = FitIn(pool, wish)) ranked.push_back(std::move(*fit));
  }
  std::ranges::stable_sort(ranked, {}, [](const std::pair<Slack, Fit>& entry) {
    return std::pair(entry.first, entry.second.pool->venue->usage->partition.is_default != true);
  });
  std::vector<Fit> fits;
  for (auto& entry : ranked) {
    const auto same = [&](const Fit& fit) { return fit.pool->venue == entry.second.pool->venue; };
    if (std::ranges::none_of(fits, same)) fits.push_back(std::move(entry.second));
  }
  return fits;
}

std::optional<std::pair<Wish, Fit>> FindNearest(std::span<const Pool> pools, const Wish& wish) {
  std::optional<Wish> best;
  double best_kept = 0;
  std::vector<std::pair<double, const Room*>> ranked;
  for (const Pool& pool : pools) {
    Wish near = wish;
    double kept = 1;
    if (!wish.AcceptsModel(pool)) {
      near.gpu_model = pool.kind.model;
      kept *= kKeptWithOtherModel;
    }
    if (!wish.AcceptsPartition(pool)) {
      near.partition = pool.venue->usage->partition.name;
      kept *= kKeptInOtherPartition;
    }
    ranked.clear();
    for (const Room& room : pool.rooms) {
      ranked.emplace_back(-KeptOf(pool, wish.size, ShrunkTo(pool, room, wish.size)), &room);
    }
    const uint64_t most = std::min<uint64_t>(AllowedNodes(pool, wish.nodes), ranked.size());
    std::ranges::partial_sort(ranked, ranked.begin() + static_cast<ptrdiff_t>(most));
    // Each further node may cost some of the size.
    for (near.nodes = 1; near.nodes <= most; ++near.nodes) {
      near.size = ShrunkTo(pool, *ranked[near.nodes - 1].second, near.size);
      const double score =
          kept * KeptOf(pool, wish.size, near.size) * KeptRatio(wish.nodes, near.nodes);
      if (score <= best_kept || AllowedNodes(pool, near.nodes) != near.nodes) continue;
      best = near;
      best_kept = score;
    }
  }
  if (!best) return std::nullopt;
  return std::pair(*best, FindFits(pools, *best).at(0));
}

}  // namespace slurmlens::usage
