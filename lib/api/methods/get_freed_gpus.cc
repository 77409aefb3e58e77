#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "fit/search/freed_gpus.h"

namespace slurmlens::api {
namespace {

constexpr size_t kJobsNamedInStep = 5;

void AddStep(const fit::FreedStep& step, v1::GetFreedGpusResponse& response) {
  response.set_freed_gpus(response.freed_gpus() + step.gpus);
  v1::FreedGpus& out = *response.add_steps();
  out.mutable_time()->set_seconds(step.time);
  out.set_gpus(step.gpus);
  out.set_gpus_by_then(response.freed_gpus());
  out.set_most_on_a_node(step.most_on_a_node);
  out.set_jobs(step.jobs.size());
  for (size_t i = 0; i < std::min(step.jobs.size(), kJobsNamedInStep); ++i)
    out.add_job_ids(ToString(step.jobs[i]->id));
}

}  // namespace

absl::StatusOr<v1::GetFreedGpusResponse> GetFreedGpus(const Context& context,
                                                      const v1::GetFreedGpusRequest& request) {
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, context.Nodes());
  ASSIGN_OR_RETURN(const usage::PartitionUsage* partition,
                   context.NodePartition(request.partition()));
  RETURN_IF_ERROR(context.Jobs().status());
  // A step can be one job's size and time limit.
  RETURN_IF_ERROR(context.Check(context.visibility.jobs, "jobs"));
  const fit::Inventory& inventory = fit::Inventory::Of(*context.data);
  std::vector<std::string_view> models;
  for (const std::string_view name : Split(request.gpu_model(), ", "))
    std::ranges::copy(cluster->ModelsNamed(name), std::back_inserter(models));
  fit::GpuScope scope;
  if (!request.gpu_model().empty()) scope.models = models;
  if (partition != nullptr) {
    scope.partition = inventory.policy.FindPartition(partition->partition.name);
    scope.is_closed = partition->closed();
  }
  const fit::FreedGpus freed = FindFreedGpus(
      inventory, scope, ToUnixTime(context.snapshot().health(SourceId::kJobs).collected->wall));

  v1::GetFreedGpusResponse response;
  DescribeSnapshot(context, Needs::kBoth, *response.mutable_snapshot());
  for (const fit::FreedStep& step : freed.steps) AddStep(step, response);
  response.set_unavailable_gpus(freed.unavailable);
  response.set_unlimited_gpus(freed.unlimited);
  response.set_unknown_gpus(freed.unknown);
  response.set_allocated_gpus(response.freed_gpus() + freed.unavailable + freed.unlimited +
                              freed.unknown);
  return response;
}

}  // namespace slurmlens::api
