#pragma once

#include <string>

#include "usage/counting/cluster.h"

namespace slurmlens::usage {

inline constexpr uint32_t kUnknownNode = UINT32_MAX;

// Finds the GPU node that an exporter's host is.
class HostNames {
 public:
  explicit HostNames(const Cluster& cluster);

  // `host` is in lower case. Returns a position in Cluster::nodes, or kUnknownNode if it is no GPU
  // node or could be several.
  uint32_t Find(const std::string& host) const;

 private:
  // From the surest.
  enum class Match : uint8_t { kHostName, kShortHostName, kNodeName, kShortNodeName, kAddress };
  struct Entry {
    Match match;
    uint32_t node;  // kUnknownNode if several match as well.
  };

  void Add(std::string_view name, Match match, uint32_t node);

  absl::flat_hash_map<std::string, Entry> entries_;
};

}  // namespace slurmlens::usage
