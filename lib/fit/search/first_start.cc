#include "fit/search/first_start.h"

#include "fit/placement/network_choice.h"

namespace slurmlens::fit {
namespace {

// `free_at` with the nodes that are free only later, for their other GRES or for powering down.
std::vector<int64_t> WithLaterNodes(std::span<const int64_t> free_at, const NodeSet& late,
                                    const GresNodes& gres, const Facts& facts) {
  const Inventory& inventory = facts.context.inventory;
  const int64_t powered_down =
      facts.context.now + facts.partition().rules->suspend_seconds.value_or(
                              facts.context.policy.scheduling().suspend_seconds);
  std::vector<int64_t> times(free_at.begin(), free_at.end());
  late.ForEach([&](NodeId node) {
    times[node] = std::max({times[node], gres.FreeAt(inventory, node),
                            inventory.powering_down.Has(node) ? powered_down : 0});
  });
  return times;
}

// Each tree or block that the job could be in, or else all its nodes. Segments may be anywhere.
void ForEachGroupOfNodes(const Hardware& hardware, const NodeSet& nodes, uint64_t count,
                         const auto& visit) {
  const Network* network = hardware.network;
  if (network == nullptr || count == 1 || (hardware.segment > 0 && hardware.segment < count))
    return visit(nodes);
  const size_t joined = PartsJoinedFor(*network, count);
  for (size_t first = 0; first < network->parts.size(); first += joined) {
    NodeSet group = nodes - nodes;
    for (size_t part = first; part < std::min(first + joined, network->parts.size()); ++part) {
      for (const NodeId node : network->parts[part]) group.Add(node);
    }
    visit(group &= nodes);
  }
}

}  // namespace

std::optional<Start> EstimateStart(NodeCache& cache, const Facts& facts, const StartFinder& finder,
                                   int64_t from, int64_t before) {
  const FitContext& context = facts.context;
  const Submission& submission = facts.submission();
  const Hardware& hardware = facts.hardware;
  before = std::min(before, context.now + 10 * kYear);
  if (submission.reservation != nullptr) before = std::min(before, submission.reservation->end);
  // The jobs ahead that have no place in the plan are taken to fill the partition.
  const int64_t delay = submission.reservation == nullptr
                            ? context.waiting->SecondsOfWork(submission.rank, context.plan->depth())
                            : 0;
  if (from + delay >= before) return std::nullopt;
  const uint64_t count = hardware.selection->nodes.size();
  const NodeSet nodes = hardware.capable & context.inventory.up;
  std::span<const int64_t> free_at = finder.node_search().FreeAt(
      nodes, EvenAllocation(facts.shape(), count), cache.PreemptorOf(submission.rank));
  std::vector<int64_t> later;
  if (const NodeSet late = (nodes - cache.gres().now) | (nodes & context.inventory.powering_down);
      !late.empty())
    free_at = later = WithLaterNodes(free_at, late, cache.gres(), facts);
  Start first{before - delay};
  ForEachGroupOfNodes(hardware, nodes, count, [&](const NodeSet& group) {
    Start start =
        FirstStart(finder.calendar(), {group, hardware.required, hardware.counted}, free_at, count,
                   from, std::min(facts.terms.least_seconds(), kYear), first.time);
    if (start.time < first.time) first = std::move(start);
  });
  if (first.nodes.empty()) return std::nullopt;
  first.time += delay;
  return first;
}

}  // namespace slurmlens::fit
