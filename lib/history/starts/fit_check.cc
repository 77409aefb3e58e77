#include "history/starts/fit_check.h"

#include <absl/hash/hash.h>

namespace slurmlens::history {
namespace {

// Each is assessed at every reading.
constexpr size_t kMaxFitting = 8;
constexpr size_t kMaxRefused = 1000;
constexpr size_t kMaxReasons = 100;
constexpr size_t kMaxTriedAtOnce = 100;
constexpr uint32_t kSecondsToLaunch = 5;

// Once it has started, the queue would not show whether its owner had dropped one of these.
bool HasOptionsThatVanish(const Job& job) {
  const JobOptions& options = *job.options;
  return !options.required_nodes.empty() || !options.excluded_nodes.empty() ||
         !options.licenses.empty() || options.tmp_mebibytes > 0;
}

// A start may round these up.
std::array<uint32_t, 3> AmountsOf(const Job& job) {
  return {job.resources->node_count.value_or(0), job.resources->cpus.value_or(0), job.gpus};
}

// Of what a job asks for and the limits that hold for it, as far as its start leaves those as they
// were. If this changes, its owner or an admin has lifted what kept it from starting.
size_t HashOfTerms(const WatchedQueue& queue, const Job& job,
                   const std::vector<std::string>& partitions) {
  const fit::Inventory& inventory = fit::Inventory::Of(queue.data());
  size_t hash = absl::HashOf(job.account.view(), job.qos.view(), job.extras->reservation.view(),
                             job.time_limit_seconds.value_or(0), job.resources->constraint.view(),
                             job.resources->gres_per_node.view(),
                             job.resources->min_memory_bytes.value_or(0));
  for (const std::string& name : partitions) {
    const fit::PartitionPolicy* partition = inventory.policy.FindPartition(name);
    if (partition == nullptr) continue;
    const PartitionRules& rules = *partition->rules;
    hash = absl::HashOf(hash, inventory.NodesOf(*partition).size(), rules.accounts.allow,
                        rules.accounts.deny, rules.qos.allow, rules.qos.deny);
    for (const fit::AppliedLimit& limit :
         LimitsOn(inventory, ChargeOf(inventory.policy, job, *partition)))
      hash = absl::HashOf(hash, limit.rule().name, limit.value);
  }
  return hash;
}

void Count(WrongAnswer answer, const WaitKey& key, const std::string& reason, UnixTime now,
           Misjudgements& all) {
  const bool has_room = all.size() < kMaxReasons || all.contains({answer, reason});
  Misjudged& entry = all[{answer, has_room ? reason : "(other)"}];
  entry = {entry.jobs + 1, ToString(key.job), now};
}

}  // namespace

std::vector<WaitKey> FitCheck::JobsThatFit() const {
  std::vector<WaitKey> keys;
  for (const auto& [key, suspect] : fitting_) keys.push_back(key);
  return keys;
}

void FitCheck::NoteAnswers(const WatchedQueue& queue, std::span<const AssessedJob> assessed) {
  const Suspects fitted = std::exchange(fitting_, {});
  for (const auto& [job, prospect] : assessed) {
    const WaitKey key = WaitKeyOf(*job);
    Suspect suspect{ShortReasonOf(*job), queue.now()};
    refused_.erase(key);
    if (prospect.never && !HasOptionsThatVanish(*job) && refused_.size() < kMaxRefused) {
      suspect.partitions.assign(job->partitions.begin(), job->partitions.end());
      suspect.amounts = AmountsOf(*job);
      suspect.terms = HashOfTerms(queue, *job, suspect.partitions);
      refused_[key] = std::move(suspect);
    } else if (prospect.fits && fitting_.size() < kMaxFitting && !counted_.contains(key)) {
      const auto known = fitted.find(key);
      if (known != fitted.end()) suspect.since = known->second.since;
      suspect.rules_since = known != fitted.end() ? known->second.rules_since : queue.read_at();
      fitting_[key] = std::move(suspect);
    }
  }
}

bool FitCheck::IsUnchanged(const WatchedQueue& queue, const Job& started, const Suspect& suspect) {
  return std::ranges::find_first_of(started.partitions, suspect.partitions) !=
             started.partitions.end() &&
         std::ranges::equal(AmountsOf(started), suspect.amounts, std::greater_equal()) &&
         HashOfTerms(queue, started, suspect.partitions) == suspect.terms;
}

bool FitCheck::IsConfirmed(const WatchedQueue& queue, const Suspect& suspect) {
  const bool has_read = queue.HasReadRulesSince(*suspect.rules_since);
  wants_limits_ |= !has_read;
  return has_read;
}

bool FitCheck::Update(const WatchedQueue& queue, std::span<const AssessedJob> assessed,
                      Misjudgements& all) {
  NoteAnswers(queue, assessed);
  wants_limits_ = false;
  bool has_counted = false;
  const auto count = [&](WrongAnswer answer, const Suspects::value_type& entry) {
    Count(answer, entry.first, entry.second.reason, queue.now(), all);
    has_counted = true;
  };
  std::erase_if(fitting_, [&](const Suspects::value_type& entry) {
    if (queue.now() < entry.second.since + SecondsForScheduler(queue.data()) ||
        !IsConfirmed(queue, entry.second))
      return false;
    count(WrongAnswer::kFits, entry);
    return counted_.insert(entry.first).second;
  });
  for (auto entry = refused_.begin(); entry != refused_.end();) {
    Suspect& suspect = entry->second;
    const Job* job = queue.Find(entry->first);
    const bool has_started = job != nullptr && HasBeenGivenNodes(*job);
    if (has_started && !suspect.rules_since) suspect.rules_since = queue.read_at();
    if (has_started ? !IsConfirmed(queue, suspect) : job != nullptr && !IsFinal(job->phase)) {
      ++entry;
      continue;
    }
    if (has_started && IsUnchanged(queue, *job, suspect)) count(WrongAnswer::kNever, *entry);
    entry = refused_.erase(entry);
  }
  std::erase_if(counted_, [&](const WaitKey& key) { return queue.Find(key) == nullptr; });
  return has_counted;
}

// A pass may have just gone by the job, and each pass may last as long as the pause after it.
uint32_t SecondsForScheduler(const usage::Analysis& data) {
  return 3 * fit::Policy::Of(data).scheduling().pass_seconds + kSecondsToLaunch;
}

std::vector<const Job*> FindStuckJobs(const WatchedQueue& queue) {
  const UnixTime since = queue.now() - std::min(queue.now(), SecondsForScheduler(queue.data()));
  std::vector<const Job*> stuck;
  const auto has_just_ended = [&](const Job& job) { return job.end_time > since; };
  if (std::ranges::any_of(queue.data().queue->index.table().jobs, has_just_ended)) return stuck;
  const std::span<const Job* const> waiting = queue.waiting();
  for (const Job* job : waiting.first(std::min(waiting.size(), kMaxTriedAtOnce))) {
    if (job->eligible_time && job->eligible_time <= since && queue.Assess(*job).prospect.fits)
      stuck.push_back(job);
  }
  return stuck;
}

std::string ShortReasonOf(const Job& job) {
  const std::string_view reason = job.reason;
  return reason.empty() ? "None" : std::string(Trim(reason.substr(0, reason.find_first_of(",:("))));
}

}  // namespace slurmlens::history
