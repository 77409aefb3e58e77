#include "fit/placement/network_choice.h"

#include <numeric>

#include "fit/state/inventory.h"

namespace slurmlens::fit {
namespace {

// Neighbouring parts.
struct PartRange {
  size_t first = 0;
  size_t end = 0;
  uint64_t nodes = 0;
  bool has_required = false;
};

class NetworkChoice {
 public:
  NetworkChoice(const Network& network, const NodeSet& nodes, uint64_t count)
      : network_(network),
        left_(nodes),
        count_(count),
        joined_(PartsJoinedFor(network, count)),
        counts_(network.parts.size()),
        has_required_(network.parts.size()) {
    nodes.ForEach([&](NodeId node) {
      if (network.part_of[node] != Network::kNoPart) ++counts_[network.part_of[node]];
    });
    for (const uint32_t smaller : network.blocks_joined) {
      if (uint64_t{smaller} * network.block_size < count) smaller_ = smaller;
    }
  }

  std::optional<NodeSet> ForWholeJob(std::span<const NodeId> required) {
    for (const NodeId node : required) {
      if (network_.part_of[node] == Network::kNoPart) return std::nullopt;
      has_required_[network_.part_of[node]] = true;
    }
    std::vector<PartRange> best;
    for (size_t first = 0; first < counts_.size(); first += joined_) {
      std::vector<PartRange> ranges = FullestIn(first);
      if (Cost(ranges) < Cost(best)) best = std::move(ranges);
    }
    if (NodesIn(best) < count_) return std::nullopt;
    NodeSet chosen = left_ - left_;
    Take(best, UINT64_MAX, chosen);
    return chosen;
  }

  std::optional<NodeSet> ForSegments(uint64_t segments) {
    NodeSet chosen = left_ - left_;
    for (size_t first = 0; first < counts_.size() && segments > 0;) {
      const std::vector<PartRange> ranges = FullestIn(first);
      if (NodesIn(ranges) < count_) {
        first += joined_;
        continue;
      }
      Take(ranges, count_, chosen);
      --segments;
    }
    return segments == 0 ? std::optional(chosen) : std::nullopt;
  }

 private:
  static uint64_t NodesIn(std::span<const PartRange> ranges) {
    return std::accumulate(ranges.begin(), ranges.end(), uint64_t{0},
                           [](uint64_t sum, const PartRange& one) { return sum + one.nodes; });
  }

  // The one with the required nodes, or else with the most.
  static std::pair<bool, int64_t> Cost(std::span<const PartRange> ranges) {
    return {std::ranges::none_of(ranges, &PartRange::has_required),
            -static_cast<int64_t>(NodesIn(ranges))};
  }

  // As many smaller blocks as the job may have of the block that starts at `first`.
  std::vector<PartRange> FullestIn(size_t first) const {
    std::vector<PartRange> ranges;
    const size_t end = std::min(first + joined_, counts_.size());
    for (; first < end; first += smaller_) {
      PartRange& range = ranges.emplace_back(PartRange{first, std::min(first + smaller_, end)});
      for (size_t part = range.first; part < range.end; ++part) {
        range.nodes += counts_[part];
        range.has_required |= has_required_[part];
      }
    }
    const size_t most =
        network_.has_blocks() ? DivideUp(count_, smaller_ * network_.block_size) : 1;
    std::ranges::sort(ranges, std::greater(),
                      [](const PartRange& one) { return std::pair(one.has_required, one.nodes); });
    ranges.resize(std::min(ranges.size(), most));
    return ranges;
  }

  void Take(std::span<const PartRange> ranges, uint64_t wanted, NodeSet& chosen) {
    for (const PartRange& range : ranges) {
      for (size_t part = range.first; part < range.end; ++part) {
        for (const NodeId node : network_.parts[part]) {
          if (wanted == 0) return;
          if (!left_.Has(node)) continue;
          left_.Remove(node);
          chosen.Add(node);
          --counts_[part];
          --wanted;
        }
      }
    }
  }

  const Network& network_;
  NodeSet left_;
  const uint64_t count_;  // Of the job, or of one segment.
  const size_t joined_;
  size_t smaller_ = 1;            // As joined_, for the next smaller size of block.
  std::vector<uint32_t> counts_;  // Of left_, by part.
  std::vector<bool> has_required_;
};

}  // namespace

size_t PartsJoinedFor(const Network& network, uint64_t count) {
  if (!network.has_blocks()) return 1;
  for (const uint32_t joined : network.blocks_joined) {
    if (uint64_t{joined} * network.block_size >= count) return joined;
  }
  return network.parts.size();
}

std::optional<NodeSet> NodesTogether(const Network& network, const NodeSet& nodes,
                                     std::span<const NodeId> required, uint64_t count,
                                     uint32_t segment) {
  if (!network.has_blocks() || segment == 0 || segment >= count)
    return NetworkChoice(network, nodes, count).ForWholeJob(required);
  // Slurm refuses segments that do not divide the job, or beside a list of only some of its nodes.
  if (count % segment != 0 || (!required.empty() && required.size() < count)) return std::nullopt;
  NodeSet among = required.empty() ? nodes : nodes - nodes;
  for (const NodeId node : required) among.Add(node);
  return NetworkChoice(network, among, segment).ForSegments(count / segment);
}

}  // namespace slurmlens::fit
