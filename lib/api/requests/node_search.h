#pragma once

// The search, the filters on states, and the order of ListNodes.

#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "api/requests/search_words.h"
#include "slurmlens/v1/slurmlens.pb.h"
#include "usage/counting/cluster.h"

namespace slurmlens::api {

// Words, each of which a node must match: as a hostlist, or as part of what describes it. In a
// list with commas, one item will do.
class NodeQuery {
 public:
  static absl::StatusOr<NodeQuery> Parse(std::string_view text, const usage::Cluster& cluster);

  bool Matches(const usage::NodeUsage& node) const;

 private:
  // Folded.
  struct Word {
    SearchChoices parts;  // The whole word, and its items that name no node.
    absl::flat_hash_set<std::string> hosts;
  };

  std::vector<Word> words_;
};

// A request's `status`, `reason` and `gpu_state`.
struct NodeStateFilter {
  static absl::StatusOr<NodeStateFilter> Of(const v1::ListNodesRequest& request);

  bool Matches(const usage::NodeUsage& node) const;

  std::vector<std::string> statuses;
  std::string reason;
  std::optional<usage::State> gpu_state;
};

// As Cluster::ModelsNamed gives them. None stands for all.
using Models = std::vector<std::string_view>;

uint64_t IdleGpusOf(const usage::NodeUsage& node, const Models& models);

// Sorts by a list such as "-idle_gpus,name". Ties keep their order.
absl::Status SortNodes(std::string_view order, const Models& models,
                       std::vector<const usage::NodeUsage*>& nodes);

}  // namespace slurmlens::api
