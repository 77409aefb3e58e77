#pragma once

#include <optional>

#include "fit/rules/job_limits.h"
#include "fit/search/request.h"

namespace slurmlens::fit {

// Why a job does not start now with one partition, account, QOS and reservation. Words are made
// from this alone.
struct Rejection {
  // From the one that tells a user the most.
  enum class Kind : uint8_t {
    kLimit,
    kWaitingJobs,  // The nodes that have room are kept for jobs that come first.
    kReserved,     // They are reserved before the job would end.
    kGraceTime,    // Jobs that it would preempt have time to stop.
    kResources,
    kQueueDepth,  // The scheduler stops before it comes to the job.
    kReservationNotBegun,
    kPartitionState,
    kNeedsReservation,
    kHardware,
    kNoSuchGpu,
    kNoSuchFeatures,
    kAccess
  };

  Kind kind = Kind::kResources;
  bool permanent = false;  // No state of the cluster would lift it.
  Charge charge;
  const GpuKind* gpus = nullptr;
  const Reservation* reservation = nullptr;        // The job's own.
  const Reservation* other_reservation = nullptr;  // Of kReserved.

  // Of kLimit, in the limit's unit. For the kinds about nodes, `needed` and `available` are nodes,
  // and for kQueueDepth jobs.
  AppliedLimit limit;
  bool is_private = false;  // Only the limit's rule may be told.
  uint64_t needed = 0;
  std::optional<uint64_t> used;
  uint64_t available = 0;
  const Job* freeing_job = nullptr;  // With its end, enough of the limit is free.

  const Node* required_node = nullptr;  // Of kHardware: one that it names and cannot have.

  Room need;               // On one node.
  Room most;               // The most of each that any one node offers.
  bool is_spread = false;  // Slurm may divide the job among its nodes as it likes.
  bool is_exclusive = false;
  bool is_default_memory = false;
  std::optional<int64_t> seconds;  // The longest time limit that would not be rejected so.
  int64_t lifts_at = kNoEnd;       // Where that can be told.
};

}  // namespace slurmlens::fit
