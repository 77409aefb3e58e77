#include "fit/search/costs.h"

#include "fit/limits/limit_words.h"
#include "fit/search/answer.h"
#include "fit/words/phrases.h"

namespace slurmlens::fit {
namespace {

void AddIfFewer(std::string_view kind, std::string_view noun, uint64_t asked, uint64_t offered,
                std::vector<Cost>& costs) {
  if (offered < asked)
    costs.push_back({kind, fmt::format("It has {} in place of {}.", Plural(offered, noun), asked),
                     asked, offered});
}

void AddOfSize(const FitContext& context, const Request& asked, const Offer& offer,
               std::vector<Cost>& costs) {
  if (offer.attempt.size == asked.size) return;
  const PartitionPolicy& partition = offer.attempt.submission->partition();
  const Shape before(asked.size, offer.attempt.kind, partition, context.inventory);
  const uint64_t nodes =
      std::max<uint64_t>(before.min_nodes(), before.is_fixed() ? 0 : offer.nodes.size());
  const NodeResources was = before.AskedInAll(nodes);
  const NodeResources is =
      Shape(offer.attempt.size, offer.attempt.kind, partition, context.inventory)
          .AskedInAll(offer.nodes.size());
  AddIfFewer("fewer_nodes", "node", nodes, offer.nodes.size(), costs);
  AddIfFewer("fewer_gpus", "GPU", was.gpus, is.gpus, costs);
  AddIfFewer("fewer_cpus", "CPU", was.cpus, is.cpus, costs);
  if (is.memory == 0 || is.memory >= was.memory) return;
  costs.push_back({"less_memory",
                   fmt::format("It has {} of memory in place of {}.", FormatBytes(is.memory * kMiB),
                               FormatBytes(was.memory * kMiB)),
                   was.memory * kMiB, is.memory * kMiB});
}

void AddOfTime(const Request& asked, const Offer& offer, std::vector<Cost>& costs) {
  const int64_t seconds = offer.attempt.seconds;
  if (seconds == 0 || (asked.seconds > 0 && seconds >= asked.seconds)) return;
  const bool was_limited = asked.seconds > 0 && asked.seconds < kNoEnd;
  costs.push_back(
      {"less_time",
       fmt::format("It may run for {}{}.", FormatSeconds(seconds),
                   was_limited ? " in place of " + FormatSeconds(asked.seconds) : " at most"),
       was_limited ? std::optional<uint64_t>(asked.seconds) : std::nullopt, seconds});
}

void AddOfPlace(const FitContext& context, const Request& asked, const Offer& offer,
                std::vector<Cost>& costs) {
  const Submission& submission = *offer.attempt.submission;
  const GpuKind* kind = offer.attempt.kind;
  if (kind != nullptr && !kind->is_any() && !asked.gpu_models.empty() &&
      !Contains(KindsNamed(context.inventory, asked.gpu_models), kind))
    costs.push_back({"other_gpu_model", fmt::format("Its GPUs are {}.", kind->model)});
  const std::string& account = submission.options.account;
  if (asked.account.empty() ? submission.options.name_account
                            : !account.empty() && account != asked.account)
    costs.push_back({"other_account", fmt::format("It is billed to account {}.", account)});
  if (offer.how == How::kPreemption) costs.push_back({"preempts", "It preempts other jobs."});
  const Job* job = context.job;
  if (IsPreemptible(context, submission) == true &&
      (job == nullptr || IsPreemptible(context.data, job->partitions[0], job->qos) != true))
    costs.push_back({"preemptible", "It could itself be preempted."});
}

// Without `safe`, Slurm starts a job that its budget does not cover, and kills it when that is
// spent.
void AddOfBudget(const FitContext& context, const Request& asked, const Offer& offer,
                 std::vector<Cost>& costs) {
  const Charge& charge = offer.attempt.submission->charge;
  if (context.use == nullptr || context.policy.scheduling().safe_limits) return;
  for (const AppliedLimit& limit : LimitsOn(context.inventory, charge)) {
    if (limit.rule().measure != Measure::kSpentMinutes || !context.disclosure.ShowsUse(limit))
      continue;
    const NodeResources all =
        Shape(offer.attempt.size, offer.attempt.kind, *charge.partition, context.inventory)
            .AskedInAll(offer.nodes.size());
    Tres tres{
        .cpus = all.cpus, .memory = all.memory, .nodes = offer.nodes.size(), .gpus = all.gpus};
    if (const GpuKind* kind = offer.attempt.kind) {
      tres.gres = kind->gres;
      tres.typed_gpus = {{offer.gpu_model, static_cast<uint32_t>(all.gpus)}};
    }
    tres.billing = BillingOf(context.policy, *charge.partition, tres);
    const double minutes = static_cast<double>(tres.Count(limit.resource()).value_or(0)) *
                           static_cast<double>(std::min(offer.seconds, kYear)) / 60 *
                           asked.array_tasks *
                           (charge.qos != nullptr ? charge.qos->usage_factor : 1);
    const std::optional<uint64_t> spent = SpentOf(context.policy, limit);
    const Use* running = context.use->Find(limit);
    const uint64_t left =
        Less(limit.value, spent.value_or(0) + (running != nullptr ? running->used : 0));
    if (!spent || minutes <= static_cast<double>(left)) continue;
    costs.push_back(
        {"outruns_budget",
         fmt::format("It may outrun its budget, and Slurm would then kill it: {} are left of {}.",
                     left, DescribeBudget(limit)),
         static_cast<uint64_t>(std::min(minutes, 0x1p62)), left});
    return;
  }
}

}  // namespace

std::vector<Cost> CostsOf(const FitContext& context, const Request& asked, const Offer& offer) {
  std::vector<Cost> costs;
  AddOfSize(context, asked, offer, costs);
  AddOfTime(asked, offer, costs);
  AddOfPlace(context, asked, offer, costs);
  AddOfBudget(context, asked, offer, costs);
  return costs;
}

}  // namespace slurmlens::fit
