#include "model/starts/start_table.h"

#include <bit>
#include <cmath>
#include <tuple>

namespace slurmlens {
namespace {

constexpr double kShortestWait = 60;
constexpr double kLongWait = 600;
constexpr double kLikePlanFactor = 3;
constexpr size_t kLeastSamples = 5;

// For `likely`.
constexpr size_t kMaxVotesOfGroup = 20;
constexpr double kWeightOfEarlierStart = 0.85;  // Against the next one's.
constexpr double kWeightOfAnyJob = 0.5;         // Against that of a like job.
constexpr double kWeightOfLongWait = 2;         // To miss one costs the user more.

// For `latest`.
constexpr size_t kMaxSamples = 100;
constexpr double kBoundHolds = 0.9;
constexpr double kQuantileStep = 0.01;

struct Vote {
  double wait;
  double weight;
};

double AtLeastAMinute(double wait) { return std::max(wait, kShortestWait); }

uint32_t InWholeSeconds(double wait) { return std::lround(std::min<double>(wait, INT32_MAX)); }

// Their sizes lie between the same powers of two, and so do their time limits in minutes.
bool AreLikeJobs(const PlannedWait& a, const PlannedWait& b) {
  const auto alike = [](uint32_t x, uint32_t y) { return std::bit_width(x) == std::bit_width(y); };
  return alike(a.gpus, b.gpus) && (a.gpus > 0 || alike(a.cpus, b.cpus)) &&
         alike(a.time_limit / 60, b.time_limit / 60);
}

// `waits` has the latest first.
void AddVotes(std::span<const double> waits, double weight, std::vector<Vote>& votes) {
  for (const double wait : waits.first(std::min(waits.size(), kMaxVotesOfGroup))) {
    votes.push_back({wait, weight * (wait > kLongWait ? kWeightOfLongWait : 1)});
    weight *= kWeightOfEarlierStart;
  }
}

// The weighted median of the heaviest stretch of votes that spans at most a factor of four.
double LikeliestWait(std::vector<Vote> votes) {
  std::ranges::sort(votes, {}, &Vote::wait);
  size_t heaviest_first = 0;
  double heaviest = 0;
  double weight = 0;
  for (size_t first = 0, last = 0; last < votes.size(); ++last) {
    weight += votes[last].weight;
    while (votes[last].wait > 4 * AtLeastAMinute(votes[first].wait))
      weight -= votes[first++].weight;
    if (weight > heaviest) std::tie(heaviest, heaviest_first) = std::pair(weight, first);
  }
  size_t median = heaviest_first;
  for (double sum = votes[median].weight; sum < heaviest / 2;) sum += votes[++median].weight;
  return votes[median].wait;
}

// A further wait is below this one with that probability.
double Quantile(std::vector<double> waits, double probability) {
  const auto rank =
      static_cast<size_t>(std::ceil(probability * static_cast<double>(waits.size() + 1)));
  const auto nth = waits.begin() + static_cast<ptrdiff_t>(std::min(rank, waits.size())) - 1;
  std::ranges::nth_element(waits, nth);
  return *nth;
}

// Long waits become known late, so a plain quantile would be too low as a queue grows. It therefore
// rises when bounds have failed more often than they should, and falls when less often.
double QuantileAfter(const Hits& bounds) {
  const double surplus = kBoundHolds * bounds.tried - bounds.right;
  return std::clamp(kBoundHolds + kQuantileStep * surplus, 0.5, 1.0);
}

bool IsWithinFactorOfTwo(uint32_t estimated, uint32_t waited) {
  return AtLeastAMinute(estimated) <= 2 * AtLeastAMinute(waited) &&
         AtLeastAMinute(waited) <= 2 * AtLeastAMinute(estimated);
}

}  // namespace

void StartScore::Add(const PastStart& start) {
  likely.Add(IsWithinFactorOfTwo(start.estimate.likely, start.waited));
  plan.Add(IsWithinFactorOfTwo(start.plan.seconds, start.waited));
  if (start.slurm_wait) slurm.Add(IsWithinFactorOfTwo(*start.slurm_wait, start.waited));
  latest.Add(start.waited <= start.estimate.latest);
}

StartTable::StartTable(std::vector<PastStart> starts) : starts_(std::move(starts)) {
  if (starts_.size() > kMaxStarts) starts_.erase(starts_.begin(), starts_.end() - kMaxStarts);
  for (const PastStart& start : starts_) score_.Add(start);
}

WaitEstimate StartTable::Estimate(const PlannedWait& plan,
                                  absl::FunctionRef<bool(const PastStart&)> is_shown) const {
  const double planned = AtLeastAMinute(plan.seconds);
  std::vector<double> of_any_jobs;
  std::vector<double> of_like_jobs;
  Hits bounds;
  for (auto start = starts_.rbegin(); start != starts_.rend(); ++start) {
    if (!is_shown(*start)) continue;
    const double theirs = AtLeastAMinute(start->plan.seconds);
    if (start->estimate.is_from_history && (theirs > kLongWait) == (planned > kLongWait))
      bounds.Add(start->waited <= start->estimate.latest);
    if (theirs > kLikePlanFactor * planned || planned > kLikePlanFactor * theirs) continue;
    const double wait = start->waited * planned / theirs;
    if (of_any_jobs.size() < kMaxSamples) of_any_jobs.push_back(wait);
    if (of_like_jobs.size() < kMaxVotesOfGroup && AreLikeJobs(start->plan, plan))
      of_like_jobs.push_back(wait);
  }
  const auto samples = static_cast<uint32_t>(of_any_jobs.size());
  if (samples < kLeastSamples) return {plan.seconds, plan.seconds, samples};

  std::vector<Vote> votes;
  AddVotes(std::array<double, 1>{static_cast<double>(plan.seconds)}, 1, votes);
  AddVotes(of_like_jobs, 1, votes);
  AddVotes(of_any_jobs, kWeightOfAnyJob, votes);
  const double likely = LikeliestWait(std::move(votes));
  const double latest = Quantile(std::move(of_any_jobs), QuantileAfter(bounds));
  return {InWholeSeconds(likely), InWholeSeconds(std::max(latest, likely)), samples,
          /*is_from_history=*/true};
}

}  // namespace slurmlens
