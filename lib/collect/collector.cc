#include "collect/collector.h"

#include <sched.h>

#include <random>

namespace slurmlens::collect {
namespace {

using namespace std::chrono_literals;

// How long jobs wait for nodes before they go alone.
Duration Grace(Duration period) { return std::min<Duration>(period / 4, 5s); }

size_t HashOfStrangers(const Snapshot& snapshot) {
  size_t hash = 0;
  if (!snapshot.nodes || !snapshot.layout.nodes || !snapshot.layout.partitions) return hash;
  for (const Node& node : snapshot.nodes->nodes) {
    if (!snapshot.layout.nodes->contains(node.name)) hash += std::hash<std::string>()(node.name);
  }
  for (const Partition& partition : snapshot.nodes->partitions) {
    if (std::ranges::count(*snapshot.layout.partitions, partition.name, &Partition::name) == 0) {
      hash += std::hash<std::string>()(partition.name);
    }
  }
  return hash;
}

}  // namespace

void LowerThreadPriority() {
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
}

Collector::Collector(const Clock& clock, SnapshotStore& store,
                     const std::map<SourceId, Source>& sources)
    : clock_(clock), store_(store) {
  const Tick now = clock_.Now().tick;
  for (const auto& [id, source] : sources) {
    store_.Enable(id);
    slots_[id] = {.source = source,
                  .due = id == SourceId::kJobs ? now + Grace(store_.timing().interval) : now};
  }
  for (auto& [id, slot] : slots_)
    slot.thread = std::thread(&Collector::Work, this, id, std::ref(slot));
}

Collector::~Collector() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (auto& [id, slot] : slots_) slot.thread.join();
}

void Collector::RefreshAll() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, slot] : slots_) slot.due = clock_.Now().tick;
  changed_.notify_all();
}

void Collector::Work(SourceId id, Slot& slot) {
  LowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const Moment started = clock_.Now();
    if (started.tick < slot.due) {
      changed_.wait_for(lock, slot.due - started.tick);
      continue;
    }
    slot.due = slot.earliest = Tick::max();
    lock.unlock();
    // A copy, so that a command that hangs pins none of the sums over old data.
    const Reading reading = slot.source(Snapshot(store_.Current()->snapshot));
    if (absl::IsCancelled(reading.status)) return;
    store_.Record(id, reading, started);
    lock.lock();
    const bool recovered = reading.status.ok() && slot.failures > 0;
    Reschedule(id, slot, reading, started.tick);
    if (id == SourceId::kNodes) FollowNodes(recovered);
  }
}

void Collector::Reschedule(SourceId id, Slot& slot, const Reading& reading, Tick started) {
  thread_local std::minstd_rand random(std::random_device{}());
  const Timing timing = store_.timing();
  const Duration duration = clock_.Now().tick - started;
  const bool failed = !reading.status.ok() && !reading.absent;
  slot.failures = failed ? slot.failures + 1 : 0;
  Duration delay = failed ? Backoff(timing, id, slot.failures, duration,
                                    std::uniform_real_distribution()(random))
                          : Stretch(timing.PeriodOf(id), duration);
  slot.earliest = started + std::min(delay, Stretch(timing.interval, duration));
  if (id == SourceId::kJobs) {
    slot.earliest = started + std::max(delay - delay / 8, std::min(delay, 10 * duration));
    delay += Grace(delay);
  }
  slot.due = std::min(slot.due, started + delay);
}

void Collector::FollowNodes(bool recovered) {
  const Tick now = clock_.Now().tick;
  if (const auto jobs = slots_.find(SourceId::kJobs); jobs != slots_.end()) {
    // When the controller is back, jobs need not sit out their own back-off.
    Slot& slot = jobs->second;
    if (now >= slot.earliest || (recovered && slot.earliest != Tick::max())) slot.due = now;
  }
  // A controller that is back may have a new configuration. Nodes that the layout still lacks
  // after an early run cause no second one.
  const size_t strangers = HashOfStrangers(store_.Current()->snapshot);
  if (recovered || (strangers != 0 && strangers != strangers_)) BringForward(SourceId::kLayout);
  strangers_ = strangers;
  changed_.notify_all();
}

void Collector::BringForward(SourceId id) {
  const auto slot = slots_.find(id);
  if (slot != slots_.end()) slot->second.due = std::min(slot->second.due, slot->second.earliest);
}

}  // namespace slurmlens::collect
