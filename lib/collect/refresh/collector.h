#pragma once

#include <map>
#include <thread>
#include <vector>

#include "base/mutex.h"
#include "collect/refresh/snapshot_store.h"

namespace slurmlens::collect {

// Runs each of a store's sources on its schedule and on a thread of its own, so that one that hangs
// holds up no other and never overlaps itself. A thread ends only with Stop. Thread-safe.
class Collector {
 public:
  // The least time between two rounds of RefreshAll.
  static constexpr Duration kRefreshGap = std::chrono::seconds(5);

  Collector(const Clock& clock, CommandRunner& runner, SnapshotStore& store);
  // Stops, and waits for the threads.
  ~Collector();

  // Runs every source soon, as after a change of configuration. Calls in quick succession share a
  // round.
  void RefreshAll();
  // Someone is using the limits. Has them read again unless that was done lately, and returns
  // whether a reading is on its way.
  bool RefreshLimits();

  // Stops the runner too, which ends running commands. Does not wait.
  void Stop();

 private:
  struct Times {
    Tick due;        // Of the next run. Tick::max() while one is under way.
    Tick earliest;   // Before this, another source cannot bring it forward. Also Tick::max() then.
    Tick whole_due;  // A run before this is a retry.
    Tick refresh_due = Tick::max();  // Set by RefreshAll until a whole run begins.
    Tick rules_due = Tick::max();
    Tick limits_due = Tick::max();       // From when they are asked for, until they have been read.
    Tick limits_earliest = Tick::max();  // It stays so for a source that reads none.
    int failures = 0;                    // In a row.
  };

  void Work(const Source& source);
  // Waits until the source is due. Nothing if it is time to stop.
  std::optional<RunKind> AwaitTurn(SourceId id) ABSL_LOCKS_EXCLUDED(mutex_);
  void RunOnce(const Source& source, RunKind kind);
  void Reschedule(const Source& source, RunKind kind, Tick started) ABSL_LOCKS_EXCLUDED(mutex_);
  void ReschedulePaces(const Source& source, RunKind kind, Tick started)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void FollowNodes(const Snapshot& snapshot, bool recovered) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void FollowQueue(const Snapshot& snapshot) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const Clock& clock_;
  CommandRunner& runner_;
  SnapshotStore& store_;
  Mutex mutex_;
  CondVar changed_;
  std::map<SourceId, Times> times_ ABSL_GUARDED_BY(mutex_);
  Tick last_refresh_ ABSL_GUARDED_BY(mutex_) = Tick::min();  // It may still lie ahead.
  size_t unknown_nodes_hash_ ABSL_GUARDED_BY(mutex_) = 0;
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

// Keeps this thread and its commands from preempting requests. They keep their full share of the
// CPU: with less, a flood of requests would slow a refresh, and so stretch its period.
void LowerThreadPriority();

// Runs each of the store's sources once, side by side, and records the runs. Those that follow the
// queue start when the others have ended. Blocks until all have.
void RunEachSourceOnce(const Clock& clock, CommandRunner& runner, SnapshotStore& store);

}  // namespace slurmlens::collect
