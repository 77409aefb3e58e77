#include "collect/job_poller.h"

#include "collect/collector.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kPlanPeriod = std::chrono::milliseconds(250);
// A wrapper, or an older controller, may not know --only-job-state.
constexpr Duration kStatesRetryTime = std::chrono::minutes(5);

void SortAndDropRepeats(std::vector<LookupKey>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

}  // namespace

JobPoller::JobPoller(const Clock& clock, CommandRunner& runner,
                     const std::function<LookupSettings()>& settings, LookupBudget& budget,
                     LookupCache& cache, const std::function<void()>& on_change)
    : clock_(clock),
      runner_(runner),
      settings_(settings),
      budget_(budget),
      cache_(cache),
      on_change_(on_change),
      thread_(&JobPoller::Work, this) {}

JobPoller::~JobPoller() {
  {
    const MutexLock lock(mutex_);
    stopping_ = true;
  }
  added_.NotifyOne();
  thread_.join();
}

std::shared_ptr<PolledJob> JobPoller::Poll(const JobId& id) {
  const MutexLock lock(mutex_);
  if (jobs_.empty()) added_.NotifyOne();
  std::weak_ptr<PolledJob>& known = jobs_[{id.number, id.kind, id.index}];
  std::shared_ptr<PolledJob> job = known.lock();
  if (!job) known = job = std::make_shared<PolledJob>(id);
  return job;
}

bool JobPoller::WaitForJobs(Tick not_before) {
  const MutexLock lock(mutex_);
  while (!stopping_ && (jobs_.empty() || clock_.Now().tick < not_before))
    added_.Wait(mutex_, jobs_.empty() ? Tick::max() : not_before);
  return !stopping_;
}

JobPoller::Round JobPoller::PlanRound() {
  Round round{.settings = settings_()};
  MutexLock lock(mutex_);
  std::erase_if(jobs_, [&](const auto& entry) {
    std::shared_ptr<PolledJob> job = entry.second.lock();
    if (!job) return true;
    round.jobs.push_back(std::move(job));
    return false;
  });
  lock.Unlock();
  round.summaries.reserve(round.jobs.size());
  for (const auto& job : round.jobs) round.summaries.push_back(job->summary());
  const Tick now = clock_.Now().tick;
  round.only_states = HasStateLookups(round.settings.release) && now >= states_failed_until_;
  round.plan = PlanPoll(round.summaries, now, round.settings, round.only_states);
  return round;
}

bool JobPoller::Run(const Round& round) {
  std::vector<LookupKey> keys;
  keys.reserve(round.plan.jobs.size());
  for (const size_t i : round.plan.jobs) keys.push_back(round.summaries[i].key);
  SortAndDropRepeats(keys);
  const Moment started = clock_.Now();
  auto result = std::make_shared<LookupResult>(
      round.only_states ? RunStateLookup(runner_, keys) : RunLookup(runner_, keys, round.settings));
  result->observed = started;
  const Tick ended = clock_.Now().tick;
  if (round.only_states && !result->status.ok()) states_failed_until_ = ended + kStatesRetryTime;
  std::vector<std::pair<PolledJob*, std::optional<size_t>>> states;
  std::vector<LookupKey> differing;
  for (const size_t i : round.plan.jobs) {
    auto& [job, seen] = states.emplace_back(round.jobs[i].get(), std::nullopt);
    if (!result->status.ok()) continue;
    seen = result->jobs ? StatesOf(job->id(), result->jobs->Find(job->id())) : 0;
    if (seen != round.summaries[i].states) differing.push_back(round.summaries[i].key);
  }
  // Whole records spare the lookup that a change would cause, so they are there before it is told.
  SortAndDropRepeats(differing);
  if (!round.only_states && !differing.empty()) cache_.Add(std::move(differing), result);
  bool changed = false;
  for (const auto& [job, seen] : states) changed |= job->Polled(started.tick, seen);
  if (changed) on_change_();
  return budget_.TakeSpare(CostOf(ended - started.tick, round.plan.records) - 1);
}

void JobPoller::Work() {
  LowerThreadPriority();
  for (Tick next; WaitForJobs(next);) {
    const Tick due = PlanRound().plan.next;
    const Tick now = clock_.Now().tick;
    next = std::min(due, now + kPlanPeriod);
    if (due > now) continue;
    if (!budget_.TakeSpare(1)) return;
    // The token may have taken a while, and waits may have ended.
    const Round round = PlanRound();
    if (!round.plan.jobs.empty() && !Run(round)) return;
  }
}

}  // namespace slurmlens::collect
