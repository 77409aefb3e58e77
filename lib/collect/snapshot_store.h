#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "collect/clock.h"
#include "collect/schedule.h"
#include "collect/shared_value.h"
#include "collect/source.h"
#include "usage/analysis.h"

namespace slurmlens::collect {

// Turns readings into a series of immutable snapshots, and logs changes of state. Thread-safe.
// A reader never waits for a refresh.
class SnapshotStore {
 public:
  // Called after each new snapshot, on the thread that made it. Must not block or publish.
  using Listener = std::function<void(const std::shared_ptr<const usage::Analysis>&)>;

  SnapshotStore(const Clock& clock, Timing timing, usage::CountingRules rules);

  std::shared_ptr<const usage::Analysis> Current() const { return current_.Get(); }
  Timing timing() const { return *timing_.Get(); }
  void Subscribe(Listener listener);

  void Enable(SourceId id);
  // Publishes an attempt that began at `started` and has just ended. A failure keeps the last
  // good data.
  void Record(SourceId id, const Reading& reading, Moment started);
  // Publishes if any data has become stale or too old. Call it often.
  void Age();
  void Configure(Timing timing, usage::CountingRules rules);

 private:
  bool UpdateFreshness(Snapshot& snapshot) const;
  void Publish(Snapshot snapshot, const usage::Analysis& previous)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_);

  const Clock& clock_;
  SharedValue<Timing> timing_;
  SharedValue<usage::Analysis> current_;
  Mutex writer_;  // Also orders the snapshots.
  usage::CountingRules rules_ ABSL_GUARDED_BY(writer_);
  std::vector<Listener> listeners_ ABSL_GUARDED_BY(writer_);
};

}  // namespace slurmlens::collect
