#pragma once

#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "model/jobs/job.h"

namespace slurmlens {

// A finished job. One that is not finished is never listed: it stands for a job that was requeued
// after its end, or that left the queue before its end was seen.
struct HistoryRecord : Job {
  UnixTime time() const { return end_time.value_or(observed); }

  UnixTime observed = 0;
  bool is_counted = false;  // An end of this job has been counted, or came before the counting.
  bool is_public = false;   // It was read from a file that every account can read.
};

// Ascends with the order of the history: last ended first, then highest id.
inline std::tuple<uint32_t, uint64_t, uint32_t> LatestFirst(const HistoryRecord& record) {
  return {~record.time(), ~OrderOf(record), ~record.raw_id};
}

// Records, at most one for each raw id. Immutable. A changed table shares nearly all of its storage
// with the one that it was made from.
class HistoryTable {
 public:
  using Records = std::span<const HistoryRecord* const>;
  using RecordSet = absl::flat_hash_set<const HistoryRecord*>;

  // Without `removed`, which are its own, and with copies of `added`.
  HistoryTable With(std::vector<const HistoryRecord*> added, RecordSet removed) const;

  Records latest_first() const { return by_time_; }
  // Latest first.
  Records OfUser(std::string_view user) const;
  // Those whose id starts with `number`, ascending by KeyOf.
  Records WithNumber(uint32_t number) const;
  const HistoryRecord* WithRawId(uint32_t raw_id) const;
  // About what its records' texts and lists take.
  size_t bytes() const;

 private:
  using Index = std::vector<const HistoryRecord*>;

  struct Segment {
    std::vector<HistoryRecord> records;
    CompactArena arena;
  };
  struct UsedSegment {
    std::shared_ptr<const Segment> segment;
    size_t used = 0;  // How many of its records are in the table.
  };

  // Gives up the segments that are small or mostly unused, and moves their records to the lists.
  std::vector<UsedSegment> SegmentsToKeep(Index& added, RecordSet& removed) const;

  std::vector<UsedSegment> segments_;
  Index by_time_;
  Index by_user_;
  Index by_id_;
  Index by_raw_id_;
};

}  // namespace slurmlens
