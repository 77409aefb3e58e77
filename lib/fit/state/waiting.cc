#include "fit/state/waiting.h"

#include <map>

#include <absl/container/flat_hash_set.h>

namespace slurmlens::fit {
namespace {

constexpr uint32_t kDay = 24 * 3600;
constexpr size_t kMaxFirstAtLimits = 32;

// A job without a reservation shows that reason where a magnetic one was tried for it first.
bool WaitsItsTurn(const Job& job) {
  return job.phase == Phase::kPending &&
         (job.reason_class == ReasonClass::kEligible ||
          (job.reason == "Reservation" && job.extras->reservation.empty()));
}

// Slurm checks a limit on resources only after it has chosen nodes, so such a job costs a try.
bool WaitsAtLimitOnResources(const Job& job) {
  const auto names = [&](std::string_view word) {
    return job.reason.view().find(word) != word.npos;
  };
  return job.phase == Phase::kPending && job.reason_class == ReasonClass::kLimit &&
         !names("Jobs") && !names("Wall") && !names("ArrayTask");
}

std::optional<Rank> BestRankOf(const Policy& policy, const Job& job) {
  std::optional<Rank> best;
  for (const std::string_view name : job.partitions) {
    const PartitionPolicy* partition = policy.FindPartition(name);
    if (partition != nullptr && (!best || partition->rules->tier > best->partition->rules->tier))
      best = policy.RankOf(job, *partition);
  }
  return best;
}

auto OrderIn(const WaitingJob& waiting) {
  return std::pair(waiting.rank.Key(), OrderOf(*waiting.job));
}

// The part of `all` that a job takes, times its time limit.
double SecondsOfWorkOf(const Job& job, const NodeResources& all) {
  const auto part = [](double amount, uint64_t total) {
    return total == 0 ? 0 : amount / static_cast<double>(total);
  };
  return std::min(
             std::max(part(job.gpus, all.gpus), part(job.resources->cpus.value_or(1), all.cpus)),
             1.0) *
         job.time_limit_seconds.value_or(kDay) * job.tasks /
         static_cast<double>(job.partitions.size());
}

}  // namespace

const Waiting& Waiting::Of(usage::DataView data) { return data.Table<Waiting>(); }

Waiting::Waiting(usage::DataView data) : inventory_(Inventory::Of(data)), caps_(inventory_.policy) {
  const std::vector<Job>& all = data.queue()->index.table().jobs;
  // Growing would hold the list twice.
  jobs_.reserve(std::ranges::count_if(all, WaitsItsTurn));
  std::vector<WaitingJob> at_limits;
  for (const Job& job : all) {
    if (!WaitsItsTurn(job) && !WaitsAtLimitOnResources(job)) continue;
    if (const auto rank = BestRankOf(inventory_.policy, job))
      (WaitsItsTurn(job) ? jobs_ : at_limits).push_back({&job, *rank});
  }
  std::ranges::sort(jobs_, {}, OrderIn);
  std::ranges::sort(at_limits, {}, OrderIn);
  absl::flat_hash_set<std::pair<const PartitionPolicy*, std::string_view>> seen;
  std::vector<uint32_t> counts(inventory_.partition_nodes.size());
  for (const WaitingJob& one : at_limits) {
    if (++counts[one.rank.partition->position] == inventory_.policy.scheduling().partition_depth)
      last_within_depth_.push_back(one.rank);
    if (seen.size() < kMaxFirstAtLimits && seen.emplace(one.rank.partition, one.job->user).second)
      first_at_limits_.push_back(one);
  }
  for (const NodeSet& one : inventory_.partition_nodes) {
    overlaps_.emplace_back();
    covered_by_.emplace_back();
    for (const NodeSet& other : inventory_.partition_nodes) {
      overlaps_.back().push_back(&one == &other || one.Overlaps(other));
      covered_by_.back().push_back(overlaps_.back().back() && other.Includes(one));
    }
  }
  AddLines(at_limits);
  CountAhead();
}

void Waiting::AddLines(std::span<const WaitingJob> at_limits) {
  const Policy& policy = inventory_.policy;
  std::vector<NodeResources> sizes;
  for (const NodeSet& nodes : inventory_.partition_nodes) {
    NodeResources& all = sizes.emplace_back();
    (nodes & inventory_.up).ForEach([&](NodeId id) {
      all.cpus += inventory_.nodes[id].total.cpus;
      all.gpus += inventory_.nodes[id].total.gpus;
    });
  }
  absl::flat_hash_map<std::pair<const PartitionPolicy*, const Qos*>, size_t> numbers;
  const auto try_job = [&](const Job& job, const Rank& rank) {
    return caps_.Try(rank, {job.user, job.account},
                     std::min(job.tasks, std::max(policy.scheduling().backfill.array_tasks, 1U)));
  };
  const auto try_at_limit = [&](const WaitingJob& one) {
    // The pass drops an array with its first task.
    if (caps_.Try(one.rank, {one.job->user, one.job->account}, 1) > 0)
      tried_at_limits_.push_back(one.rank.Key());
  };
  for (uint32_t position = 0; position < jobs_.size(); ++position) {
    const Job& job = *jobs_[position].job;
    for (; !at_limits.empty() && OrderIn(at_limits[0]) < OrderIn(jobs_[position]);
         at_limits = at_limits.subspan(1))
      try_at_limit(at_limits[0]);
    for (const std::string_view name : job.partitions) {
      Rank rank = jobs_[position].rank;
      if ((rank.partition = policy.FindPartition(name)) == nullptr) continue;
      const auto [number, is_new] = numbers.try_emplace({rank.partition, rank.qos}, lines_.size());
      if (is_new) lines_.push_back({rank});
      std::vector<Line::Entry>& entries = lines_[number->second].entries;
      const Line::Entry before = entries.empty() ? Line::Entry{} : entries.back();
      const uint32_t tries = try_job(job, rank);
      jobs_[position].is_backfilled |= tries > 0;
      entries.push_back(
          {position, before.tries + tries,
           before.seconds_of_work + SecondsOfWorkOf(job, sizes[rank.partition->position])});
    }
  }
  std::ranges::for_each(at_limits, try_at_limit);
}

// Jobs that name the same partitions are summed together, so that one in several counts once.
void Waiting::CountAhead() {
  struct Group {
    std::vector<size_t> partitions;
    Ahead sum;
    std::vector<const Ahead*> neighbours;
  };
  std::deque<Group> groups;
  absl::flat_hash_map<const void*, Group*> by_list;
  std::map<std::vector<size_t>, Group*> by_partitions;
  for (const WaitingJob& waiting : jobs_) {
    Group*& group = by_list[waiting.job->partitions.data()];
    if (group != nullptr) continue;
    std::vector<size_t> positions;
    for (const std::string_view name : waiting.job->partitions) {
      if (const auto* partition = inventory_.policy.FindPartition(name))
        positions.push_back(partition->position);
    }
    std::ranges::sort(positions);
    Group*& same = by_partitions[positions];
    group = same = same != nullptr ? same : &groups.emplace_back(Group{positions});
  }
  for (Group& one : groups) {
    std::vector<bool> near(overlaps_.size());
    for (const size_t own : one.partitions) {
      for (size_t i = 0; i < near.size(); ++i) near[i] = near[i] || overlaps_[own][i];
    }
    for (const Group& other : groups) {
      if (std::ranges::any_of(other.partitions, [&](size_t i) { return near[i]; }))
        one.neighbours.push_back(&other.sum);
    }
  }
  ahead_.reserve(jobs_.size());
  for (const WaitingJob& waiting : jobs_) {
    Group& group = *by_list[waiting.job->partitions.data()];
    Ahead& ahead = ahead_.emplace_back();
    for (const Ahead* sum : group.neighbours) {
      ahead.jobs += sum->jobs;
      ahead.gpus += sum->gpus;
    }
    group.sum.jobs += waiting.job->tasks;
    group.sum.gpus += uint64_t{waiting.job->tasks} * waiting.job->gpus;
  }
}

std::optional<Ahead> Waiting::AheadOf(const Job& job) const {
  const std::optional<Rank> rank = BestRankOf(inventory_.policy, job);
  if (!WaitsItsTurn(job) || !rank || !job.priority) return std::nullopt;
  // A task that was taken out of its array's record has that record's place.
  const auto place = std::ranges::lower_bound(jobs_, OrderIn({&job, *rank}), {}, OrderIn);
  if (place == jobs_.end() || place->job->id.number != job.id.number) return std::nullopt;
  const auto first =
      job.id.kind == JobId::Kind::kNumber
          ? std::ranges::lower_bound(jobs_, rank->Key(), {},
                                     [](const WaitingJob& one) { return one.rank.Key(); })
          : place;
  return ahead_[first - jobs_.begin()];
}

std::vector<const WaitingJob*> Waiting::RivalsOf(const Job& job) const {
  const Policy& policy = inventory_.policy;
  absl::flat_hash_set<std::string_view> near;
  for (const std::string_view name : job.partitions) {
    const PartitionPolicy* own = policy.FindPartition(name);
    for (const PartitionPolicy& other : policy.partitions()) {
      if (own != nullptr && overlaps_[own->position][other.position]) near.insert(other.name());
    }
  }
  const auto is_near = [&](std::string_view name) { return near.contains(name); };
  std::vector<const WaitingJob*> rivals;
  for (const WaitingJob& other : jobs_) {
    if (other.job->id.number != job.id.number &&
        std::ranges::any_of(other.job->partitions, is_near))
      rivals.push_back(&other);
  }
  return rivals;
}

size_t Waiting::CountBefore(const Line& line, const Rank& rank) const {
  return std::partition_point(line.entries.begin(), line.entries.end(),
                              [&](const Line::Entry& entry) {
                                Rank other = jobs_[entry.position].rank;
                                other.partition = line.first.partition;
                                return other.job_number != rank.job_number &&
                                       inventory_.policy.ComesBefore(other, rank);
                              }) -
         line.entries.begin();
}

Backlog Waiting::BacklogOf(const Rank& rank) const {
  Backlog backlog{.nodes = inventory_.NoNodes()};
  backlog.tries = std::ranges::lower_bound(tried_at_limits_, rank.Key()) - tried_at_limits_.begin();
  for (const Line& line : lines_) {
    const size_t count = CountBefore(line, rank);
    if (count == 0) continue;
    backlog.tries += line.entries[count - 1].tries;
    backlog.nodes |= inventory_.NodesOf(*line.first.partition);
  }
  return backlog;
}

int64_t Waiting::SecondsOfWork(const Rank& rank, size_t skipped) const {
  double seconds = 0;
  for (const Line& line : lines_) {
    if (!covered_by_[rank.partition->position][line.first.partition->position]) continue;
    const size_t first =
        std::ranges::lower_bound(line.entries, skipped, {}, &Line::Entry::position) -
        line.entries.begin();
    const size_t end = CountBefore(line, rank);
    if (end <= first) continue;
    seconds += line.entries[end - 1].seconds_of_work -
               (first > 0 ? line.entries[first - 1].seconds_of_work : 0);
  }
  return static_cast<int64_t>(std::min<double>(seconds, kNoEnd));
}

}  // namespace slurmlens::fit
