#pragma once

#include "model/jobs/history.h"

namespace slurmlens::collect {

// Keeps History::failing_nodes up to date for the metrics, so that no scrape reads the database.
class FailingNodeWatch {
 public:
  // Searches if that is due, and returns whether it has changed `history`.
  bool Update(History& history);

 private:
  std::shared_ptr<const FinishedCounts> counts_;
  UnixTime covered_since_ = 0;
  Tick searched_at_;
  Duration pause_{};
};

}  // namespace slurmlens::collect
