#include "api/waiting_job.h"

#include "api/access.h"
#include "api/disclosure.h"
#include "api/limit_messages.h"
#include "fit/advice.h"
#include "usage/explanation.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxAdviceKept = 4096;

// The advice given on one snapshot, so that polling a job costs one fit.
class AdviceCache {
 public:
  struct Entry {
    std::optional<v1::Blocker> blocker;
    std::string command;
    bool never = false;
  };
  // The job, and the class of caller.
  using Key = std::tuple<uint64_t, Visibility, bool, bool>;

  std::optional<Entry> Find(const Key& key) const {
    const MutexLock lock(mutex_);
    const auto found = entries_.find(key);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
  }

  void Keep(const Key& key, const Entry& entry) const {
    const MutexLock lock(mutex_);
    if (entries_.size() < kMaxAdviceKept) entries_.emplace(key, entry);
  }

 private:
  mutable Mutex mutex_;
  mutable std::map<Key, Entry> entries_ ABSL_GUARDED_BY(mutex_);
};

bool KnowsQueue(const Context& context) {
  return context.data->cluster && context.data->queue && context.visibility.has_all_jobs;
}

std::string DescribeTurn(const Job& job, const v1::Job& message) {
  if (!message.has_jobs_ahead()) return "";
  const uint64_t jobs = message.jobs_ahead();
  return fmt::format(
      "{} {} ahead of it in {}{}", jobs == 0 ? "no eligible job" : Plural(jobs, "eligible job"),
      jobs > 1 ? "are" : "is", Join(job.partitions, " and "),
      message.gpus_ahead() > 0 ? ", asking for " + Plural(message.gpus_ahead(), "GPU") : "");
}

void SetExplanation(const Job& job, bool never, v1::Job& out) {
  std::string numbers = out.blocker().message();
  if (never && job.reason_class != ReasonClass::kDependency)
    numbers += std::string(numbers.empty() ? "" : " ") + "As it is, it will never start.";
  out.set_explanation(usage::Explain(job, DescribeTurn(job, out), numbers));
}

// A limit can be a partition's, and advice can tell of nodes.
bool SeesCluster(const Context& context) {
  return IsOpen(context.visibility.nodes) && IsOpen(context.visibility.partitions);
}

AdviceCache::Entry Advise(const Context& context, const Job& job, bool to_owner) {
  const usage::Submitter submitter = SubmitterAtOnce(context, job, context.Owns(job));
  fit::FitContext fit_context(*context.data, NowOf(context), /*has_all_jobs=*/true, submitter,
                              DisclosureFor(context, submitter, context.Owns(job)));
  fit_context.job = &job;
  const fit::Advice advice = fit::Advise(fit_context);
  AdviceCache::Entry entry{.command = advice.command, .never = advice.never};
  if (advice.blocker) FillBlocker(*advice.blocker, to_owner, nullptr, entry.blocker.emplace());
  return entry;
}

void SetFailedDependency(const Job& job, v1::Job& out) {
  if (!MeansDependencyFailed(job.reason)) return;
  v1::Blocker& blocker = *out.mutable_blocker();
  blocker.set_rule("Dependency");
  blocker.set_permanent(true);
  blocker.set_message("A job that it depends on has ended otherwise than it needs.");
}

void SetLimit(const Context& context, const Job& job, bool is_owner, bool to_owner, v1::Job& out) {
  if (!context.data->cluster || !fit::MayBeBlockedByLimit(job)) return;
  const fit::LimitUse* use =
      KnowsQueue(context) ? &fit::LimitUse::Of(*context.data, NowOf(context)) : nullptr;
  std::optional<fit::Rejection> rejection =
      FindBlockingLimit(fit::Inventory::Of(*context.data), use, job);
  if (!rejection ||
      (rejection->limit.partition != nullptr && !IsOpen(context.visibility.partitions)))
    return;
  LimitDisclosureFor(context, is_owner).Apply(*rejection);
  FillBlocker(*rejection, to_owner, nullptr, *out.mutable_blocker());
}

}  // namespace

void ExplainWaiting(const Context& context, const Job& job, v1::Job& out) {
  if (KnowsQueue(context) && job.reason_class == ReasonClass::kEligible) {
    if (const std::optional<fit::Ahead> ahead = fit::Waiting::Of(*context.data).AheadOf(job)) {
      out.set_jobs_ahead(ahead->jobs);
      if (IsOpen(context.visibility.jobs)) out.set_gpus_ahead(ahead->gpus);
    }
  }
  const bool is_owner = context.SeesOwnJobsOnly() && context.Owns(job);
  SetLimit(context, job, is_owner, is_owner, out);
  SetExplanation(job, out.blocker().permanent(), out);
  SetFailedDependency(job, out);
}

void AdviseWaiting(const Context& context, const Job& job, v1::Job& out) {
  const bool to_owner = context.Owns(job) || !context.caller.uid;
  out.clear_blocker();
  SetLimit(context, job, context.Owns(job), to_owner, out);
  bool never = out.blocker().permanent();
  if (MeansDependencyFailed(job.reason)) {
    never = true;
  } else if (KnowsQueue(context) && SeesCluster(context) && fit::IsAdvisable(job)) {
    const auto& cache =
        context.data->on_demand->Get<AdviceCache>([] { return std::make_unique<AdviceCache>(); });
    const AdviceCache::Key key{OrderOf(job), context.visibility, context.Owns(job), to_owner};
    std::optional<AdviceCache::Entry> entry = cache.Find(key);
    if (!entry) cache.Keep(key, entry.emplace(Advise(context, job, to_owner)));
    // Slurm's own reason says which comes first, so a limit is told only where Slurm names one.
    if (entry->blocker && (!out.has_blocker() || (entry->never && !never)))
      *out.mutable_blocker() = *entry->blocker;
    never = never || entry->never;
    if (!entry->command.empty()) out.set_advice(entry->command);
  }
  SetExplanation(job, never, out);
  SetFailedDependency(job, out);
  if (never && !out.has_advice())
    out.set_advice("This job will never start. Cancel it, and submit it anew with other options.");
}

}  // namespace slurmlens::api
