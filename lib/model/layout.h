#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "model/node.h"

namespace slurmlens {

// What Slurm's PrivateData hides from ordinary users.
struct PrivateData {
  bool accounts = false;
  bool jobs = false;
  bool nodes = false;
  bool partitions = false;
  bool reservations = false;
  bool usage = false;
  bool users = false;

  auto operator<=>(const PrivateData&) const = default;
};

inline constexpr std::pair<std::string_view, bool PrivateData::*> kPrivateDataWords[] = {
    {"accounts", &PrivateData::accounts},
    {"jobs", &PrivateData::jobs},
    {"nodes", &PrivateData::nodes},
    {"partitions", &PrivateData::partitions},
    {"reservations", &PrivateData::reservations},
    {"usage", &PrivateData::usage},
    {"users", &PrivateData::users}};

// Hides what either hides.
inline PrivateData operator|(PrivateData a, const PrivateData& b) {
  for (const auto& [word, kind] : kPrivateDataWords) a.*kind = a.*kind || b.*kind;
  return a;
}

struct ControllerConfig {
  std::string cluster_name;
  std::string slurm_version;
  PrivateData private_data;
  std::optional<uint32_t> slurm_uid;
  bool has_accounting = false;
  bool enforces_associations = false;
  bool tracks_memory = true;  // Memory is a consumable resource.
  std::optional<MemorySettings> memory;
  // What this release and configuration make of a partition's account lists.
  bool account_lists_apply = true;
  bool account_lists_include_children = true;
};

struct Reservation {
  std::string name;
  UnixTime start_time = 0;
  UnixTime end_time = 0;
  bool active = false;
  bool maintenance = false;
  std::vector<std::string> nodes;
};

using NodeDetailsByName = absl::flat_hash_map<std::string, NodeDetails>;

// The slowly changing facts from `scontrol show`. A part that was never read is null.
struct Layout {
  std::shared_ptr<const ControllerConfig> config;
  std::shared_ptr<const NodeDetailsByName> nodes;
  std::shared_ptr<const std::vector<Partition>> partitions;
  std::shared_ptr<const std::vector<Reservation>> reservations;
  Skipped skipped;
};

}  // namespace slurmlens
