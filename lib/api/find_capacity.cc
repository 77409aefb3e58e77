#include "api/access.h"
#include "api/answers.h"
#include "api/freshness.h"
#include "base/utf8.h"
#include "usage/fit_words.h"

namespace slurmlens::api {
namespace {

constexpr uint64_t kMaxRequestedBytes = uint64_t{1} << 60;

absl::StatusOr<usage::JobRequest> JobRequestOf(const v1::FindCapacityRequest& request) {
  uint64_t bytes = 0;
  if (!request.memory().empty()) {
    bytes = ParseScaled(request.memory(), kMiB).value_or(0);
    if (bytes == 0 || bytes > kMaxRequestedBytes) {
      return Invalid("memory: {} is not an amount above 0, such as 200G", Quoted(request.memory()));
    }
  }
  // Slurm rounds memory up to MiB, and time up to minutes.
  return usage::JobRequest{.size = {std::max(request.gpus(), request.gpu_model().empty() ? 0U : 1U),
                                    std::max(request.cpus(), 1U), (bytes + kMiB - 1) / kMiB * kMiB,
                                    (uint64_t{request.time_limit_seconds()} + 59) / 60 * 60},
                           .nodes = std::max(request.nodes(), 1U),
                           .gpu_model = request.gpu_model(),
                           .partition = request.partition()};
}

void FillRequest(const usage::JobRequest& job, v1::FindCapacityRequest& out) {
  out.set_gpus(job.size.gpus);
  out.set_gpu_model(std::string(job.gpu_model));
  out.set_cpus(job.size.cpus);
  if (job.size.memory_bytes > 0) out.set_memory(usage::MemoryArgument(job.size.memory_bytes));
  out.set_nodes(job.nodes);
  out.set_time_limit_seconds(std::min<uint64_t>(job.size.seconds, UINT32_MAX));
  out.set_partition(std::string(job.partition));
}

void FillFit(const usage::JobRequest& job, const usage::Fit& fit, v1::PartitionFit& out) {
  const usage::EligiblePartition& eligible = *fit.group->eligible;
  out.set_name(eligible.usage->partition.name);
  for (const usage::NodeUsage* node : fit.nodes) out.add_nodes(node->node->name);
  if (!eligible.options.account.empty()) out.set_account(eligible.options.account);
  if (!eligible.options.qos.empty()) out.set_qos(eligible.options.qos);
  if (job.size.gpus > 0) out.set_gpu_model(std::string(fit.group->kind.model));
  for (std::string& flag : SbatchFlags(job, fit)) out.add_sbatch_flags(std::move(flag));
  out.set_matching_nodes(fit.matching_nodes);
}

std::vector<usage::EligiblePartition> PartitionsOpenToAnyone(const Context& context,
                                                             std::string_view named) {
  std::vector<usage::EligiblePartition> eligible_partitions;
  for (const usage::PartitionUsage& usage : context.data->cluster->partitions()) {
    const Partition& partition = usage.partition;
    const auto& rules = partition.rules;
    const bool special =
        partition.hidden == true || (rules && (rules->root_only || rules->requires_reservation));
    if (special && partition.name != named) continue;
    eligible_partitions.push_back(
        {&usage, usage::OptionsForAnyone(partition, context.snapshot().layout.config.get())});
  }
  return eligible_partitions;
}

usage::FitContext FitContextOf(const Context& context, std::string_view user, v1::Snapshot& out) {
  const Layout& layout = context.snapshot().layout;
  const Visibility& visibility = context.visibility;
  usage::FitContext fit_context{
      .cluster = context.data->cluster.get(),
      .queue = context.data->queue.get(),
      .has_all_jobs = visibility.has_all_jobs,
      .config = layout.config.get(),
      .hide_reservations = !IsOpen(visibility.reservations),
      .now = std::chrono::system_clock::to_time_t(context.call_state.now.wall),
      .user = user};
  if (layout.reservations) fit_context.reservations = *layout.reservations;

  if (!layout.reservations || !visibility.has_all_reservations) {
    AddWarning("reservations_unknown",
               "the daemon cannot read reservations, so one may begin within the time limit", out);
  }
  return fit_context;
}

}  // namespace

Outcome<v1::FindCapacityResponse> FindCapacity(const Context& context,
                                               const v1::FindCapacityRequest& request) {
  ASSIGN_OR_RETURN(usage::JobRequest job, JobRequestOf(request));
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.NodesAndPartitions());
  job.is_exact_model = Contains(cluster->ModelsNamed(job.gpu_model), job.gpu_model);
  RETURN_IF_ERROR(context.NodePartition(request.partition()).status());
  v1::FindCapacityResponse response;
  v1::Snapshot& snapshot = *response.mutable_snapshot();
  DescribeSnapshot(context, Needs::kNodes, snapshot);
  ASSIGN_OR_RETURN(const std::vector<usage::EligiblePartition> eligible_partitions,
                   request.user().empty()
                       ? Outcome<std::vector<usage::EligiblePartition>>(
                             PartitionsOpenToAnyone(context, request.partition()))
                       : EligiblePartitionsOf(context, request.user(), snapshot));
  const std::vector<usage::CandidateGroup> groups = FindCandidates(
      FitContextOf(context, request.user(), snapshot), eligible_partitions, job.size);
  const std::vector<usage::Fit> fits = FindFits(groups, job);
  for (const usage::Fit& fit : fits) FillFit(job, fit, *response.add_partitions());
  response.set_fits(!fits.empty());

  std::string& words = *response.mutable_explanation();
  words = fits.empty()
              ? "It does not fit now: " + DescribeShortage(eligible_partitions, groups, job) + "."
              : "It fits now: " + DescribeFit(job, fits[0]) + ".";
  if (const auto nearest = fits.empty() ? FindNearest(groups, job) : std::nullopt) {
    v1::NearestFit& out = *response.mutable_nearest();
    FillRequest(nearest->first, *out.mutable_request());
    out.mutable_request()->set_user(request.user());
    FillFit(nearest->first, nearest->second, *out.mutable_partition());
    words += " The nearest that fits: " + DescribeFit(nearest->first, nearest->second) + ".";
  }
  if (const std::string_view note = fits.empty() ? "" : DescribeDefaultMemory(job, fits[0]);
      !note.empty()) {
    words += fmt::format(" {}", note);
  }
  words += " This reports capacity: it checks no per-user limits and promises no start.";
  return response;
}

}  // namespace slurmlens::api
