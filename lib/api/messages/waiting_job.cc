#include "api/messages/waiting_job.h"

#include "api/messages/disclosure.h"
#include "api/messages/limit_blockers.h"
#include "api/messages/offers.h"
#include "api/messages/sentences.h"
#include "api/messages/start_estimates.h"
#include "api/requests/access.h"
#include "call/shared_results.h"
#include "fit/search/advice.h"
#include "fit/words/words.h"
#include "usage/descriptions/array_end.h"
#include "usage/descriptions/explanation.h"

namespace slurmlens::api {
namespace {

constexpr size_t kMaxAdviceKept = 4096;

// A time limit in advice leaves more room than this.
constexpr Duration kAdviceStep = std::chrono::seconds(10);

struct GivenAdvice {
  std::vector<std::pair<v1::Blocker, std::string>> blockers;  // Each message also with its marks.
  v1::Job fields;                                             // Only those of a command.
  fit::Prospect prospect;
};

// By the job and when it was observed, so that polling one costs few fits.
using AdviceCache = SharedResults<std::pair<uint64_t, Tick>, GivenAdvice>;

bool KnowsQueue(const Context& context) {
  return context.data->cluster && context.data->queue && context.visibility.has_all_jobs;
}

std::string DescribeTurn(const Job& job, const v1::Job& message) {
  if (!message.has_jobs_ahead()) return "";
  const uint64_t jobs = message.jobs_ahead();
  std::vector<std::string> partitions;
  for (const std::string_view name : job.partitions) partitions.push_back(MarkPartition(name));
  return fmt::format(
      "{} {} ahead of it in {}{}", jobs == 0 ? "no eligible job" : Plural(jobs, "eligible job"),
      jobs > 1 ? "are" : "is", Join(partitions, " and "),
      message.gpus_ahead() > 0 ? ", asking for " + Plural(message.gpus_ahead(), "GPU") : "");
}

// `numbers` is the blocker's message, with its marks.
void SetExplanation(const Job& job, std::string numbers, bool never, v1::Job& out) {
  if (never && job.reason_class != ReasonClass::kDependency)
    numbers += std::string(numbers.empty() ? "" : " ") + "As it is, it will never start.";
  SetSentences(usage::Explain(job, DescribeTurn(job, out), numbers), *out.mutable_explanation(),
               out);
}

// A limit can be a partition's, and advice can tell of nodes.
bool SeesCluster(const Context& context) {
  return IsOpen(context.visibility.nodes) && IsOpen(context.visibility.partitions);
}

void FillCommand(const Job& job, const fit::Advice& advice, v1::Job& out) {
  out.set_advice(advice.command);
  FillCosts(advice.costs, *out.mutable_advice_costs());
  const std::vector<std::string>& unchecked = advice.unchecked.phrases;
  out.mutable_advice_unchecked()->Assign(unchecked.begin(), unchecked.end());
  const std::string what =
      job.tasks > 1 ? fmt::format("the first of its {} tasks", job.tasks) : "it";
  std::string text = unchecked.empty() ? fmt::format("This would start {} now.", what)
                                       : fmt::format("This should start {} now, though {}.", what,
                                                     DescribeUnchecked(advice.unchecked));
  if (job.tasks > 1) AddSentence("It changes them all.", text);
  for (const v1::Cost& cost : out.advice_costs()) AddSentence(cost.message(), text);
  out.set_advice_description(text);
}

GivenAdvice Advise(const Context& context, const Job& job) {
  const usage::Submitter submitter = SubmitterAtOnce(context, job, context.Owns(job));
  fit::FitContext fit_context(*context.data, context.TimeInSteps(kAdviceStep),
                              /*has_all_jobs=*/true, submitter,
                              DisclosureFor(context, submitter, context.Owns(job)));
  fit_context.job = &job;
  fit_context.is_abandoned = [&] { return context.IsAbandoned(); };
  const fit::Advice advice = fit::Advise(fit_context);
  if (context.IsAbandoned()) return {};
  GivenAdvice entry{.prospect = advice};
  for (const fit::Rejection& rejection : advice.blockers) {
    auto& [blocker, words] = entry.blockers.emplace_back();
    words = FillBlocker(rejection, context.Owns(job), nullptr, blocker);
  }
  if (!advice.command.empty()) FillCommand(job, advice, entry.fields);
  return entry;
}

// For the reasons by which Slurm itself says that the job will not start.
void SetBlockerOfReason(const Job& job, v1::Job& out) {
  const bool failed_dependency = MeansDependencyFailed(job.reason);
  if (!failed_dependency && (!HasBadConstraints(job) || out.blocker().permanent())) return;
  v1::Blocker& blocker = *out.mutable_blocker();
  blocker.Clear();
  blocker.set_rule(failed_dependency ? "Dependency" : "Hardware");
  blocker.set_permanent(true);
  blocker.set_message(failed_dependency
                          ? "A job that it depends on has ended otherwise than it needs."
                          : "Slurm has found no nodes that could hold it, and holds it.");
}

// Returns their messages, with marks.
std::string AddOtherBlockers(const GivenAdvice& given, v1::Job& out) {
  std::string text;
  for (const auto& [blocker, words] : given.blockers) {
    if (blocker.rule() == out.blocker().rule()) continue;
    *out.add_other_blockers() = blocker;
    AddSentence(text.empty() ? "Also: " + words : words, text);
  }
  return text;
}

// Returns the blocker's message with its marks, if there is one.
std::string SetLimit(const Context& context, const Job& job, bool is_owner, v1::Job& out) {
  if (!context.data->cluster || !fit::MayBeBlockedByLimit(job)) return "";
  context.UseLimits();
  const std::shared_ptr<const fit::LimitUse> use =
      KnowsQueue(context) ? fit::LimitUse::Of(*context.data, context.TimeInSteps(usage::kTableStep))
                          : nullptr;
  const std::optional<fit::Rejection> rejection = FindBlockingLimit(
      fit::Inventory::Of(*context.data), use.get(), job, LimitDisclosureFor(context, is_owner));
  if (!rejection || (rejection->As<fit::BrokenLimit>()->limit.partition != nullptr &&
                     !IsOpen(context.visibility.partitions)))
    return "";
  return FillBlocker(*rejection, is_owner, nullptr, *out.mutable_blocker());
}

// `now` may be that of a snapshot from before the job's submission.
void SetStart(const Context& context, const Job& job, const fit::PlannedStart& start, int64_t now,
              v1::Job& out) {
  now = std::max<int64_t>(now, job.submit_time.value_or(0));
  FillStartEstimate(context, start.partition->name(), now,
                    PlannedWaitOf(job, SecondsUntil(start.time, now)),
                    *out.mutable_start_estimate());
}

// How many tasks of its remainder come before a task that has no record of its own.
uint64_t TasksBefore(const Job& job) {
  return job.id.kind == JobId::Kind::kArrayTask
             ? CountTasksBelow(job.extras->task_ranges, job.id.index)
             : 0;
}

void SetStartOfPlan(const Context& context, const Job& job, v1::Job& out) {
  if (!KnowsQueue(context) || !IsFreeToStart(job) || TasksBefore(job) > 0) return;
  const int64_t now = context.TimeInSteps(usage::kTableStep);
  if (const auto start = fit::Plan::Of(*context.data, now)->StartOf(job))
    SetStart(context, job, *start, now, out);
}

void SetTimes(const Context& context, const jobs::Resolved& resolved, const Job& job,
              const fit::Prospect& prospect, v1::Job& out) {
  if (!prospect.start) return;
  fit::PlannedStart start = *prospect.start;
  if (const uint64_t before = TasksBefore(job); before > 0) {
    if (prospect.tasks_at_once == 0 || !job.time_limit_seconds) return;
    start.time += static_cast<int64_t>(before / prospect.tasks_at_once * *job.time_limit_seconds);
  }
  SetStart(context, job, start, context.TimeInSteps(kAdviceStep), out);
  const usage::ArrayStart first{out.start_estimate().latest_time().seconds(),
                                prospect.tasks_at_once};
  if (const auto end = LikelyEndOfTasks(resolved.description.members, 0, first))
    out.mutable_last_task_end_time()->set_seconds(*end);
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
  std::string words = SetLimit(context, job, is_owner, out);
  SetExplanation(job, std::move(words), out.blocker().permanent() || HasBadConstraints(job), out);
  SetBlockerOfReason(job, out);
  if (!out.blocker().permanent()) SetStartOfPlan(context, job, out);
}

void AdviseWaiting(const Context& context, const jobs::Resolved& resolved, const Job& job,
                   v1::Job& out) {
  out.clear_blocker();
  std::string words = SetLimit(context, job, context.Owns(job), out);
  bool never = out.blocker().permanent();
  if (MeansDependencyFailed(job.reason)) {
    never = true;
  } else if (KnowsQueue(context) && SeesCluster(context) && fit::IsAdvisable(job)) {
    const auto& cache = usage::DataView(*context.data).Memo<AdviceCache>();
    const GivenAdvice given =
        cache.FindOrMake(context, {OrderOf(job), resolved.observed.tick}, kMaxAdviceKept,
                         [&](const Context& own) { return Advise(own, job); });
    // Slurm's own reason says which comes first, so a limit is told only where Slurm names one.
    if (!given.blockers.empty() && (!out.has_blocker() || (given.prospect.never && !never)))
      std::tie(*out.mutable_blocker(), words) = given.blockers[0];
    never = never || given.prospect.never;
    SetTimes(context, resolved, job, given.prospect, out);
    out.MergeFrom(given.fields);
    if (!out.has_advice()) AddSentence(AddOtherBlockers(given, out), words);
  }
  never = never || HasBadConstraints(job);
  SetExplanation(job, std::move(words), never, out);
  SetBlockerOfReason(job, out);
  if (never) out.clear_start_estimate();
  if (out.has_advice() || never) out.set_advice_is_command(out.has_advice());
  if (never && !out.has_advice())
    out.set_advice("This job will never start. Cancel it, and submit it anew with other options.");
}

}  // namespace slurmlens::api
