#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "model/jobs/job.h"

namespace slurmlens::usage {

// Finds the records of a JobTable by id. Immutable; it keeps the table alive.
class JobIndex {
 public:
  explicit JobIndex(std::shared_ptr<const JobTable> table);

  const JobTable& table() const { return *table_; }

  // The records that `id` names: all those of an array or heterogeneous job for its own number,
  // else one. For a task that has not started, that is its array's remainder.
  std::span<const Job> Find(const JobId& id) const;

  // The records whose id starts with `number`.
  std::span<const Job> WithNumber(uint32_t number) const;
  // The latest task or component that has this raw id and another number, or null.
  const Job* MemberWithRawId(uint32_t raw_id) const;

 private:
  using Member = std::pair<uint32_t, uint32_t>;

  std::shared_ptr<const JobTable> table_;
  // Raw id and position of each member whose raw id is not its job's number. Sorted.
  std::vector<Member> members_;
};

}  // namespace slurmlens::usage
