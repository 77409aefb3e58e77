#pragma once

// One way to send a job, and what Slurm would give it.

#include "fit/job/request.h"
#include "fit/state/context.h"

namespace slurmlens::fit {

// Ordered by how much other jobs are disturbed.
enum class How : uint8_t { kIdle, kBackfill, kReservation, kBoot, kOversubscription, kPreemption };
inline constexpr std::array<std::string_view, 6> kHowNames = {
    "idle", "backfill", "reservation", "boot", "oversubscription", "preemption"};

struct Attempt {
  Size size;
  int64_t seconds = 0;
  const Submission* submission = nullptr;
  const GpuKind* kind = nullptr;  // Null for a job without GPUs.
};

// What a job must name to start there, although it was not asked for.
struct Additions {
  bool are_needed() const {
    return seconds > 0 || memory > 0 || nodes > 0 || node_list || oversubscribe ||
           gpus_per_node > 0;
  }

  int64_t seconds = 0;
  uint64_t memory = 0;
  uint64_t nodes = 0;
  uint64_t tasks = 0;  // Only beside `nodes`.
  uint64_t gpus_per_node = 0;
  bool node_list = false;
  bool oversubscribe = false;
  std::vector<NodeId> excluded_nodes;  // Only so that it leaves GPU nodes to others.
};

struct Offer {
  Attempt attempt;
  How how = How::kIdle;
  std::vector<NodeId> nodes;
  size_t matching_nodes = 0;
  std::string_view gpu_model;  // Empty if Slurm may give it several.
  int64_t seconds = 0;         // The time limit that it would have.
  usage::MemoryPolicy::Default default_memory = usage::MemoryPolicy::Default::kAmount;
  Additions additions;
  bool guesses_sockets = false;  // It depends on which of its nodes' cores are free.
  int64_t start = 0;             // Only of an estimate.
};

}  // namespace slurmlens::fit
