#pragma once

// The `q` and the `order` of ListNodes.

#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "base/status.h"
#include "usage/counting/node_usage.h"

namespace slurmlens::api {

// Words, each of which a node must match: as a hostlist, or as part of what describes it.
class NodeQuery {
 public:
  static absl::StatusOr<NodeQuery> Parse(std::string_view text);

  bool Matches(const usage::NodeUsage& node) const;

 private:
  // Folded.
  struct Word {
    std::string text;
    absl::flat_hash_set<std::string> hosts;  // If it is a list of several, or has brackets.
  };

  std::vector<Word> words_;
};

// As Cluster::ModelsNamed gives them. None stands for all.
using Models = std::vector<std::string_view>;

uint64_t IdleGpusOf(const usage::NodeUsage& node, const Models& models);

// Sorts by a list such as "-idle_gpus,name". Ties keep their order.
absl::Status SortNodes(std::string_view order, const Models& models,
                       std::vector<const usage::NodeUsage*>& nodes);

}  // namespace slurmlens::api
