#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "collect/snapshot_store.h"

namespace slurmlens::collect {

// Runs each source on its schedule and on a thread of its own, so that one that hangs holds up
// no other and never overlaps itself.
class Collector {
 public:
  Collector(const Clock& clock, SnapshotStore& store, const std::map<SourceId, Source>& sources);
  // Waits for running sources: stop their CommandRunner first.
  ~Collector();

  // Runs every source now, as after a change of configuration.
  void RefreshAll();

 private:
  struct Slot {
    Source source;
    Tick due;
    Tick earliest;     // Before this, another source cannot bring it forward.
    int failures = 0;  // In a row.
    std::thread thread;
  };

  void Work(SourceId id, Slot& slot);
  void Reschedule(SourceId id, Slot& slot, const Reading& reading, Tick started);
  void FollowNodes(bool recovered);
  void BringForward(SourceId id);

  const Clock& clock_;
  SnapshotStore& store_;
  std::mutex mutex_;  // Guards the slots' times, and what follows.
  std::condition_variable changed_;
  std::map<SourceId, Slot> slots_;
  size_t strangers_ = 0;  // A hash of the nodes and partitions that the layout lacked.
  bool stopping_ = false;
};

// Keeps this thread and its commands from preempting requests. They keep their full share of the
// CPU: with less, a flood of requests would slow a refresh, and so stretch its period.
void LowerThreadPriority();

}  // namespace slurmlens::collect
