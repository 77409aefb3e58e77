#pragma once

#include <absl/container/flat_hash_set.h>

#include "store/events.h"
#include "usage/analysis/analysis.h"

namespace slurmlens::history {

// Finds the events that follow from the state of the cluster: those of nodes, and what a job's
// owner should know before it ends. It remembers what it has looked at, so that costs no more work.
class Notices {
 public:
  // Whether Add could find anything that it did not in the last.
  bool IsNew(const usage::Analysis& data) const;

  // Runs within Database::Write. If that fails, this object must be replaced.
  void Add(store::Connection& connection, History& history, const usage::Analysis& data);

 private:
  std::weak_ptr<const void> nodes_, jobs_, gpu_use_, qos_;
  absl::flat_hash_set<size_t> judged_;  // Hashes of a run and what was asked about it.
  bool has_capacity_ = false;  // The time before its first reading of the nodes is unobserved.
};

}  // namespace slurmlens::history
