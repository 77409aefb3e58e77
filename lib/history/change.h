#pragma once

#include <functional>
#include <optional>

#include <absl/container/flat_hash_set.h>

#include "history/job_runs.h"
#include "store/events.h"
#include "store/outages.h"

namespace slurmlens::history {

// One transaction on the history. A run is saved together with the events that it calls for, and
// with which of them have been given, so each is given once whenever the daemon is killed.
class Change {
 public:
  using Edit = std::function<void(Runs& runs, CompactArena& arena)>;

  // `history` must have its queue and its time set. It is good only if the transaction commits.
  Change(store::Connection& connection, History& history, const Observation& observation);

  // Lets `edit` change the runs with this raw id. Then links, counts, saves and announces them.
  // With `--history 0` it finds none, and saves none.
  void EditRuns(uint32_t raw_id, const Edit& edit);
  // Saves what History::samples has of those runs.
  void SaveSamples(uint32_t raw_id) {
    EditRuns(raw_id, [](Runs&, CompactArena&) {});
  }

  // Announces the array that `member` is of, unless that is known. `listed` may have more members.
  void NoteArray(const Job& member, const JobTable& listed);

  // Announces something about a record of the queue, once for each of its runs.
  void Notify(const Job& job, EventKind kind, std::string detail);
  void AddEvent(store::NewEvent event) { events_.push_back(std::move(event)); }

  // Appends the events in the order of their times, and drops what is too old or too many.
  void Finish();

  store::Connection& connection() const { return connection_; }
  History& history() const { return history_; }
  const Observation& observation() const { return observation_; }

 private:
  bool keeps_runs() const { return history_.limits.max_age > Duration::zero(); }
  void FindFailedNode(JobRun& run, CompactArena& arena);
  void Count(JobRun& run);
  // The row of the array's submission, which it makes if there is none.
  JobRun RunOfArray(const Job& member, const JobTable& listed, CompactArena& arena);

  store::Connection& connection_;
  History& history_;
  const Observation observation_;
  const UnixTime kept_since_before_;
  std::optional<FinishedCounts> counts_;
  std::optional<store::NodeOutages> outages_;
  absl::flat_hash_set<uint32_t> known_arrays_;
  std::vector<store::NewEvent> events_;
  size_t added_ = 0;
};

}  // namespace slurmlens::history
