#pragma once

#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/jobs/job.h"

namespace slurmlens::api {

// A request's `order`, such as "partition,-priority".
class JobOrder {
 public:
  struct Key;

  static absl::StatusOr<JobOrder> Parse(std::string_view text);

  bool empty() const { return keys_.empty(); }
  // Negative if `a` comes first, and 0 if they are equal in every key.
  int Compare(const Job& a, const Job& b, UnixTime now) const;
  // Jobs that are equal in every key keep their order. One that lacks a value comes last. Only the
  // first `count` jobs are kept.
  void Sort(std::vector<const Job*>& jobs, size_t count, UnixTime now) const;

 private:
  std::vector<std::pair<const Key*, bool>> keys_;  // Each with whether it descends.
};

}  // namespace slurmlens::api
