#pragma once

// The filters that the lists of jobs, runs and events share.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/requests/search_words.h"
#include "base/status.h"
#include "call/context.h"
#include "model/jobs/job.h"
#include "slurmlens/v1/slurmlens.pb.h"

namespace slurmlens::api {

// Some phases. With none, it passes every job.
struct PhaseFilter {
  static absl::StatusOr<PhaseFilter> Of(
      std::string_view field, const google::protobuf::RepeatedPtrField<std::string>& names);

  bool Matches(const Job& job) const {
    return bits == 0 || (bits >> static_cast<int>(job.phase) & 1) != 0;
  }

  uint32_t bits = 0;  // One for each.
};

// Ids such as "7", "14_5", "17+1" and "14_[2-9%2]".
class IdFilter {
 public:
  absl::Status Add(std::string_view text);

  bool Matches(const Job& job) const;
  // Each id's first number, ascending.
  std::vector<uint32_t> numbers() const;
  bool empty() const { return by_number_.empty(); }

 private:
  struct Members {
    bool all = false;
    std::set<uint32_t> tasks;
    std::vector<TaskRange> ranges;  // Of several tasks.
    std::set<uint32_t> components;
  };

  std::map<uint32_t, Members> by_number_;
  size_t ranges_ = 0;
};

// A job must pass each filter that is set, and passes one by matching any of its values.
struct JobFilter {
  using Words = std::set<std::string, std::less<>>;

  static absl::StatusOr<JobFilter> Of(const v1::ListJobsRequest& request);
  static absl::StatusOr<JobFilter> Of(const v1::ListFinishedJobsRequest& request);
  static absl::StatusOr<JobFilter> Of(const v1::ListRunsRequest& request);

  bool Matches(const Job& job) const;
  // Null unless one user's name is all that `users` has.
  const std::string* only_user() const {
    return users.size() == 1 && uids.empty() ? &*users.begin() : nullptr;
  }

  Words users;
  std::set<uint32_t> uids;  // The users that are numbers.
  Words partitions;
  Words nodes;
  std::string name;
  // Folded, as by FoldCase.
  Words accounts;
  Words qos;
  Words names;
  std::vector<SearchChoices> search;  // All must match.
  Words states;                       // In upper case.
  PhaseFilter phases;
  uint32_t min_gpus = 0;
  IdFilter ids;
};

// The queue's records that pass the filter and that the caller may see. Without ids in the filter,
// they are in the queue's order.
std::vector<const Job*> SelectJobs(const Context& context, const usage::Queue& queue,
                                   const JobFilter& filter);

}  // namespace slurmlens::api
