#include "fit/search/freed_gpus.h"

#include <absl/container/flat_hash_set.h>

#include "fit/state/node_jobs.h"

namespace slurmlens::fit {
namespace {

// A step has the ends up to so many minutes from now. One more has the rest.
constexpr int64_t kStepMinutes[] = {5,       15,       30,       60,       2 * 60,
                                    4 * 60,  8 * 60,   12 * 60,  24 * 60,  48 * 60,
                                    72 * 60, 120 * 60, 168 * 60, 336 * 60, 720 * 60};

struct GpusUntil {
  const NodeJob* holder;
  NodeId node;
  uint32_t gpus;
};

bool IsInScope(const GpusOfKind& gpus, const GpuScope& scope) {
  return !scope.models || Contains(*scope.models, gpus.kind->model);
}

uint32_t GpusInScope(const NodeJob& holder, const NodeState& node, const GpuScope& scope) {
  if (!scope.models) return holder.gpus;
  uint32_t held = 0;
  for (const GpusOfKind& gpus : node.gpus)
    held += IsInScope(gpus, scope) ? GpusHeld(holder, node, *gpus.kind) : 0;
  return held;
}

// `free` has what each node has free now.
std::vector<FreedStep> InSteps(std::vector<GpusUntil> ends, std::vector<uint32_t> free,
                               int64_t now) {
  std::ranges::stable_sort(ends, {}, [](const GpusUntil& one) { return one.holder->end; });
  std::vector<FreedStep> steps;
  absl::flat_hash_set<const Job*> counted;
  uint32_t most = free.empty() ? 0 : std::ranges::max(free);
  const int64_t* last_limit = nullptr;
  for (const auto& [holder, node, gpus] : ends) {
    const int64_t* limit = std::ranges::lower_bound(kStepMinutes, (holder->end - now + 59) / 60);
    FreedStep& step =
        std::exchange(last_limit, limit) == limit ? steps.back() : steps.emplace_back();
    step.time = holder->end;
    step.gpus += gpus;
    step.most_on_a_node = most = std::max(most, free[node] += gpus);
    if (counted.insert(holder->job).second) step.jobs.push_back(holder->job);
  }
  return steps;
}

}  // namespace

FreedGpus FindFreedGpus(const Inventory& inventory, const GpuScope& scope, int64_t now) {
  FreedGpus freed;
  std::vector<GpusUntil> ends;
  std::vector<uint32_t> free(inventory.nodes.size());
  (scope.partition != nullptr ? inventory.NodesOf(*scope.partition) : inventory.all)
      .ForEach([&](NodeId id) {
        const NodeState& node = inventory.nodes[id];
        uint32_t total = 0;
        uint32_t allocated = 0;
        for (const GpusOfKind& gpus : node.gpus) {
          total += IsInScope(gpus, scope) ? gpus.total : 0;
          allocated += IsInScope(gpus, scope) ? gpus.total - gpus.free : 0;
        }
        if (scope.is_closed || node.readiness == Readiness::kDown || node.reserved) {
          freed.unavailable += allocated;
          return;
        }
        free[id] = total - allocated;
        for (const NodeJob& holder : node.jobs) {
          // The queue was read after the nodes, and may have later jobs.
          const uint32_t gpus = std::min(allocated, GpusInScope(holder, node, scope));
          allocated -= gpus;
          if (holder.end >= kNoEnd) {
            freed.unlimited += gpus;
          } else if (gpus > 0) {
            ends.push_back({&holder, id, gpus});
          }
        }
        freed.unknown += allocated;
      });
  freed.steps = InSteps(std::move(ends), std::move(free), now);
  return freed;
}

}  // namespace slurmlens::fit
