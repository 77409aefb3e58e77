#pragma once

#include <string>

#include "usage/cluster.h"

namespace slurmlens::usage {

// Finds the GPU node that an exporter's host is. It points into the cluster.
class HostNames {
 public:
  explicit HostNames(const Cluster& cluster);

  // `host` is in lower case. Null if it is no GPU node, or could be several.
  const NodeUsage* Find(std::string_view host) const;

 private:
  // From the surest.
  enum class Match : uint8_t { kHostName, kShortHostName, kNodeName, kShortNodeName, kAddress };
  struct Entry {
    Match match;
    const NodeUsage* node;  // Null if several match as well.
  };

  void Add(std::string_view name, Match match, const NodeUsage& node);

  absl::flat_hash_map<std::string, Entry> entries_;
};

}  // namespace slurmlens::usage
