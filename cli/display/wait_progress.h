#pragma once

#include <map>
#include <string>

#include "base/units.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::cli {

// Counts the jobs of a wait by phase. Each task of an array is one.
class WaitProgress {
 public:
  explicit WaitProgress(Tick started) : started_(started) {}

  // Replaces what was known of this id. A null job is one that has not been described.
  void Update(const std::string& id, const v1::Job* job);

  // "12 of 20 ended (1 failed), 4 running, 4 pending; 3m 20s"
  std::string Describe(Tick now) const;

 private:
  using Counts = std::map<std::string, int64_t>;

  const Tick started_;
  std::map<std::string, Counts> by_id_;
  Counts total_;
};

}  // namespace slurmlens::cli
