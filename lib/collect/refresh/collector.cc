#include "collect/refresh/collector.h"

#include <sched.h>

#include <random>
#include <thread>

#include "system/exceptions.h"

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;

// Jobs are read straight after nodes. This is how long they wait for that before they go alone.
Duration Grace(Duration period) { return std::min<Duration>(period / 4, 5s); }

// Of the nodes and partitions that `sinfo` lists and the layout lacks. 0 if there are none.
size_t HashOfUnknownNodes(const Snapshot& snapshot) {
  size_t hash = 0;
  if (!snapshot.nodes || !snapshot.layout.nodes || !snapshot.layout.partitions) return hash;
  for (const Node& node : snapshot.nodes->nodes) {
    if (!snapshot.layout.nodes->details.contains(node.name))
      hash += std::hash<std::string>()(node.name);
  }
  for (const Partition& partition : snapshot.nodes->partitions) {
    if (std::ranges::count(*snapshot.layout.partitions, partition.name, &Partition::name) == 0)
      hash += std::hash<std::string>()(partition.name);
  }
  return hash;
}

}  // namespace

void LowerThreadPriority() {
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
}

Collector::Collector(const Clock& clock, CommandRunner& runner, SnapshotStore& store)
    : clock_(clock), runner_(runner), store_(store) {
  const Tick now = clock_.Now().tick;
  for (const Source& source : store_.sources()) {
    const bool follows_another = source.id == SourceId::kJobs || source.follows_queue;
    times_[source.id].due = follows_another ? now + Grace(store_.timing().interval) : now;
  }
  for (const Source& source : store_.sources())
    threads_.emplace_back([this, &source] { Work(source); });
}

Collector::~Collector() {
  Stop();
  for (std::thread& thread : threads_) thread.join();
}

void Collector::Stop() {
  MutexLock lock(mutex_);
  stopping_ = true;
  changed_.NotifyAll();
  lock.Unlock();
  runner_.Stop();
  for (const Source& source : store_.sources()) {
    if (source.stop) source.stop();
  }
}

void Collector::RefreshAll() {
  const Tick now = clock_.Now().tick;
  const MutexLock lock(mutex_);
  if (last_refresh_ <= now) last_refresh_ = std::max(now, last_refresh_ + kRefreshGap);
  for (auto& [id, times] : times_) times.refresh_due = std::min(times.refresh_due, last_refresh_);
  changed_.NotifyAll();
}

bool Collector::RefreshLimits() {
  const Tick now = clock_.Now().tick;
  const MutexLock lock(mutex_);
  bool is_on_its_way = false;
  for (auto& [id, times] : times_) {
    if (times.limits_due == Tick::max() && now >= times.limits_earliest) {
      times.limits_due = now;
      changed_.NotifyAll();
    }
    is_on_its_way |= times.limits_due != Tick::max();
  }
  return is_on_its_way;
}

void Collector::Work(const Source& source) {
  LowerThreadPriority();
  while (const std::optional<RunKind> kind = AwaitTurn(source.id)) {
    const Tick started = clock_.Now().tick;
    RunOnce(source, *kind);
    Reschedule(source, *kind, started);
  }
}

std::optional<RunKind> Collector::AwaitTurn(SourceId id) {
  const MutexLock lock(mutex_);
  Times& times = times_[id];
  while (!stopping_) {
    const Tick now = clock_.Now().tick;
    if (const Tick due = std::min(times.due, times.refresh_due); now < due) {
      if (now >= times.rules_due) return RunKind::kRules;
      if (now >= times.limits_due) return RunKind::kLimits;
      changed_.Wait(mutex_, std::min({due, times.rules_due, times.limits_due}));
      continue;
    }
    times.due = times.earliest = Tick::max();
    if (times.failures > 0 && now < std::min(times.whole_due, times.refresh_due))
      return RunKind::kRetry;
    times.refresh_due = Tick::max();
    return RunKind::kWhole;
  }
  return std::nullopt;
}

void Collector::RunOnce(const Source& source, RunKind kind) {
  const Moment started = clock_.Now();
  const auto record = [&](const auto& make_run) {
    return CatchExceptions(fmt::format("a run of source {}", source.name), [&] {
      const Run run = make_run();
      // Commands that Stop has killed say nothing of Slurm.
      if (runner_.CheckNotStopped().ok()) store_.Record(source, run);
    });
  };
  const absl::Status status = record([&] {
    // A copy, so that a command that hangs pins none of the sums over old data.
    const Snapshot current = store_.Current()->snapshot;
    return RunSource(source, kind, clock_, runner_, current);
  });
  if (status.ok()) return;
  record([&] {
    return Run{runner_, kind, started, {source.commands.size(), Reading{.status = status}}};
  }).IgnoreError();
}

void Collector::Reschedule(const Source& source, RunKind kind, Tick started) {
  thread_local std::minstd_rand random(std::random_device{}());
  const auto data = store_.Current();
  const SourceHealth& health = data->snapshot.health(source.id);
  const Duration interval = std::min(store_.timing().interval, health.configured_period);
  const Duration usual = UsualDuration(health.recent_durations);
  const bool failed = std::ranges::any_of(health.commands, &CommandHealth::failed);
  const Tick now = clock_.Now().tick;

  const MutexLock lock(mutex_);
  Times& times = times_[source.id];
  ReschedulePaces(source, kind, started);
  // Between the source's own runs, only a new failure changes their times.
  if (IsForOnePace(kind) && (!failed || times.failures > 0)) return;
  const bool recovered = !failed && times.failures > 0;
  times.failures = failed ? times.failures + 1 : 0;
  if (kind == RunKind::kWhole) times.whole_due = started + health.period;
  times.due = times.whole_due;
  times.earliest = started + Stretch(interval, usual);
  if (failed) {
    times.due =
        now + RetryDelay(interval, times.failures, std::uniform_real_distribution()(random));
    // The commands that work keep their period.
    const auto works = [](const CommandHealth& one) { return !one.optional && one.status.ok(); };
    if (std::ranges::any_of(health.commands, works))
      times.due = std::min(times.due, times.whole_due);
    times.earliest = times.due;
  } else if (source.id == SourceId::kJobs) {
    times.due += Grace(health.period);
    times.earliest = started + Stretch(health.period - health.period / 8, usual);
  }
  if (source.follows_queue && !failed) times.due += 2 * Grace(health.period);
  if (source.id == SourceId::kNodes) FollowNodes(data->snapshot, recovered);
  if (source.after_run) FollowQueue(data->snapshot);
}

void Collector::ReschedulePaces(const Source& source, RunKind kind, Tick started) {
  const Timing timing = store_.timing();
  const auto has_read = [&](RunKind own, Pace pace) {
    return (kind == own || kind == RunKind::kWhole) &&
           std::ranges::count(source.commands, pace, &SourceCommand::pace) > 0;
  };
  // A whole run may be slow for its other commands.
  const Duration took = IsForOnePace(kind) ? clock_.Now().tick - started : Duration::zero();
  Times& times = times_[source.id];
  if (has_read(RunKind::kRules, Pace::kRules))
    times.rules_due = started + Stretch(timing.rules_period(), took);
  if (has_read(RunKind::kLimits, Pace::kLimits)) {
    times.limits_due = Tick::max();
    times.limits_earliest = started + Stretch(timing.limits_period(), took);
  }
}

// The queue shows what these have to ask for. Retries and a slow source keep their pace.
void Collector::FollowQueue(const Snapshot& snapshot) {
  for (const Source& source : store_.sources()) {
    const SourceHealth& health = snapshot.health(source.id);
    Times& times = times_[source.id];
    if (source.follows_queue && times.failures == 0 && health.period <= health.configured_period)
      times.refresh_due = clock_.Now().tick;
  }
  changed_.NotifyAll();
}

// Nodes are the quickest to read, so they tell when the other sources have something new.
void Collector::FollowNodes(const Snapshot& snapshot, bool recovered) {
  const Tick now = clock_.Now().tick;
  // Nodes that the layout still lacks after an early run cause no second one.
  const size_t unknown = HashOfUnknownNodes(snapshot);
  const bool new_nodes = std::exchange(unknown_nodes_hash_, unknown) != unknown && unknown != 0;
  for (auto& [id, times] : times_) {
    if (times.earliest == Tick::max()) continue;
    if (recovered && times.failures > 0) {
      times.due = now;
    } else if (id == SourceId::kJobs && now >= times.earliest) {
      times.due = std::min(times.due, now);
    }
    // A controller that is back may have a new configuration.
    if (id == SourceId::kLayout && (recovered || new_nodes)) {
      times.due = std::min(times.due, times.earliest);
      times.whole_due = std::min(times.whole_due, times.due);
    }
  }
  changed_.NotifyAll();
}

void RunEachSourceOnce(const Clock& clock, CommandRunner& runner, SnapshotStore& store) {
  for (const bool follows_queue : {false, true}) {
    const Snapshot current = store.Current()->snapshot;
    std::vector<std::thread> threads;
    for (const Source& source : store.sources()) {
      if (source.follows_queue != follows_queue) continue;
      threads.emplace_back([&, one = &source] {
        store.Record(*one, RunSource(*one, RunKind::kWhole, clock, runner, current));
      });
    }
    for (std::thread& thread : threads) thread.join();
  }
}

}  // namespace slurmlens::collect
