#include "fit/rules/limit_rules.h"

namespace slurmlens::fit {
namespace {

struct Case {
  const Policy& policy;
  const LimitUse* all_use;
  const Charge& charge;
  const Demand& demand;
  const AppliedLimit& limit;
  const Use* use;  // Null if it is unknown, or the limit is on one job.

  uint64_t Count(const Tres& tres) const { return tres.Count(limit.resource()).value_or(0); }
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

  Rejection Rejected(uint64_t needed, std::optional<uint64_t> used, bool permanent) const {
    return {.kind = Rejection::Kind::kLimit,
            .permanent = permanent,
            .charge = charge,
            .limit = limit,
            .needed = needed,
            .used = used,
            .available = limit.value - std::min(limit.value, used.value_or(0))};
  }
};

using Result = std::optional<Rejection>;

// For a limit that running jobs give back as they end.
Result RejectIfOver(const Case& c, uint64_t needed, uint64_t alone, bool counts_use = true) {
  const std::optional<uint64_t> used =
      c.use != nullptr && counts_use ? std::optional(c.use->used) : std::nullopt;
  if (alone > c.limit.value) return c.Rejected(alone, used, /*permanent=*/true);
  if (needed == 0 || needed + used.value_or(0) <= c.limit.value) return std::nullopt;
  Rejection rejection = c.Rejected(needed, used, /*permanent=*/false);
  const auto freeing = std::ranges::lower_bound(c.use->jobs, *used + needed - c.limit.value, {},
                                                [](const auto& one) { return one.second; });
  if (freeing != c.use->jobs.end()) {
    rejection.freeing_job = freeing->first;
    rejection.lifts_at = EndOf(*freeing->first);
  }
  return rejection;
}

Result RejectAmount(const Case& c) {
  const uint64_t count = c.Count(c.demand.given);
  if (c.limit.resource().kind != Resource::Kind::kNodes || c.use == nullptr)
    return RejectIfOver(c, count, count);
  // A node on which the same user or group already runs counts once.
  const auto is_counted = [&](NodeId node) { return c.use->nodes.Has(node); };
  return RejectIfOver(
      c, count - std::min<uint64_t>(count, std::ranges::count_if(c.demand.nodes, is_counted)),
      count);
}

// A QOS's or association's limit is on the mean over the job's nodes.
Result RejectAmountPerNode(const Case& c) {
  uint64_t count = c.Count(c.demand.given) / std::max<uint64_t>(c.demand.given.nodes, 1);
  if (c.limit.qos == nullptr && c.limit.association == nullptr) {
    const Room& largest = c.demand.largest_share;
    count = c.limit.resource().kind == Resource::Kind::kCpus ? largest.cpus : largest.memory;
  }
  return RejectIfOver(c, count, count);
}

Result RejectLeastAmount(const Case& c) {
  const uint64_t count = c.Count(DeniesOnLimit(c.charge) ? c.demand.asked : c.demand.given);
  if (count >= c.limit.value || c.limit.resource().kind == Resource::Kind::kOther)
    return std::nullopt;
  return c.Rejected(count, std::nullopt, /*permanent=*/true);
}

Result WithLongestMinutes(const Case& c, Result rejection) {
  if (rejection && c.Count(c.demand.given) > 0) {
    const uint64_t minutes = rejection->available / c.Count(c.demand.given);
    rejection->seconds = static_cast<int64_t>(std::min<uint64_t>(minutes, kYear / 60)) * 60;
  }
  return rejection;
}

Result RejectRunMinutes(const Case& c) {
  const uint64_t minutes = c.TresMinutes(c.demand.given);
  return WithLongestMinutes(c, RejectIfOver(c, minutes, minutes, c.usage_factor() != 0));
}

// A spent budget stops a job. With `safe`, so does one that the job could spend.
// DenyOnLimit goes by what it has `asked`, before Slurm has chosen its nodes.
Result RejectSpent(const Case& c, uint64_t needed, uint64_t asked) {
  const bool safe = c.policy.scheduling().safe_limits;
  const bool known = c.all_use != nullptr && c.usage_factor() != 0;
  const std::optional<uint64_t> spent = known ? SpentOf(c.policy, c.limit) : std::nullopt;
  if (needed == 0) return std::nullopt;
  if (c.limit.value == 0 || (safe && needed > c.limit.value) ||
      (DeniesOnLimit(c.charge) && asked > c.limit.value))
    return c.Rejected(needed, spent, /*permanent=*/true);
  if (spent >= c.limit.value) return c.Rejected(needed, spent, /*permanent=*/false);
  const uint64_t promised = spent.value_or(0) + (known && c.use != nullptr ? c.use->used : 0);
  if (!safe || promised + needed <= c.limit.value) return std::nullopt;
  return c.Rejected(needed, promised, /*permanent=*/false);
}

Result RejectSpentMinutes(const Case& c) {
  return WithLongestMinutes(
      c, RejectSpent(c, c.TresMinutes(c.demand.given), c.TresMinutes(c.demand.asked)));
}

Result RejectSpentTime(const Case& c) {
  Result rejection = RejectSpent(c, c.Minutes() * 60, c.Minutes() * 60);
  if (rejection) rejection->seconds = static_cast<int64_t>(rejection->available / 60 * 60);
  return rejection;
}

Result RejectTimeLimit(const Case& c) {
  Result rejection = RejectIfOver(c, c.demand.seconds, c.demand.seconds);
  if (rejection) rejection->seconds = static_cast<int64_t>(c.limit.value);
  return rejection;
}

Result RejectRunningJobs(const Case& c) { return RejectIfOver(c, 1, 1); }

Result RejectSubmittedJobs(const Case& c) {
  return c.demand.is_submitted ? std::nullopt : RejectIfOver(c, 1, 1);
}

// By Measure.
constexpr Result (*kRules[])(const Case&) = {
    RejectAmount,    RejectAmountPerNode, RejectLeastAmount, RejectRunMinutes,   RejectSpentMinutes,
    RejectTimeLimit, RejectSpentTime,     RejectRunningJobs, RejectSubmittedJobs};
static_assert(std::size(kRules) == static_cast<size_t>(Measure::kSubmittedJobs) + 1);

}  // namespace

std::vector<Rejection> RejectByLimits(const Policy& policy, const LimitUse* use,
                                      const Charge& charge, std::span<const AppliedLimit> limits,
                                      const Demand& demand) {
  std::vector<Rejection> rejections;
  for (const AppliedLimit& limit : limits) {
    const Case c{policy, use, charge, demand, limit, use != nullptr ? use->Find(limit) : nullptr};
    const Result rejection = kRules[static_cast<size_t>(limit.rule().measure)](c);
    if (!rejection) continue;
    rejections.reserve(3);
    rejections.push_back(*rejection);
  }
  return rejections;
}

}  // namespace slurmlens::fit
