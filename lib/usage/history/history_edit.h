#pragma once

#include <map>
#include <optional>

#include "model/jobs/history.h"

namespace slurmlens::usage {

// Gathers the changes to a History's table and counts, and makes them all at once.
class HistoryEdit {
 public:
  // `history` must have its queue and its time set, and is changed by Finish.
  HistoryEdit(History& history, const HistoryLimits& limits);

  // The record with this raw id, as changed so far, or null.
  const HistoryRecord* Find(uint32_t raw_id) const;
  // Replaces the record with its raw id. Its table must outlive Finish.
  void Put(const HistoryRecord& record) { added_.insert_or_assign(record.raw_id, record); }
  void Count(const Job& finished);

  // Also drops the records that are too old or too many.
  void Finish();

 private:
  // Keeps the marks of requeued jobs for as long as those are in the queue.
  void RenewRequeued();

  History& history_;
  const HistoryLimits limits_;
  UnixTime oldest_;  // That a record may be.
  std::map<uint32_t, HistoryRecord> added_;
  std::optional<FinishedCounts> counts_;
};

// Whether `queue` has the record of this job, or a pending remainder with this task. `squeue` folds
// a requeued task back into one.
bool IsListed(const JobTable& queue, const Job& job);

}  // namespace slurmlens::usage
