#pragma once

#include "collect/history/ended_jobs.h"
#include "collect/history/recorder.h"

namespace slurmlens::collect {

// Reads the steps of the runs that have ended, the latest first and many in one command.
class UseReader {
 public:
  // Blocks for about 2 s at most, and leaves the rest to the next call.
  absl::Status Read(Recorder& recorder, const EndedJobs& accounting);

 private:
  // Returns whether more should be asked at once.
  absl::StatusOr<bool> ReadBatch(Recorder& recorder, const EndedJobs& accounting);

  static constexpr size_t kMaxRunsInBatch = 1000;

  size_t batch_ = kMaxRunsInBatch;
  Tick next_;
  std::optional<UnixTime> answers_since_;
};

}  // namespace slurmlens::collect
