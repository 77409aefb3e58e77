#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/mutex.h"
#include "base/shared_value.h"
#include "collect/refresh/schedule.h"
#include "collect/sources/source.h"
#include "system/clock.h"
#include "usage/analysis/analysis.h"

namespace slurmlens::collect {

// Turns the runs of sources into a series of immutable snapshots, and logs changes of state.
// Thread-safe. A reader never waits for a refresh.
class SnapshotStore {
 public:
  // Called after each new snapshot, on the thread that made it. Must not block or publish.
  using Listener = std::function<void(const std::shared_ptr<const usage::Analysis>&)>;

  SnapshotStore(const Clock& clock, std::vector<Source> sources, Timing timing,
                usage::CountingRules rules);

  const std::vector<Source>& sources() const { return sources_; }

  std::shared_ptr<const usage::Analysis> Current() const { return current_.Get(); }
  Timing timing() const { return *timing_.Get(); }
  void Subscribe(Listener listener);

  // Publishes a run that has just ended. A command that failed keeps its last good data.
  void Record(const Source& source, const Run& run);
  // Publishes if any data has become stale or too old. Call it often.
  void Age();
  void Configure(Timing timing, usage::CountingRules rules);

 private:
  // Also withdraws the data that has become too old.
  void Publish(Snapshot snapshot, const usage::Analysis& previous)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(writer_);

  const Clock& clock_;
  const std::vector<Source> sources_;
  SharedValue<Timing> timing_;
  SharedValue<usage::Analysis> current_;
  Mutex writer_;  // Also orders the snapshots.
  usage::CountingRules rules_ ABSL_GUARDED_BY(writer_);
  std::vector<Listener> listeners_ ABSL_GUARDED_BY(writer_);
};

}  // namespace slurmlens::collect
