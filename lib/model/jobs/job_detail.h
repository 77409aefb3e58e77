#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/jobs/job.h"
#include "model/jobs/run_use.h"

namespace slurmlens {

struct Step {
  JobId job;           // A member of an array or heterogeneous job may be named by its raw id.
  std::string number;  // "3" or "batch".
  std::string name;
  std::string state;
  std::vector<std::string> nodes;
  std::optional<UnixTime> start_time;
  // Only accounting gives the rest.
  uint32_t raw_id = 0;   // Of its job.
  UnixTime run_end = 0;  // Of its job's run, if that has ended.
  std::optional<UnixTime> end_time;
  std::optional<uint8_t> exit_code;
  std::optional<uint8_t> signal;
  bool exit_code_uncertain = false;
  std::optional<GatheredUse> use;
};

// What jobs hold on each node, by raw id. Their lists and text belong to the arena.
struct PlacementTable {
  // In the order of the job's nodes. Empty unless they can be trusted, and are of those very nodes.
  std::vector<Placement> Of(const Job& job) const;

  std::vector<std::pair<uint32_t, std::span<const Placement>>> jobs;  // Ascending.
  CompactArena arena;
};

}  // namespace slurmlens
