#include "fit/search/advice.h"

#include <cmath>

#include "fit/search/answer.h"
#include "fit/search/smaller_request.h"
#include "fit/search/submissions.h"
#include "fit/search/unchecked.h"
#include "fit/words/job_update.h"

namespace slurmlens::fit {
namespace {

// The scores of changes. What the job is given matters more than where it is sent.
constexpr double kKeptForEachField = 0.95;
constexpr double kKeptIfPreemptible = 0.75;
constexpr double kKeptOnUnneededGpus = 0.8;
constexpr double kKeptWithLessTime = 0.9;  // Falls to half of that as the time does.
constexpr double kKeptWithLessSize = 0.44;
constexpr double kKeptOnOtherGpus = 0.4;

// Reasons that a change to the job can lift, beside its turn and limits.
constexpr std::string_view kCurableReasons[] = {
    "Partition",      "ReqNodeNotAvail",   "Nodes required",          "NodeDown",
    "QOSNotAllowed",  "AccountNotAllowed", "Job's QOS not permitted", "Job's account not permitted",
    "MaxMemPerLimit", "Reservation",       "BadConstraints",          "Licenses"};

// A job that names no reservation is not tried in the user's.
std::vector<Submission> OwnSubmissions(Search& search, const Request& request) {
  std::vector<Submission> own = SubmissionsFor(search, request);
  std::erase_if(own, [&](const Submission& one) {
    return (one.reservation == nullptr) != request.reservation.empty();
  });
  return own;
}

bool IsSpread(const Job& job) {
  return job.options->tasks > job.resources->node_count.value_or(1) ||
         (job.gpus > 0 && !job.options->gpus_are_per_node);
}

// Its nodes must be neighbours, or each must have CPUs for a part of a task.
bool HasUnjudgedNodes(const Job& job) {
  const JobOptions& options = *job.options;
  return job.resources->node_count > 1U &&
         (options.contiguous || (options.min_cpus > options.cpus_per_task &&
                                 options.min_cpus % std::max(options.cpus_per_task, 1U) != 0));
}

// `squeue` shows a number of nodes even where the job leaves that to Slurm: 1 for --gpus=16.
Size OnAnyNumberOfNodes(const Job& job, Size size) {
  size.nodes = 0;
  if (job.options->tasks > job.resources->node_count.value_or(1)) {
    size.tasks = job.options->tasks;
    size.cpus_per_task = job.options->cpus_per_task;
    size.cpus = 0;
  }
  if (job.gpus > 0 && !job.options->gpus_are_per_node) {
    size.total_gpus = job.gpus;
    size.gpus = 0;
    // This leaves out what --mem-per-gpu adds, which `squeue` shows only in the total.
    if (size.memory > 0) size.memory = job.resources->min_memory_bytes.value_or(0) / kMiB;
  }
  return size;
}

enum class Goal : uint8_t { kProspect, kAdvice };

class Adviser {
 public:
  Adviser(const FitContext& context, Request request, const Constraint& constraint)
      : context_(context),
        job_(*context.job),
        request_(std::move(request)),
        constraint_(constraint),
        update_(context, request_) {}

  Advice Advise(Goal goal) {
    Search search(context_, request_, constraint_);
    Advice advice{{.start = planned_}};
    const std::vector<Submission> own = OwnSubmissions(search, request_);
    bool is_permanent = !own.empty();
    for (const Submission& submission : own) {
      const Attempt attempt{request_.size, request_.seconds, &submission, update_.gpus()};
      const Verdict verdict = search.Judge(attempt);
      NoteStart(search, attempt, verdict, advice);
      if (!verdict.offer) {
        if (advice.blockers.empty() || (is_permanent && !verdict.is_permanent())) {
          advice.blockers = verdict.rejections;
          for (Rejection& blocker : advice.blockers) search.Complete(attempt, blocker);
        }
      } else if (verdict.offer->additions.node_list && job_.reason_class == ReasonClass::kLimit) {
        if (update_.CanBecome(*verdict.offer))
          Propose(*verdict.offer, /*on_any_nodes=*/false, advice);
      } else if (!verdict.offer->additions.oversubscribe) {
        // It is about to start, or it waits for something that `squeue` does not show.
        advice.fits =
            verdict.offer->how <= How::kReservation && !verdict.offer->additions.are_needed();
        return {static_cast<const Prospect&>(advice)};
      }
      is_permanent = is_permanent && verdict.is_permanent();
    }
    advice.never =
        is_permanent && !UncheckedOfRefusal(search, request_, own, advice.blockers).may_loosen;
    for (Rejection& blocker : advice.blockers) blocker.permanent &= advice.never;
    if (advice.never) advice.start.reset();
    if (goal == Goal::kProspect || !advice.command.empty() || IsHeldByUnseenLimit(advice))
      return advice;
    ProposeAnyNodes(advice);
    if (advice.command.empty()) ProposeLeastChange(search, advice);
    return advice;
  }

 private:
  // Slurm's own reason shows that a job which the rules let start waits for something unseen.
  std::optional<int64_t> SearchStart(Search& search, const Attempt& attempt, const Verdict& verdict,
                                     int64_t before) const {
    if (!context_.disclosure.estimates) return std::nullopt;
    if (verdict.offer) {
      const bool is_due =
          job_.reason_class == ReasonClass::kEligible && !verdict.offer->additions.oversubscribe;
      return is_due ? std::optional(context_.now) : std::nullopt;
    }
    const std::optional<Offer> later = search.Estimate(attempt, verdict, before);
    return later ? std::optional(later->start) : std::nullopt;
  }

  void NoteStart(Search& search, const Attempt& attempt, const Verdict& verdict,
                 Prospect& prospect) const {
    const PartitionPolicy* partition = &attempt.submission->partition();
    if (!planned_) {
      if (const auto time =
              SearchStart(search, attempt, verdict, prospect.start ? prospect.start->time : kNoEnd))
        prospect.start = {*time, partition};
    }
    if (IsInArray(job_) && prospect.start && prospect.start->partition == partition)
      prospect.tasks_at_once = search.TasksAtOnce(attempt);
  }

  // Then it cannot be told which change would lift the limit.
  bool IsHeldByUnseenLimit(const Advice& advice) const {
    return job_.reason_class == ReasonClass::kLimit && !advice.never &&
           (advice.blockers.empty() || advice.blockers[0].rule != &kLimitRule);
  }

  void Propose(Offer offer, bool on_any_nodes, Advice& advice) const {
    const Submission& submission = *offer.attempt.submission;
    advice.command = update_.Command(offer, on_any_nodes);
    advice.unchecked = UncheckedOfOffer(context_, request_, offer);
    if (context_.policy.scheduling().moves_only_associated_jobs &&
        submission.charge.association == nullptr && update_.ChangesPartition(submission))
      advice.unchecked.Add("whether this Slurm moves the job of a user without an association");
    const int64_t seconds = std::min(offer.seconds, update_.SecondsLeftIn(submission));
    if (seconds != offer.seconds || offer.additions.seconds > 0)
      offer.attempt.seconds = offer.seconds = seconds;
    advice.costs = CostsOf(context_, request_, offer);
  }

  void ProposeAnyNodes(Advice& advice) const {
    if (request_.required_nodes.empty() || !update_.CanSetNodes()) return;
    Request anywhere = request_;
    anywhere.required_nodes.clear();
    Search search(context_, anywhere, constraint_);
    for (const Submission& submission : OwnSubmissions(search, anywhere)) {
      const Verdict verdict =
          search.Judge({request_.size, request_.seconds, &submission, update_.gpus()});
      if (verdict.offer && update_.CanBecome(*verdict.offer))
        return Propose(*verdict.offer, /*on_any_nodes=*/true, advice);
    }
  }

  // A job is not sent where its owner's access or limits are unknown.
  Request WhatMustStay() const {
    const bool knows_associations = context_.submitter.associations != nullptr;
    const bool lacks_limits = context_.policy.scheduling().enforces_limits &&
                              !KnowsLimits(context_.data, knows_associations);
    Request kept = SentAnywhere(request_);
    if (lacks_limits) kept.partitions = request_.partitions;
    if (lacks_limits || !knows_associations) {
      kept.account = request_.account;
      kept.qos = request_.qos;
    }
    return kept;
  }

  void ProposeLeastChange(Search& search, Advice& advice) const {
    std::vector<Submission> submissions = SubmissionsFor(search, WhatMustStay());
    while (true) {
      const std::optional<Offer> offer = FindLeastChange(
          search, request_, submissions, [&](const Change& change) { return ScoreOf(change); });
      if (!offer) return;
      if (update_.CanBecome(*offer)) return Propose(*offer, /*on_any_nodes=*/false, advice);
      const PartitionPolicy* refused = &offer->attempt.submission->partition();
      std::erase_if(submissions,
                    [&](const Submission& one) { return &one.partition() == refused; });
    }
  }

  double ScoreOf(const Change& change) const {
    const Submission& submission = *change.attempt.submission;
    const int64_t left = update_.SecondsLeftIn(submission);
    if (!update_.CanResize(change.attempt) || left == 0) return 0;
    double score = std::pow(kKeptForEachField, update_.Moves(submission).size());
    if (was_preemptible_ != true && IsPreemptible(context_, submission) == true)
      score *= kKeptIfPreemptible;
    if (update_.gpus() == nullptr && update_.ChangesPartition(submission) &&
        context_.inventory.NodesOf(submission.partition()).Overlaps(context_.inventory.with_gpus))
      score *= kKeptOnUnneededGpus;
    const double kept_time =
        left < request_.seconds
            ? std::min(change.kept_time,
                       static_cast<double>(left) / static_cast<double>(request_.seconds))
            : change.kept_time;
    if (change.attempt.seconds != request_.seconds || kept_time < 1)
      score *= kKeptWithLessTime * (1 + kept_time) / 2;
    if (change.attempt.size != request_.size) score *= kKeptWithLessSize * change.kept_size;
    return score * (update_.ChangesModel(change.attempt) ? kKeptOnOtherGpus : 1);
  }

  const FitContext& context_;
  const Job& job_;
  const Request request_;
  const Constraint& constraint_;
  const JobUpdate update_;
  const std::optional<PlannedStart> planned_ =
      context_.disclosure.estimates ? context_.plan->StartOf(job_) : std::nullopt;
  const std::optional<bool> was_preemptible_ =
      IsPreemptible(context_.data, job_.partitions[0], job_.qos);
};

Advice AdviseFor(Goal goal, const FitContext& context) {
  const Job& job = *context.job;
  const Inventory& inventory = context.inventory;
  Request request = RequestOf(inventory, job);
  const auto constraint =
      ReadConstraint(request.constraint, inventory.all,
                     [&](std::string_view feature) { return inventory.NodesWith(feature); });
  if (!constraint.ok() || (job.gpus > 0 && KindOf(inventory, job) == nullptr)) return {};
  // `squeue` shows no time limit only for an unlimited one, but a cache file may lack it.
  if (request.seconds == 0 && (job.reason == "PartitionTimeLimit" ||
                               job.reason.view().find("MaxWall") != std::string_view::npos))
    request.seconds = kNoEnd;
  Advice advice = Adviser(context, request, *constraint).Advise(goal);
  if (!advice.never || !IsSpread(job)) return advice;
  request.size = OnAnyNumberOfNodes(job, request.size);
  Advice spread = Adviser(context, std::move(request), *constraint).Advise(goal);
  return spread.never ? advice : spread;
}

}  // namespace

bool MayBeBlockedByLimit(const Job& job) {
  return (job.reason_class == ReasonClass::kLimit && job.reason != "JobArrayTaskLimit") ||
         job.reason.starts_with("Partition") || job.reason == "MaxMemPerLimit";
}

std::optional<Rejection> FindBlockingLimit(const Inventory& inventory, const LimitUse* use,
                                           const Job& job, const Disclosure& disclosure) {
  // It can start in any of its partitions, so the one that it comes nearest to is told.
  std::optional<Rejection> found;
  for (const std::string_view name : job.partitions) {
    const PartitionPolicy* partition = inventory.policy.FindPartition(name);
    if (partition == nullptr) return std::nullopt;
    const std::vector<BrokenLimit> all = BrokenLimits(inventory, use, job, *partition);
    if (all.empty()) return std::nullopt;
    const auto worst = std::ranges::max_element(all, {}, &BrokenLimit::permanent);
    if (!found || (found->permanent && !worst->permanent))
      found = RejectionByLimit(ChargeOf(inventory.policy, job, *partition), *worst, disclosure);
  }
  return found;
}

bool CanBeAssessed(const Job& job) {
  return IsFreeToStart(job) && !job.partitions.empty() && job.id.kind != JobId::Kind::kComponent &&
         !job.has_mixed_reasons && !HasUnjudgedNodes(job) &&
         !Contains(job.options->licenses, '|') && job.resources->gpu_types.size() <= 1 &&
         (job.resources->shards == 0 || !job.resources->gres_per_node.empty());
}

bool IsAdvisable(const Job& job) {
  const auto is_reason = [&](std::string_view start) { return job.reason.starts_with(start); };
  return CanBeAssessed(job) && (job.reason_class != ReasonClass::kOther ||
                                std::ranges::any_of(kCurableReasons, is_reason));
}

Prospect Assess(const FitContext& context) { return AdviseFor(Goal::kProspect, context); }

Advice Advise(const FitContext& context) { return AdviseFor(Goal::kAdvice, context); }

}  // namespace slurmlens::fit
