#pragma once

// Pages of the history. Its runs stay in the database, so a call holds no more than its page.

#include "api/paging/job_order.h"
#include "api/paging/paging.h"
#include "api/requests/job_filter.h"
#include "store/run_scan.h"

namespace slurmlens::api {

struct RunQuery {
  store::RunSelection selection;  // Of times and kinds. The rest follows from `filter`.
  JobFilter filter;
  JobOrder order;
  PageStart start;
  uint32_t page_size = 0;
  bool quick_total = false;
};

// Reads one page, over several runs of a method if that takes long.
class RunPage {
 public:
  using Add = std::function<const google::protobuf::Message&(const JobRun&)>;

  // Goes on from where it stopped, with the same query. `add` appends a run's message to the reply
  // and returns it. Returns NotYet until the page is whole and its runs are counted.
  Outcome<> Continue(const Context& context, RunQuery query, const Add& add);

  size_t total() const { return total_; }
  bool total_is_partial() const { return total_is_partial_; }
  std::string NextToken(const RunQuery& query) const;
  // About what it holds, with the reply.
  size_t bytes() const {
    return page_->bytes() + best_arena_->bytes() + best_.capacity() * sizeof(JobRun);
  }

 private:
  absl::Status Begin(const Context& context, const RunQuery& query);
  // How many of the next runs are counted, but not read.
  size_t OnlyCounted(const RunQuery& query) const;
  void ReadInOrder(const store::RunWindow& window, const RunQuery& query, const Add& add);
  void KeepBest(const store::RunWindow& window, const RunQuery& query, UnixTime now);
  void CutBest(const RunQuery& query, UnixTime now);
  // Returns false if the page is full.
  bool Take(const JobRun& run, const Add& add);

  std::optional<Page> page_;
  std::optional<int64_t> before_;  // As for RunWindow.
  bool is_read_ = false;
  size_t total_ = 0;
  bool total_is_partial_ = false;
  bool counts_ = true;  // A later page has the first one's total.
  int windows_past_page_ = 0;
  size_t to_skip_ = 0;
  std::optional<RunPlace> after_;
  RunPlace last_;
  bool has_more_ = false;

  // With `order`: the runs that may be on the page, or before it, and the last of the earlier
  // pages.
  size_t wanted_ = 0;
  std::vector<JobRun> best_;
  bool is_cut_ = false;  // No run after best_[wanted_ - 1] is wanted.
  std::shared_ptr<CompactArena> best_arena_ = std::make_shared<CompactArena>();
  std::optional<JobRun> previous_;
  std::shared_ptr<CompactArena> previous_arena_ = std::make_shared<CompactArena>();
};

}  // namespace slurmlens::api
