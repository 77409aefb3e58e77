#include "api/messages/job_usage.h"

#include <cmath>

#include "findings/findings.h"
#include "jobs/job_use.h"

namespace slurmlens::api {
namespace {

using findings::Card;

double RoundedRatio(double part, double whole) { return std::round(1e4 * part / whole) / 1e4; }

v1::JobUsage UsageOf(const Card& card) {
  const Job& job = *card.job;
  v1::JobUsage usage;
  if (job.time_limit_seconds > 0U)
    usage.set_time_ratio(RoundedRatio(card.seconds, *job.time_limit_seconds));
  if (card.busy_cpus) usage.set_cpu_seconds(std::round(1e3 * *card.busy_cpus * card.seconds) / 1e3);
  if (card.busy_cpus && job.resources->cpus > 0U)
    usage.set_cpu_ratio(RoundedRatio(*card.busy_cpus, *job.resources->cpus));
  if (card.memory_bytes) usage.set_peak_memory_bytes(*card.memory_bytes);
  if (card.memory_bytes && job.resources->memory_bytes > 0U) {
    usage.set_memory_ratio(RoundedRatio(static_cast<double>(*card.memory_bytes),
                                        static_cast<double>(*job.resources->memory_bytes)));
  }
  if (card.gpu_busy_ratio) usage.set_gpu_busy_ratio(RoundedRatio(*card.gpu_busy_ratio, 1));
  if (card.gpu_memory_bytes) usage.set_gpu_peak_memory_bytes(*card.gpu_memory_bytes);
  return usage;
}

void AddFindings(const Card& card, const findings::Site& site, v1::Job& out) {
  for (findings::Finding& finding : findings::Judge(card, site)) {
    v1::Finding& message = *out.add_findings();
    message.mutable_kind()->assign(finding.kind);
    message.set_message(std::move(finding.message));
    for (std::string& flag : finding.flags) message.add_sbatch_flags(std::move(flag));
  }
}

void FillUsage(const Card& card, v1::Job& out) {
  v1::JobUsage usage = UsageOf(card);
  // Of a job that goes on, the time alone tells nothing new.
  if (IsFinal(card.job->phase) ? usage.ByteSizeLong() > 0 : usage.has_gpu_busy_ratio())
    *out.mutable_usage() = std::move(usage);
}

void AddSpread(const std::vector<Card>& cards, v1::Job& out) {
  const auto add = [&](v1::Spread* (v1::TaskSpread::*field)(), auto figure_of) {
    std::vector<double> figures;
    for (const Card& card : cards) {
      if (const auto figure = figure_of(card); figure && IsFinal(card.job->phase))
        figures.push_back(RoundedRatio(static_cast<double>(*figure), 1));
    }
    if (figures.empty()) return;
    std::ranges::sort(figures);
    v1::Spread& spread = *(out.mutable_spread()->*field)();
    spread.set_tasks(figures.size());
    spread.set_min(figures.front());
    spread.set_median(figures[(figures.size() - 1) / 2]);
    spread.set_max(figures.back());
  };
  add(&v1::TaskSpread::mutable_run_seconds,
      [](const Card& card) { return std::optional(card.seconds); });
  add(&v1::TaskSpread::mutable_cpu_ratio, [](const Card& card) {
    const uint32_t cpus = card.job->resources->cpus.value_or(0);
    return card.busy_cpus && cpus > 0 ? std::optional(*card.busy_cpus / cpus) : std::nullopt;
  });
  add(&v1::TaskSpread::mutable_peak_memory_bytes, std::mem_fn(&Card::memory_bytes));
  add(&v1::TaskSpread::mutable_gpu_busy_ratio, std::mem_fn(&Card::gpu_busy_ratio));
  add(&v1::TaskSpread::mutable_gpu_peak_memory_bytes, std::mem_fn(&Card::gpu_memory_bytes));
}

// A task that failed at once says nothing of what the others need. While tasks are left, one of
// them may be the largest, so only what has run out is told.
void AddFindingsOfTasks(const std::vector<Card>& cards, bool has_ended, findings::Site site,
                        v1::Job& out) {
  std::optional<Card> largest;
  for (const Card& card : cards) {
    const bool ran_out = card.ran_out_of_memory || card.ran_out_of_time;
    if (!ran_out && !(has_ended && (card.has_succeeded || card.seconds >= site.least_seconds)))
      continue;
    if (!largest) largest = card;
    largest->AddTask(card);
  }
  if (!has_ended) site.least_seconds = UINT32_MAX;
  if (largest) AddFindings(*largest, site, out);
}

}  // namespace

void AddUsage(const Context& context, const JobRun& run, v1::Job& out) {
  if (!run.has_started() || run.nodes.empty()) return;
  const bool sees_accounting = IsOpen(context.visibility.accounted_jobs) || context.Owns(run);
  const Card card =
      Card::Of(run, sees_accounting ? run.gathered : std::nullopt, &run.sampled, run.time);
  FillUsage(card, out);
  AddFindings(card, findings::Site::Of(*context.data, context.visibility), out);
}

void AddUsage(const Context& context, const jobs::Resolved& resolved, v1::Job& out) {
  const usage::Description& description = resolved.description;
  const findings::Site site = findings::Site::Of(*context.data, context.visibility);
  const jobs::JobUses uses(context, resolved);
  const auto card_of = [&](const Job& job) -> std::optional<Card> {
    if (job.phase == Phase::kPending || job.phase == Phase::kUnknown || !job.start_time ||
        job.nodes.empty())
      return std::nullopt;
    return Card::Of(job, uses.GatheredOf(job), uses.SampledOf(job),
                    ToUnixTime(resolved.observed.wall));
  };
  if (description.members.empty()) {
    if (const std::optional<Card> card = card_of(description.job)) {
      FillUsage(*card, out);
      AddFindings(*card, site, out);
    }
    return;
  }
  std::vector<Card> cards;
  for (int i = 0; i < std::ssize(description.members); ++i) {
    const std::optional<Card> card = card_of(*description.members[i]);
    if (card) cards.push_back(*card);
    if (!card || i >= out.members_size()) continue;
    FillUsage(*card, *out.mutable_members(i));
    if (!description.is_array) AddFindings(*card, site, *out.mutable_members(i));
  }
  if (!description.is_array) return;
  AddSpread(cards, out);
  AddFindingsOfTasks(cards, IsFinal(description.job.phase), site, out);
}

}  // namespace slurmlens::api
