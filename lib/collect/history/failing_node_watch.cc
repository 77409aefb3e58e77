#include "collect/history/failing_node_watch.h"

#include "ledger/failure_search.h"
#include "store/database.h"

namespace slurmlens::collect {
namespace {

// So the search takes about a thousandth of the time.
constexpr Duration kSearchPausePerRun = std::chrono::microseconds(500);
constexpr Duration kMaxSearchPause = std::chrono::minutes(10);

}  // namespace

bool FailingNodeWatch::Update(History& history) {
  const Tick now = std::chrono::steady_clock::now();
  const bool has_news = counts_ != history.counts || history.CoveredSince() < covered_since_;
  if (history.failing_nodes && now < searched_at_ + (has_news ? pause_ : kMaxSearchPause))
    return false;
  ledger::FailureSearch search(history.now - std::min(history.now, ledger::kDefaultFailureSeconds));
  for (bool has_more = true; has_more;) {
    const absl::Status read = history.database->Read([&](store::Connection& connection) {
      has_more = search.Step(connection, [](const store::LedgerGroup&) { return true; });
    });
    if (!read.ok()) return false;
  }
  counts_ = history.counts;
  covered_since_ = history.CoveredSince();
  searched_at_ = now;
  pause_ = std::min(search.runs() * kSearchPausePerRun, kMaxSearchPause);
  history.failing_nodes = std::make_shared<std::vector<FailingNode>>(search.Finish());
  return true;
}

}  // namespace slurmlens::collect
