#include "fit/words/job_update.h"

#include "base/shell.h"
#include "fit/words/flags.h"

namespace slurmlens::fit {
namespace {

std::string TargetOf(const Job& job) {
  // An array's own id would also name its tasks that have started. But `scontrol` refuses a range
  // with a step.
  return IsRemainder(job) && !job.task_list_cut && !Contains(job.task_list, ':')
             ? fmt::format("JobId={}_[{}]", job.id.number, Cut(job.task_list, '%').first)
             : "JobId=" + ToString(job.id);
}

}  // namespace

JobUpdate::JobUpdate(const FitContext& context, const Request& request)
    : context_(context),
      job_(*context.job),
      request_(request),
      kind_(KindOf(context.inventory, job_)) {}

bool JobUpdate::ChangesPartition(const Submission& submission) const {
  return !Contains(request_.partitions, submission.partition().name());
}

bool JobUpdate::ChangesModel(const Attempt& attempt) const {
  return kind_ != nullptr && !kind_->is_any() && attempt.kind != kind_;
}

std::vector<std::string> JobUpdate::Moves(const Submission& submission) const {
  std::vector<std::string> fields;
  const auto add = [&](std::string_view field, const std::string& now, const std::string& then) {
    if (now != then) fields.push_back(fmt::format("{}={}", field, then));
  };
  if (ChangesPartition(submission)) add("Partition", "", submission.partition().name());
  add("Account", request_.account, submission.options.account);
  add("QOS", request_.qos, submission.options.qos);
  add("ReservationName", request_.reservation,
      submission.reservation != nullptr ? submission.reservation->reservation->name : "");
  return fields;
}

int64_t JobUpdate::SecondsLeftIn(const Submission& submission) const {
  const ReservedNodes* reserved = submission.reservation;
  if (reserved == nullptr || reserved->reservation->allows_other_nodes ||
      reserved->reservation->name == request_.reservation)
    return kNoEnd;
  return (reserved->end - context_.now) / 60 * 60;
}

// Up to the first releases of 23.02, Slurm adds the new model to the old one.
bool JobUpdate::CanChangeModel(const GpuKind& kind) const {
  const ControllerConfig* config = context_.policy.config();
  return !kind.type.empty() && config != nullptr && config->slurm_version >= "23.11";
}

// `scontrol` sets the number or the list of nodes only for a single job.
bool JobUpdate::CanSetNodes() const { return !IsRemainder(job_); }

bool JobUpdate::CanBecome(const Offer& offer) const {
  // Only an operator may set a job's OverSubscribe.
  return !offer.additions.oversubscribe &&
         (CanSetNodes() || (offer.additions.nodes == 0 && !NamesNodes(offer)));
}

bool JobUpdate::CanResize(const Attempt& attempt) const {
  const Size& was = request_.size;
  const Size& is = attempt.size;
  if (was.nodes == 0 || was.has_mincpus) return is == was && !ChangesModel(attempt);
  // DenyOnLimit would judge the move by the old size.
  if (is != was && DeniesOnLimit(attempt.submission->charge) && !Moves(*attempt.submission).empty())
    return false;
  // `scontrol` can change what a job has on each node only where each has one task.
  if ((is.cpus != was.cpus || is.nodes != was.nodes) && job_.options->tasks > was.nodes)
    return false;
  if (is.nodes != was.nodes && (!request_.required_nodes.empty() || !CanSetNodes())) return false;
  if (ChangesModel(attempt) && !CanChangeModel(*attempt.kind)) return false;
  const bool changes_gpus =
      is.gpus != was.gpus || ChangesModel(attempt) || (is.nodes != was.nodes && was.gpus > 0);
  // With CPUs by the GPU, Slurm takes the change and then never starts the job.
  return !changes_gpus || (job_.options->gpus_are_per_node && !job_.options->has_several_gres &&
                           !job_.options->has_cpus_per_gpu);
}

// Without that, Slurm could also give a job that names no model a MIG slice.
bool JobUpdate::NamesNodes(const Offer& offer) const {
  if (offer.additions.node_list) return true;
  const Inventory& inventory = context_.inventory;
  const Submission& submission = *offer.attempt.submission;
  return kind_ != nullptr && kind_->is_any() && ChangesPartition(submission) &&
         std::ranges::any_of(inventory.kinds, [&](const GpuKind& kind) {
           return IsSlice(kind.model) &&
                  kind.nodes.Overlaps(inventory.NodesOf(submission.partition()));
         });
}

// A job without a time limit of its own has its partition's MaxTime, wherever it is moved.
bool JobUpdate::MayGainTime(const Offer& offer) const {
  const Submission& submission = *offer.attempt.submission;
  const PartitionPolicy* was = context_.policy.FindPartition(job_.partitions[0]);
  if (!ChangesPartition(submission) || was == nullptr || offer.seconds >= kNoEnd) return false;
  const std::optional<uint32_t> longest = was->partition->max_time_seconds;
  return job_.time_limit_seconds == longest &&
         submission.partition().partition->max_time_seconds != longest;
}

std::string JobUpdate::Command(const Offer& offer, bool on_any_nodes) const {
  const Submission& submission = *offer.attempt.submission;
  const Size& was = request_.size;
  const Size& is = offer.attempt.size;
  std::vector<std::string> words = Moves(submission);
  words.insert(words.begin(), {"scontrol", "update", TargetOf(job_)});
  const auto add = [&](bool needed, std::string_view field, const auto& value) {
    if (needed) words.push_back(fmt::format("{}={}", field, value));
  };
  const int64_t seconds = std::min(offer.seconds, SecondsLeftIn(submission));
  add(offer.attempt.seconds != request_.seconds || offer.additions.seconds > 0 ||
          seconds != offer.seconds || MayGainTime(offer),
      "TimeLimit", TimeArgument(seconds));
  add(is.nodes != was.nodes || offer.additions.nodes > 0, "NumNodes",
      fmt::format("{0}-{0}", offer.nodes.size()));
  add(is.nodes != was.nodes, "NumTasks", is.nodes);
  add(is.nodes != was.nodes || is.cpus != was.cpus, "NumCPUs", is.cpus * is.nodes);
  add(is.cpus != was.cpus, "CPUsPerTask", is.cpus);
  add(is.cpus != was.cpus, "MinCPUsNode", is.cpus);
  const uint64_t memory = offer.additions.memory > 0 ? offer.additions.memory : is.memory;
  add(memory != was.memory, "MinMemoryNode", memory);
  if (is.gpus != was.gpus || ChangesModel(offer.attempt))
    add(true, "Gres", GresArgument(kind_->is_any() ? *kind_ : *offer.attempt.kind, is.gpus));
  const bool names_nodes = NamesNodes(offer);
  add(names_nodes || on_any_nodes, "ReqNodeList",
      names_nodes ? Hostlist(context_.inventory, offer.nodes) : "");
  return ShellLine(words);
}

}  // namespace slurmlens::fit
