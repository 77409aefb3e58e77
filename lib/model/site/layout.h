#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "model/site/node.h"
#include "model/site/private_data.h"
#include "model/site/scheduling.h"
#include "model/site/statistics.h"
#include "model/site/topology.h"

namespace slurmlens {

struct ControllerConfig {
  std::string cluster_name;
  std::string slurm_version;
  PrivateData private_data;
  std::optional<uint32_t> slurm_uid;
  bool has_accounting = false;
  bool accounts_for_jobs = false;   // Not so under AccountingStorageEnforce=nojobs.
  std::optional<bool> gathers_use;  // It has a JobAcctGatherType. A recording may not say.
  uint32_t gather_seconds = 30;     // How often it looks at a task's memory. 0 is never.
  uint32_t min_job_age = 300;       // For how many seconds it lists a finished job.
  std::optional<std::vector<std::string>> accounted_tres;  // Such as "gres/gpu", in lower case.
  bool enforces_associations = false;
  bool enforces_qos = false;     // A job may name only a QOS that its association has.
  bool allocates_cores = false;  // A job gets whole cores.
  bool tracks_memory = true;     // Memory is a consumable resource.
  std::optional<MemorySettings> memory;
  // What this release and configuration make of a partition's account lists.
  bool account_lists_apply = true;
  bool account_lists_include_children = true;
  SchedulingConfig scheduling;

  bool operator==(const ControllerConfig&) const = default;
};

struct Reservation {
  std::string name;
  UnixTime start_time = 0;
  UnixTime end_time = 0;
  bool active = false;
  bool maintenance = false;
  std::vector<std::string> nodes;
  std::vector<std::string> flags;
  // Who may use it. A job must pass each list.
  AccessList users;
  AccessList accounts;
  AccessList groups;
  AccessList qos;
  AccessList partitions;
  std::optional<uint32_t> cores;                                // Over all its nodes.
  std::vector<std::pair<std::string, uint32_t>> cores_by_node;  // Where Slurm lists them.
  std::optional<uint32_t> gpus;         // Only if it reserves GPUs by number.
  bool floats = false;                  // It keeps its distance from now, and so never begins.
  bool is_flexible = false;             // Its jobs may start before it does.
  bool is_magnetic = false;             // Jobs need not name it.
  uint32_t period_seconds = 0;          // The least time from one start to the next, if it recurs.
  uint32_t longest_period_seconds = 0;  // More for WEEKDAY and WEEKEND.
  bool allows_other_nodes = false;
  bool overlaps_others = false;
  std::vector<terms::Unjudged> unjudged;

  bool operator==(const Reservation&) const = default;
};

// The powered-down cloud nodes that Slurm leaves out of its lists, up to 22.05.
struct HiddenNodes {
  std::vector<Node> nodes;
  size_t undescribed = 0;
};

using NodeDetailsByName = absl::flat_hash_map<std::string, NodeDetails>;

struct NodeLayout {
  NodeDetailsByName details;
  NodeTable in_no_partition;  // `sinfo` leaves these out.
};

// The slowly changing facts from `scontrol show`. A part that is not known is null.
struct Layout {
  std::shared_ptr<const ControllerConfig> config;
  std::shared_ptr<const NodeLayout> nodes;
  std::shared_ptr<const std::vector<Partition>> partitions;
  std::shared_ptr<const std::vector<Reservation>> reservations;
  std::shared_ptr<const HiddenNodes> hidden_nodes;
  std::shared_ptr<const Topologies> topologies;
  std::shared_ptr<const Licenses> licenses;

  bool operator==(const Layout&) const = default;
};

}  // namespace slurmlens
