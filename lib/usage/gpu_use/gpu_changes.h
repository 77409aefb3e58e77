#pragma once

#include <memory>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "model/jobs/job.h"

namespace slurmlens::usage {

// What successive readings of the queue show and no single one does: when a job gave up GPUs on a
// node, and when a suspended job ran again. Immutable. It keeps its reading alive.
class GpuChanges {
 public:
  // `previous` is null for the first reading. Changes older than `max_age` are dropped.
  GpuChanges(std::shared_ptr<const JobTable> jobs, UnixTime now, const GpuChanges* previous,
             Duration max_age);

  const JobTable* jobs() const { return jobs_.get(); }
  // The time of the first reading. Earlier changes may be missing.
  UnixTime known_since() const { return known_since_; }
  // Each is the latest that the change can have been, or 0 for none.
  UnixTime LastRelease(std::string_view node) const;
  UnixTime LastResume(uint32_t raw_id) const;

 private:
  void Compare(const JobTable& before, UnixTime now);
  void AddRelease(const Job& job, UnixTime time);

  const std::shared_ptr<const JobTable> jobs_;
  UnixTime known_since_;
  absl::flat_hash_map<std::string, UnixTime> releases_;
  absl::flat_hash_map<uint32_t, UnixTime> resumes_;  // By raw id.
};

}  // namespace slurmlens::usage
