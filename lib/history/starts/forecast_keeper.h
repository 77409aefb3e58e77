#pragma once

#include "history/starts/watched_queue.h"

namespace slurmlens::history {

// Makes a forecast for each job when it is first seen waiting, and holds it against the job's
// start.
class ForecastKeeper {
 public:
  // `open` is what the database has.
  explicit ForecastKeeper(store::OpenForecasts open) : open_(std::move(open)) {}

  // Changes `starts`, in which nothing stays that started before `kept_since`. An estimate is the
  // one that a job's owner gets with `of_users`. Returns whether there is something to save.
  bool Update(const WatchedQueue& queue, std::span<const AssessedJob> assessed, UnixTime kept_since,
              const usage::Visibility& of_users, StartHistory& starts);
  // Runs within Database::Write. If that fails, this object must be replaced.
  void Save(store::Connection& connection) const;

 private:
  using NewStarts = std::map<std::string, std::vector<PastStart>>;  // By partition.

  NewStarts CloseForecasts(const WatchedQueue& queue);
  void AddStarts(NewStarts added, UnixTime kept_since, StartHistory& starts);
  void OpenForecasts(const WatchedQueue& queue, std::span<const AssessedJob> assessed,
                     const usage::Visibility& of_users, const StartHistory& starts);

  store::OpenForecasts open_;

  // What the last update changed.
  std::vector<WaitKey> opened_;
  std::vector<WaitKey> dropped_;
  std::vector<std::pair<WaitKey, UnixTime>> started_;
  std::vector<std::pair<std::string, UnixTime>> kept_since_;  // Of each partition that lost starts.
};

}  // namespace slurmlens::history
