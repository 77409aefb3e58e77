#pragma once

#include <tuple>
#include <vector>

#include "model/jobs/job.h"
#include "model/jobs/run_use.h"

namespace slurmlens {

// The database stores these numbers.
enum class RunStage : uint8_t {
  kArray = 0,  // No run: it stands for the submission of a whole array.
  kWaiting = 1,
  kRunning = 2,
  kLost = 3,      // It left the queue before its end was seen.
  kRequeued = 4,  // It is over, and the job went on.
  kEnded = 5      // The job ended with it.
};

// The times of runs that are not over.
inline constexpr UnixTime kStillWaiting = UINT32_MAX - 1, kStillRunning = UINT32_MAX;

// A job from one submission or requeue to the next requeue or its end. Accounting has one row for
// each. Where its outcome is not known, the state is UNKNOWN.
struct JobRun : Job {
  bool has_started() const { return stage != RunStage::kArray && start_time.has_value(); }
  bool is_open() const { return stage == RunStage::kWaiting || stage == RunStage::kRunning; }
  bool has_outcome() const { return IsFinal(phase); }
  UnixTime first_submit_time() const { return FirstSubmitTime(*this).value_or(0); }

  int64_t row = 0;  // In the database. 0 until it is saved.
  RunStage stage = RunStage::kWaiting;
  // By which it is ordered and expires: its end, or when it was found to be over. Of an array, its
  // submission.
  UnixTime time = 0;
  UnixTime observed = 0;
  uint32_t number = 0;     // From 0.
  bool is_public = false;  // It was read from a file that every account can read.

  // The metrics have had this end of the job, and this outcome of the run, or never will.
  bool is_end_counted = false;
  bool is_outcome_counted = false;
  bool wants_lookup = false;  // Only a lookup in accounting tells its cause, or the runs before it.
  bool holds_events = false;  // Its events and the later runs' wait for accounting.
  bool was_open = false;      // It was recorded before it was over.
  uint32_t announced = 0;     // A bit for each EventKind.
  int64_t last_event = 0;

  std::optional<GatheredUse> gathered;
  SampledUse sampled;
  bool wants_use = false;     // Accounting is to be asked for its steps.
  bool was_use_read = false;  // Asking again would add nothing.
};

// The ledger stores these numbers.
enum class RunOutcome : uint8_t {
  kSucceeded,
  kFailed,
  kTimedOut,
  kCancelled,
  kPreempted,
  kNodeFailed,
  kRunning,
  kUnknown
};
inline constexpr std::array<std::string_view, 8> kRunOutcomeNames = {
    "succeeded", "failed",      "timed_out", "cancelled",
    "preempted", "node_failed", "running",   "unknown"};

// Of a run that has started.
RunOutcome OutcomeOf(const Job& run);

// Ascends with the order of the history: last ended first, then highest id.
using RunPlace = std::tuple<uint32_t, uint64_t, int64_t>;
inline RunPlace LatestFirst(const JobRun& run) { return {~run.time, ~OrderOf(run), -run.row}; }

struct RunList {
  std::vector<JobRun> runs;
  CompactArena arena;
};

}  // namespace slurmlens
