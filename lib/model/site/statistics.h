#pragma once

// What the optional sources read. A figure that Slurm did not print is absent.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/skipped.h"

namespace slurmlens {

using Figure = std::optional<uint64_t>;

struct SchedulerCycles {
  Figure last_micros, mean_micros, max_micros, cycles, queue_length, mean_depth;
};

struct RpcCount {
  std::string name;  // Of a message type or a user.
  uint64_t count = 0;
  uint64_t micros = 0;
};

// From `sdiag`. Most counts start again at midnight UTC.
struct SchedulerStatistics {
  Figure threads, agent_queue, dbd_queue;
  Figure submitted, started, completed, cancelled, failed;
  SchedulerCycles main, backfill;
  Figure cycles_per_minute;
  Figure backfilled_since_start, backfilled_since_reset, backfilled_components;
  std::vector<RpcCount> rpcs_by_type, rpcs_by_user;
  Skipped skipped;
};

struct FairShare {
  std::string account;
  std::string user;                             // Empty for the account itself.
  size_t depth = 0;                             // 0 for root.
  std::optional<double> shares, usage, factor;  // Each from 0 to 1.
  Figure raw_shares, raw_usage;
  std::string partition;    // If the user's association names one.
  bool is_further = false;  // An earlier row has the same account and user.
};

struct FairShares {
  std::vector<FairShare> rows;  // Each account before what is below it.
  Skipped skipped;
};

struct License {
  std::string name;
  uint64_t total = 0, used = 0, free = 0;
  Figure reserved;
  bool is_remote = false;  // Other clusters use it too.
};

struct Licenses {
  std::vector<License> rows;
  Skipped skipped;
};

}  // namespace slurmlens
