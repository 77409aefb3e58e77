#include "fit/limits/broken_limits.h"

namespace slurmlens::fit {
namespace {

struct LimitCase {
  const Policy& policy;
  const LimitUse* all_use;
  const Charge& charge;
  const Demand& demand;
  const AppliedLimit& limit;
  const Use* use;  // Null if it is unknown, or the limit is on one job.

  uint64_t Count(const Tres& tres) const { return tres.Count(limit.resource()).value_or(0); }
  // What must be within the limit, were the job alone. DenyOnLimit also goes by what it has asked.
  uint64_t CountAlone() const {
    const bool denies = DeniesOnLimit(charge) && !demand.is_submitted;
    return std::max(Count(demand.given), denies ? Count(demand.asked) : 0);
  }
  double usage_factor() const { return charge.qos != nullptr ? charge.qos->usage_factor : 1; }

  // The time limit as limits on minutes count it.
  uint64_t Minutes() const {
    const double minutes = static_cast<double>(std::min(demand.seconds, kYear)) / 60;
    const bool scaled = charge.qos != nullptr && charge.qos->scales_time_limit;
    return static_cast<uint64_t>(minutes * (scaled ? usage_factor() : 1));
  }

  uint64_t TresMinutes(const Tres& tres) const {
    return static_cast<uint64_t>(
        std::min(static_cast<double>(Count(tres)) * static_cast<double>(Minutes()), 0x1p62));
  }

  BrokenLimit Broken(uint64_t needed, std::optional<uint64_t> used, bool permanent) const {
    return {.limit = limit,
            .permanent = permanent,
            .needed = needed,
            .used = used,
            .available = limit.value - std::min(limit.value, used.value_or(0))};
  }
};

using Result = std::optional<BrokenLimit>;

// For a limit that running jobs give back as they end.
Result BrokenIfOver(const LimitCase& c, uint64_t needed, uint64_t alone, bool counts_use = true) {
  const std::optional<uint64_t> used =
      c.use != nullptr && counts_use ? std::optional(c.use->used) : std::nullopt;
  if (alone > c.limit.value) return c.Broken(alone, used, /*permanent=*/true);
  if (needed == 0 || needed + used.value_or(0) <= c.limit.value) return std::nullopt;
  BrokenLimit broken = c.Broken(needed, used, /*permanent=*/false);
  const auto freeing = std::ranges::lower_bound(c.use->jobs, *used + needed - c.limit.value, {},
                                                [](const auto& one) { return one.second; });
  if (freeing != c.use->jobs.end()) broken.freeing_job = freeing->first;
  return broken;
}

Result CheckAmount(const LimitCase& c) {
  const uint64_t count = c.Count(c.demand.given);
  if (c.limit.resource().kind != Resource::Kind::kNodes || c.use == nullptr)
    return BrokenIfOver(c, count, c.CountAlone());
  // A node on which the same user or group already runs counts once.
  const auto is_counted = [&](NodeId node) { return c.use->nodes.Has(node); };
  return BrokenIfOver(
      c, count - std::min<uint64_t>(count, std::ranges::count_if(c.demand.nodes, is_counted)),
      count);
}

// A QOS's or association's limit is on the mean over the job's nodes.
Result CheckAmountPerNode(const LimitCase& c) {
  uint64_t count = c.CountAlone() / std::max<uint64_t>(c.demand.given.nodes, 1);
  if (c.limit.qos == nullptr && c.limit.association == nullptr) {
    const NodeResources& largest = c.demand.largest_allocation;
    count = c.limit.resource().kind == Resource::Kind::kCpus ? largest.cpus : largest.memory;
  }
  return BrokenIfOver(c, count, count);
}

Result CheckLeastAmount(const LimitCase& c) {
  const uint64_t count = c.Count(DeniesOnLimit(c.charge) ? c.demand.asked : c.demand.given);
  if (count >= c.limit.value || c.limit.resource().kind == Resource::Kind::kOther)
    return std::nullopt;
  return c.Broken(count, std::nullopt, /*permanent=*/true);
}

Result WithLongestMinutes(const LimitCase& c, Result broken) {
  if (broken && c.Count(c.demand.given) > 0) {
    const uint64_t minutes = broken->available / c.Count(c.demand.given);
    broken->longest_seconds = static_cast<int64_t>(std::min<uint64_t>(minutes, kYear / 60)) * 60;
  }
  return broken;
}

Result CheckRunMinutes(const LimitCase& c) {
  const uint64_t minutes = c.TresMinutes(c.demand.given);
  return WithLongestMinutes(c, BrokenIfOver(c, minutes, minutes, c.usage_factor() != 0));
}

// A spent budget stops a job. With `safe`, so does one that the job could spend.
// DenyOnLimit goes by what it has `asked`, and is checked only when it is submitted.
Result CheckSpent(const LimitCase& c, uint64_t needed, uint64_t asked) {
  const bool safe = c.policy.scheduling().safe_limits;
  const bool known = c.all_use != nullptr && c.usage_factor() != 0;
  const std::optional<uint64_t> spent = known ? SpentOf(c.policy, c.limit) : std::nullopt;
  if (needed == 0) return std::nullopt;
  if (c.limit.value == 0 || (safe && needed > c.limit.value) ||
      (DeniesOnLimit(c.charge) && !c.demand.is_submitted && asked > c.limit.value))
    return c.Broken(needed, spent, /*permanent=*/true);
  if (spent >= c.limit.value) return c.Broken(needed, spent, /*permanent=*/false);
  const uint64_t promised = spent.value_or(0) + (known && c.use != nullptr ? c.use->used : 0);
  if (!safe || promised + needed <= c.limit.value) return std::nullopt;
  return c.Broken(needed, promised, /*permanent=*/false);
}

Result CheckSpentMinutes(const LimitCase& c) {
  return WithLongestMinutes(
      c, CheckSpent(c, c.TresMinutes(c.demand.given), c.TresMinutes(c.demand.asked)));
}

Result CheckSpentTime(const LimitCase& c) {
  Result broken = CheckSpent(c, c.Minutes() * 60, c.Minutes() * 60);
  if (broken) broken->longest_seconds = static_cast<int64_t>(broken->available / 60 * 60);
  return broken;
}

// With --time-min, Slurm cuts a time limit only to the partition's, unless it refuses such jobs.
Result CheckTimeLimit(const LimitCase& c) {
  const bool cuts = c.limit.qos == nullptr && c.limit.association == nullptr &&
                    !c.policy.scheduling().refuses_over_partition_limits;
  const int64_t seconds = cuts ? c.demand.seconds : c.demand.asked_seconds;
  Result broken = BrokenIfOver(c, seconds, seconds);
  if (broken) broken->longest_seconds = static_cast<int64_t>(c.limit.value);
  return broken;
}

Result CheckRunningJobs(const LimitCase& c) { return BrokenIfOver(c, 1, 1); }

Result CheckSubmittedJobs(const LimitCase& c) {
  const auto is_this = [&](const AppliedLimit& other) { return other.IsSame(c.limit); };
  if (std::ranges::any_of(c.demand.counted_in, is_this)) return std::nullopt;
  return BrokenIfOver(c, c.demand.tasks, c.demand.tasks);
}

// By Measure.
constexpr Result (*kChecks[])(const LimitCase&) = {
    CheckAmount,    CheckAmountPerNode, CheckLeastAmount, CheckRunMinutes,   CheckSpentMinutes,
    CheckTimeLimit, CheckSpentTime,     CheckRunningJobs, CheckSubmittedJobs};
static_assert(std::size(kChecks) == static_cast<size_t>(Measure::kSubmittedJobs) + 1);

}  // namespace

std::vector<BrokenLimit> BrokenLimits(const Policy& policy, const LimitUse* use,
                                      const Charge& charge, std::span<const AppliedLimit> limits,
                                      const Demand& demand) {
  std::vector<BrokenLimit> all;
  for (const AppliedLimit& limit : limits) {
    const LimitCase c{policy, use,   charge,
                      demand, limit, use != nullptr ? use->Find(limit) : nullptr};
    const Result broken = kChecks[static_cast<size_t>(limit.rule().measure)](c);
    if (!broken) continue;
    all.reserve(3);
    all.push_back(*broken);
  }
  return all;
}

}  // namespace slurmlens::fit
