#include "collect/lookups/job_poller.h"

#include "collect/refresh/collector.h"

namespace slurmlens::collect {
namespace {

constexpr Duration kPlanPeriod = std::chrono::milliseconds(250);
// Under a stream of lookups, a poll still runs every few seconds.
constexpr Duration kPollYield = std::chrono::seconds(1);
// A wrapper, or an older controller, may not know --only-job-state.
constexpr Duration kStatesRetryTime = std::chrono::minutes(5);

void SortAndDropRepeats(std::vector<LookupKey>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

void AddKeys(const JobPoller::Round& round, std::vector<LookupKey>& keys) {
  for (const size_t i : round.plan.jobs) keys.push_back(round.summaries[i].key);
  SortAndDropRepeats(keys);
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

bool JobPoller::AsksOnlyStates(const LookupSettings& settings) const {
  return HasStateLookups(settings.release) && clock_.Now().tick >= states_failed_until_;
}

JobPoller::Round JobPoller::PlanRound(const LookupSettings& settings, Tick now, bool only_states) {
  Round round{.only_states = only_states};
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
  round.plan = PlanPoll(round.summaries, now, settings, only_states);
  return round;
}

JobPoller::Round JobPoller::Join(const LookupSettings& settings, std::vector<LookupKey>& keys) {
  LookupSettings free_queue = settings;
  free_queue.queue_records = 0;
  Round round = PlanRound(free_queue, clock_.Now().tick + std::chrono::seconds(1), false);
  // Or their ids might not fit in one argument.
  round.plan.jobs.resize(std::min(round.plan.jobs.size(), LookupQueue::kMaxBatch / 2));
  AddKeys(round, keys);
  return round;
}

bool JobPoller::Finish(const Round& round, const std::shared_ptr<const LookupResult>& result) {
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
  for (const auto& [job, seen] : states) changed |= job->Polled(result->observed.tick, seen);
  return changed;
}

bool JobPoller::Run() {
  if (!budget_.TakeSpare(1, kPollYield)) return false;
  // The token may have taken a while, and waits may have ended.
  const LookupSettings settings = settings_();
  const Moment started = clock_.Now();
  const Round round = PlanRound(settings, started.tick, AsksOnlyStates(settings));
  std::vector<LookupKey> keys;
  AddKeys(round, keys);
  if (keys.empty()) {
    budget_.GiveBack();
    return true;
  }
  auto result = std::make_shared<LookupResult>(
      round.only_states ? RunStateLookup(runner_, keys) : RunLookup(runner_, keys, settings));
  result->observed = started;
  const Tick ended = clock_.Now().tick;
  if (round.only_states && !result->status.ok()) states_failed_until_ = ended + kStatesRetryTime;
  if (Finish(round, result)) on_change_();
  return budget_.TakeSpare(CostOf(ended - started.tick, round.plan.records) - 1);
}

void JobPoller::Work() {
  LowerThreadPriority();
  for (Tick next; WaitForJobs(next);) {
    const LookupSettings settings = settings_();
    const Tick now = clock_.Now().tick;
    const Tick due = PlanRound(settings, now, AsksOnlyStates(settings)).plan.next;
    next = std::min(due, now + kPlanPeriod);
    if (due <= now && !Run()) return;
  }
}

}  // namespace slurmlens::collect
