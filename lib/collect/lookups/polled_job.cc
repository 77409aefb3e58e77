#include "collect/lookups/polled_job.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kLeastLateness = std::chrono::seconds(2);
// A poll of states alone is cheap, so even the end of a long job is seen within 5 s.
constexpr Duration kMostLatenessOfStates = std::chrono::seconds(4);
constexpr Duration kTimeToAsk = std::chrono::milliseconds(500);
constexpr size_t kMaxPolled = 8000;  // Their ids must fit in one argument of 128 KiB.
constexpr size_t kStatesPerRecord = 10;
// Polls of a larger array would leave no tokens for anyone else's jobs.
constexpr size_t kMaxPolledRecords = 5 * kRecordsPerCommand;

}  // namespace

size_t StatesOf(const JobId& id, std::span<const Job> records) {
  size_t sum = 0;
  for (const Job& job : records) {
    if (IsFinal(job.phase)) continue;
    const size_t tasks = id.kind == JobId::Kind::kNumber ? job.tasks : 1;
    sum += tasks * std::hash<std::string_view>()(job.state);
  }
  return sum;
}

JobSummary JobSummary::Of(const JobId& id, std::span<const Job> records, Moment observed,
                          LookupKey key, size_t cost) {
  UnixTime changed = 0;
  for (const Job& job : records) {
    const UnixTime started = job.phase != Phase::kPending ? job.start_time.value_or(0) : 0;
    changed = std::max({changed, job.submit_time.value_or(0), started, job.end_time.value_or(0)});
  }
  const Duration age = observed.wall - std::chrono::system_clock::from_time_t(changed);
  return {observed.tick, observed.tick - std::max(age, Duration::zero()), StatesOf(id, records),
          key, cost};
}

void PolledJob::Report(const JobSummary& summary) {
  const MutexLock lock(mutex_);
  if (summary.observed <= summary_.observed) return;
  const bool is_first = summary_.observed == Tick::min();
  const bool differs = !is_first && summary.states != summary_.states;
  const Tick changed = differs ? summary.observed : summary_.changed;
  if (differs) polled_states_.reset();
  summary_ = summary;
  if (!is_first) summary_.changed = std::max(summary.changed, changed);
}

JobSummary PolledJob::summary() const {
  const MutexLock lock(mutex_);
  JobSummary summary = summary_;
  if (summary.observed != Tick::min()) summary.observed = std::max(summary.observed, polled_at_);
  return summary;
}

bool PolledJob::Polled(Tick started, std::optional<size_t> states) {
  const MutexLock lock(mutex_);
  polled_at_ = started;
  if (!states || started <= summary_.observed) return false;
  if (std::exchange(polled_states_, states) == states || states == summary_.states) return false;
  changed_at_ = summary_.changed = started;
  return true;
}

PollPlan PlanPoll(std::span<const JobSummary> jobs, Tick now, const LookupSettings& settings,
                  bool only_states) {
  PollPlan plan;
  std::vector<std::pair<double, size_t>> by_urgency;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const JobSummary& job = jobs[i];
    if (job.observed == Tick::min() ||
        job.cost > kMaxPolledRecords * (only_states ? kStatesPerRecord : 1))
      continue;
    const Duration lateness = std::clamp((job.observed - job.changed) / 20, kLeastLateness,
                                         only_states ? kMostLatenessOfStates : Duration::max());
    if (lateness >= settings.poll_below) continue;
    const Duration period = lateness - kTimeToAsk;
    plan.next = std::min(plan.next, job.observed + period);
    // One that is not due comes along, unless it adds to the cost.
    const double urgency = Seconds(now - job.observed) / Seconds(period);
    if (urgency >= 1 || job.cost <= kRecordsPerCommand) by_urgency.emplace_back(-urgency, i);
  }
  if (plan.next > now) return plan;
  std::ranges::sort(by_urgency);
  // Several ids fetch the whole queue. Turns by one may cost less, or be all that the budget allows
  // before the next snapshot.
  const size_t tokens = settings.queue_records / kRecordsPerCommand;
  const bool one_by_one =
      !only_states && tokens > 1 &&
      (by_urgency.size() < tokens || std::chrono::seconds(tokens) >= settings.poll_below);
  by_urgency.resize(std::min(by_urgency.size(), one_by_one ? 1 : kMaxPolled));
  for (const auto& [urgency, i] : by_urgency) {
    plan.jobs.push_back(i);
    plan.records += jobs[i].cost;
  }
  if (only_states) plan.records /= kStatesPerRecord;
  if (!only_states && plan.jobs.size() > 1)
    plan.records = std::max(plan.records, settings.queue_records);
  return plan;
}

}  // namespace slurmlens::collect
