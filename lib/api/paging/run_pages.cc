#include "api/paging/run_pages.h"

#include "api/paging/job_pages.h"
#include "call/history_reads.h"

namespace slurmlens::api {
namespace {

// A sorted page needs the runs before it in memory.
constexpr uint32_t kMaxSortedSkip = 100000;
// For `quick_total`.
constexpr int kMaxWindowsPastPage = 5;

// Whether the database alone can tell which runs pass.
bool IsLeftToDatabase(const JobFilter& filter) {
  return filter.partitions.empty() && filter.nodes.empty() && filter.name.empty() &&
         filter.accounts.empty() && filter.qos.empty() && filter.names.empty() &&
         filter.search.empty() && filter.states.empty() && filter.min_gpus == 0 &&
         filter.ids.empty();
}

// Rules out in the database what the filter would.
void Narrow(const JobFilter& filter, store::RunSelection& selection) {
  selection.users = {filter.users, filter.uids};
  selection.numbers = filter.ids.numbers();
  selection.phases = filter.phases.bits;
  if (selection.phases == 0 && std::ranges::all_of(filter.states, IsFinal, PhaseOf)) {
    for (const std::string& state : filter.states)
      selection.phases |= 1U << static_cast<int>(PhaseOf(state));
  }
  for (const JobFilter::Words* words : {&filter.nodes, &filter.partitions, &filter.states}) {
    if (!words->empty()) selection.texts.push_back(*words);
  }
  if (!filter.name.empty()) selection.texts.push_back({filter.name});
}

bool IsBefore(const JobOrder& order, const JobRun& a, const JobRun& b, UnixTime now) {
  const int by_keys = order.Compare(a, b, now);
  return by_keys != 0 ? by_keys < 0 : LatestFirst(a) < LatestFirst(b);
}

}  // namespace

absl::Status RunPage::Begin(const Context& context, const RunQuery& query) {
  const uint32_t size = SizeOfJobPage(query.page_size);
  page_.emplace(size, context.transport);
  to_skip_ = query.start.skip.value_or(0);
  if (!query.order.empty() && to_skip_ > kMaxSortedSkip)
    return Invalid("skip: with order it can be at most {}; use page_token", kMaxSortedSkip);
  wanted_ = to_skip_ + size + 1;
  if (!query.start.after) return absl::OkStatus();

  context.inputs().is_repeatable = false;  // A later page is read once, and would fill the cache.
  std::vector<uint64_t> numbers;
  for (const std::string_view part : Split(*query.start.after, ".")) {
    if (const auto number = ParseNumber<uint64_t>(part)) numbers.push_back(*number);
  }
  if (numbers.size() != 5 || numbers[0] > UINT32_MAX || numbers[2] > INT64_MAX)
    return BadPageToken();
  after_ = RunPlace(numbers[0], numbers[1], -static_cast<int64_t>(numbers[2]));
  total_ = numbers[3];
  total_is_partial_ = numbers[4] != 0;
  counts_ = false;
  if (query.order.empty()) {
    before_ = int64_t{~std::get<0>(*after_)} + 1;
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(ReadHistory(context, [&](store::Connection& connection) {
    previous_ = store::RunInRow(connection, -std::get<2>(*after_), *previous_arena_);
  }));
  // A made-up token must not tell how a private run compares.
  if (previous_ && context.SeesInHistory(*previous_)) return absl::OkStatus();
  return absl::AbortedError("page_token has expired; start again at the first page");
}

bool RunPage::Take(const JobRun& run, const Add& add) {
  if (to_skip_ > 0) {
    --to_skip_;
  } else if (page_->full()) {
    has_more_ = true;
  } else {
    page_->Count(add(run));
    last_ = LatestFirst(run);
  }
  return !has_more_;
}

size_t RunPage::OnlyCounted(const RunQuery& query) const {
  if (!counts_ || !query.order.empty() || !IsLeftToDatabase(query.filter)) return 0;
  return has_more_ ? SIZE_MAX : to_skip_;
}

void RunPage::ReadInOrder(const store::RunWindow& window, const RunQuery& query, const Add& add) {
  const bool counts_each = counts_ && !IsLeftToDatabase(query.filter);
  if (counts_ && !counts_each) {
    const size_t count = window.Count();
    total_ += count;
    if (has_more_ || count <= to_skip_) {
      to_skip_ -= std::min(count, to_skip_);
      return;
    }
  }
  window.Visit(/*in_order=*/!has_more_, [&](const JobRun& run) {
    if (LatestFirst(run) <= after_ || !query.filter.Matches(run)) return true;
    total_ += counts_each ? 1 : 0;
    return (!has_more_ && Take(run, add)) || counts_each;
  });
  if (query.quick_total && counts_each && has_more_ && !window.is_last() &&
      ++windows_past_page_ > kMaxWindowsPastPage) {
    total_is_partial_ = true;
    counts_ = false;
  }
}

void RunPage::CutBest(const RunQuery& query, UnixTime now) {
  const auto end = best_.begin() + static_cast<ptrdiff_t>(std::min(wanted_, best_.size()));
  std::partial_sort(best_.begin(), end, best_.end(), [&](const JobRun& a, const JobRun& b) {
    return IsBefore(query.order, a, b, now);
  });
  best_.erase(end, best_.end());
  is_cut_ = best_.size() == wanted_;
}

void RunPage::KeepBest(const store::RunWindow& window, const RunQuery& query, UnixTime now) {
  window.Visit(/*in_order=*/false, [&](const JobRun& run) {
    if (!query.filter.Matches(run)) return true;
    total_ += counts_ ? 1 : 0;
    if ((!previous_ || IsBefore(query.order, *previous_, run, now)) &&
        (!is_cut_ || IsBefore(query.order, run, best_[wanted_ - 1], now)))
      best_.push_back(store::CopyOf(run, *best_arena_));
    return true;
  });
  if (best_.size() < wanted_ + wanted_ / 2) return;
  CutBest(query, now);
  auto arena = std::make_shared<CompactArena>();
  for (JobRun& run : best_) run = store::CopyOf(run, *arena);
  best_arena_ = std::move(arena);
}

Outcome<> RunPage::Continue(const Context& context, RunQuery query, const Add& add) {
  if (!page_) RETURN_IF_ERROR(Begin(context, query));
  Narrow(query.filter, query.selection);
  LimitToVisible(context, query.selection);
  const UnixTime now = context.history().now;
  const Tick deadline = std::chrono::steady_clock::now() + kMaxReadTime;
  while (!std::exchange(is_read_, true)) {
    RETURN_IF_ERROR(ReadHistory(context, [&](store::Connection& connection) {
      const store::RunWindow window(connection, query.selection, before_, OnlyCounted(query));
      query.order.empty() ? ReadInOrder(window, query, add) : KeepBest(window, query, now);
      before_ = window.from();
      is_read_ = window.is_last() || (has_more_ && !counts_);
    }));
    if (!is_read_ && std::chrono::steady_clock::now() > deadline)
      return context.call_state().RetryBy(Tick::min());
  }
  CutBest(query, now);
  for (const JobRun& run : std::exchange(best_, {})) {
    if (!Take(run, add)) break;
  }
  return absl::OkStatus();
}

std::string RunPage::NextToken(const RunQuery& query) const {
  if (!has_more_ || query.start.skip) return "";
  const auto [time, order, row] = last_;
  return query.start.TokenFor(
      fmt::format("{}.{}.{}.{}.{:d}", time, order, -row, total_, total_is_partial_));
}

}  // namespace slurmlens::api
