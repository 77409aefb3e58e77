#pragma once

// Goes through the runs of a period, last ended first, in steps that each take milliseconds.

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/time_ranges.h"
#include "model/jobs/job_run.h"

namespace slurmlens::store {

class Connection;

// A user passes by any of these. With none of them, all users do.
struct UserSelection {
  bool empty() const { return names.empty() && uids.empty(); }

  std::set<std::string, std::less<>> names;
  std::set<uint32_t> uids;
};

// The ids of those that the database has, with commas between them.
std::string IdsOfUsers(Connection& connection, const UserSelection& users);

// Which runs to read. One must pass each member that is set.
struct RunSelection {
  enum Kind : uint8_t {
    kStarted,
    kEndsOfJobs,  // Also of those that never started.
    kAny
  };

  Kind kind = kStarted;
  TimeRange time = {0, kStillWaiting};
  bool with_running = false;
  std::optional<UnixTime> running_at;
  uint32_t phases = 0;  // A bit for each.
  UserSelection users;
  std::vector<uint32_t> numbers;  // Its raw id, or the first number of its id.
  // Most runs whose records lack every text of one set are left out.
  std::vector<std::set<std::string, std::less<>>> texts;
  // It is the owner's, or `shows_others` is true of a run with nothing but its origin.
  std::optional<uint32_t> owner;
  std::function<bool(const JobRun&)> shows_others;
};

// One step's runs: those whose time is in a range.
class RunWindow {
 public:
  // The next after the one whose time began at `before`, or the first. If the next
  // `only_counted` runs will not be visited, it may be many hours with up to so many.
  RunWindow(Connection& connection, const RunSelection& selection, std::optional<int64_t> before,
            size_t only_counted = 0);

  size_t Count() const;
  // In the order of LatestFirst if `in_order`, until `visit` returns false. A run is valid only
  // during its visit.
  void Visit(bool in_order, const std::function<bool(const JobRun&)>& visit) const;

  int64_t from() const { return from_; }
  bool is_last() const { return is_last_; }

 private:
  Connection& connection_;
  std::string rows_;             // From FROM to the end of WHERE.
  std::optional<size_t> count_;  // If the counts by hour gave it.
  int64_t from_ = 0;
  bool is_last_ = true;
};

}  // namespace slurmlens::store
