#include "ledger/evidence.h"

#include <cmath>

#include <absl/container/flat_hash_map.h>

namespace slurmlens::ledger {
namespace {

// A bad node is taken to kill this share of the runs that would have succeeded.
constexpr double kKilledShare = 0.7;
// No run is taken to be safer than this.
constexpr double kLeastChance = 0.02;
constexpr double kMaxEvidence = 15;
// By chance, about one good node in 5,000 has this much.
constexpr double kStrongEvidence = 6.5;
// How much likelier than not a named node must be bad.
constexpr double kLeastOdds = 5;
// A user who mends a script fails again and again, and Slurm picks the same node each time.
constexpr double kMaxEvidenceOfOneCause = 3.5;
// Jobs that start together may do so some seconds apart.
constexpr uint32_t kSecondsOfOneWave = 3;

double Gain(double chance) { return std::log(1 + kKilledShare * (1 - chance) / chance); }
double Bounded(double evidence) { return std::clamp(evidence, 0.0, kMaxEvidence); }

// With `weight` made-up runs that fail at the `usual` rate.
double RateOf(Tally tally, double usual, double weight) {
  return (static_cast<double>(tally.failures) + weight * usual) /
         (static_cast<double>(tally.runs) + weight);
}

class Scale {
 public:
  Scale(Tally all, int64_t node_failures) : all_(all), node_failures_(node_failures) {}

  // `share_of(run)` is this node's share of the blame for a failed run.
  FailingNode Weigh(const Suspect& suspect, const auto& share_of) const {
    Tally here;
    int64_t node_failures = 0;
    for (const WeighedRun& run : suspect.runs) {
      here.Add(run.blamed_nodes > 0 && !run.is_node_failure);
      node_failures += run.is_node_failure ? 1 : 0;
    }
    const Tally others = all_ - here;
    const double usual = RateOf(others, 0.1, 10);
    const double usual_crash = RateOf({others.runs, node_failures_ - node_failures}, 0, 10);
    FailingNode node;
    absl::flat_hash_map<uint32_t, OfUser> users;
    for (const WeighedRun& run : suspect.runs) {
      if (node.evidence == 0) {
        node = {.since = run.end};
        users.clear();
      }
      const double chance = RateOf(run.of_batch, RateOf(run.of_user, usual, 4), 2);
      ++node.runs;
      node.expected_failures += chance;
      if (run.blamed_nodes == 0) {
        node.evidence = Bounded(node.evidence + std::log(1 - kKilledShare));
        continue;
      }
      ++node.failed_runs;
      node.lost_gpu_seconds += run.gpu_seconds;
      const double gain = Gain(std::max(run.is_node_failure ? usual_crash : chance, kLeastChance));
      node.evidence = Bounded(node.evidence + users[run.user].Allow(run, share_of(run) * gain));
    }
    node.name = suspect.name;
    node.users = users.size();
    return node;
  }

 private:
  class OfUser {
   public:
    // An array's last tasks can all be broken, and run on one node. So a failure counts in full
    // only if jobs that were submitted with it ran well elsewhere, and one of those started after
    // it.
    double Allow(const WeighedRun& run, double gain) {
      const bool ran_well = 2 * run.of_batch.failures < run.of_batch.runs;
      if (run.is_node_failure || (ran_well && run.last_good_start > run.start + kSecondsOfOneWave))
        return gain;
      double& given = ran_well ? of_batches_[run.batch] : of_others_;
      gain = std::min(ran_well ? gain : gain / ++other_failures_, kMaxEvidenceOfOneCause - given);
      given += gain;
      return gain;
    }

   private:
    absl::flat_hash_map<uint32_t, double> of_batches_;
    double of_others_ = 0;
    int other_failures_ = 0;
  };

  const Tally all_;
  const int64_t node_failures_;
};

}  // namespace

double MostEvidenceAfter(double before, bool has_failed) {
  static const double kMostGain = Gain(kLeastChance), kLoss = std::log(1 - kKilledShare);
  return Bounded(before + (has_failed ? kMostGain : kLoss));
}

// A failed run on several nodes is first held against each in full. Then they share it by their
// evidence, so that a bad node's neighbours are cleared.
std::vector<FailingNode> Weigh(const std::vector<Suspect>& suspects, Tally all,
                               int64_t node_failures, size_t nodes) {
  const Scale scale(all, node_failures);
  std::vector<double> odds;
  absl::flat_hash_map<uint32_t, double> odds_of_run;
  for (const Suspect& suspect : suspects) {
    odds.push_back(std::exp(scale.Weigh(suspect, [](const WeighedRun&) { return 1.0; }).evidence));
    for (const WeighedRun& run : suspect.runs) {
      if (run.blamed_nodes > 1)
        odds_of_run.try_emplace(run.id, run.blamed_nodes).first->second += odds.back() - 1;
    }
  }
  std::vector<FailingNode> failing;
  for (size_t i = 0; i < suspects.size(); ++i) {
    FailingNode node = scale.Weigh(suspects[i], [&](const WeighedRun& run) {
      return run.blamed_nodes > 1 ? odds[i] / odds_of_run[run.id] : 1.0;
    });
    if (node.evidence >= kLeastEvidence) failing.push_back(std::move(node));
  }
  // The rarer bad nodes are here, the more it takes to name one.
  const auto clearly_bad = std::ranges::count_if(
      failing, [](const FailingNode& node) { return node.evidence >= kStrongEvidence; });
  const double enough =
      std::log(kLeastOdds * static_cast<double>(nodes) / static_cast<double>(clearly_bad + 1));
  std::erase_if(failing, [&](const FailingNode& node) {
    return node.evidence < std::min(enough, kStrongEvidence);
  });
  std::ranges::sort(failing, {}, [](const FailingNode& node) {
    return std::tuple(-node.evidence, -int64_t{node.failed_runs}, std::string_view(node.name));
  });
  return failing;
}

}  // namespace slurmlens::ledger
