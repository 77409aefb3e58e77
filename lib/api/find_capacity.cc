#include "api/access.h"
#include "api/answers.h"
#include "api/freshness.h"
#include "base/utf8.h"
#include "usage/fit_words.h"

namespace slurmlens::api {
namespace {

constexpr uint64_t kMaxWishedBytes = uint64_t{1} << 60;

absl::StatusOr<usage::Wish> WishOf(const v1::FindCapacityRequest& request) {
  uint64_t bytes = 0;
  if (!request.memory().empty()) {
    bytes = ParseScaled(request.memory(), kMiB).value_or(0);
    if (bytes == 0 || bytes > kMaxWishedBytes) {
      return Invalid("memory: {} is not an amount above 0, such as 200G", Quoted(request.memory()));
    }
  }
  // Slurm rounds memory up to MiB, and time up to minutes.
  return usage::Wish{.size = {std::max(request.gpus(), request.gpu_model().empty() ? 0U : 1U),
                              std::max(request.cpus(), 1U), (bytes + kMiB - 1) / kMiB * kMiB,
                              (uint64_t{request.time_limit_seconds()} + 59) / 60 * 60},
                     .nodes = std::max(request.nodes(), 1U),
                     .gpu_model = request.gpu_model(),
                     .partition = request.partition()};
}

void FillRequest(const usage::Wish& wish, v1::FindCapacityRequest& out) {
  out.set_gpus(wish.size.gpus);
  out.set_gpu_model(std::string(wish.gpu_model));
  out.set_cpus(wish.size.cpus);
  if (wish.size.memory_bytes > 0) out.set_memory(usage::MemoryArgument(wish.size.memory_bytes));
  out.set_nodes(wish.nodes);
  out.set_time_limit_seconds(std::min<uint64_t>(wish.size.seconds, UINT32_MAX));
  out.set_partition(std::string(wish.partition));
}

void FillFit(const usage::Wish& wish, const usage::Fit& fit, v1::PartitionFit& out) {
  const usage::Venue& venue = *fit.pool->venue;
  out.set_name(venue.usage->partition.name);
  for (const usage::NodeUsage* node : fit.nodes) out.add_nodes(node->node->name);
  if (!venue.ticket.account.empty()) out.set_account(venue.ticket.account);
  if (!venue.ticket.qos.empty()) out.set_qos(venue.ticket.qos);
  if (wish.size.gpus > 0) out.set_gpu_model(std::string(fit.pool->kind.model));
  for (std::string& flag : SbatchFlags(wish, fit)) out.add_sbatch_flags(std::move(flag));
  out.set_matching_nodes(fit.matching_nodes);
}

std::vector<usage::Venue> VenuesOfAnyone(const Context& context, std::string_view named) {
  std::vector<usage::Venue> venues;
  for (const usage::PartitionUsage& usage : context.data->cluster->partitions()) {
    const Partition& partition = usage.partition;
    const auto& rules = partition.rules;
    const bool special =
        partition.hidden == true || (rules && (rules->root_only || rules->requires_reservation));
    if (special && partition.name != named) continue;
    venues.push_back(
        {&usage, usage::TicketForAnyone(partition, context.snapshot().layout.config.get())});
  }
  return venues;
}

usage::Scene SceneOf(const Context& context, std::string_view user, v1::Snapshot& out) {
  const Layout& layout = context.snapshot().layout;
  const Visibility& visibility = context.visibility;
  usage::Scene scene{
      .cluster = context.data->cluster.get(),
      .queue = context.data->queue.get(),
      .has_all_jobs = visibility.has_all_jobs(),
      .config = layout.config.get(),
      .hide_reservations = visibility.hidden().reservations || !visibility.knows_rules(),
      .now = std::chrono::system_clock::to_time_t(context.progress.now.wall),
      .user = user};
  if (layout.reservations) scene.reservations = *layout.reservations;
  const bool kept_from_daemon = layout.config && layout.config->private_data.reservations &&
                                !visibility.daemon_is_privileged();
  if (!layout.reservations || kept_from_daemon) {
    AddWarning("reservations_unknown",
               "the daemon cannot read reservations, so one may begin within the time limit", out);
  }
  return scene;
}

}  // namespace

absl::StatusOr<v1::FindCapacityResponse> FindCapacity(const Context& context,
                                                      const v1::FindCapacityRequest& request) {
  ASSIGN_OR_RETURN(const usage::Wish wish, WishOf(request));
  RETURN_IF_ERROR(context.visibility.Check(&PrivateData::partitions));
  RETURN_IF_ERROR(context.Nodes().status());
  RETURN_IF_ERROR(context.NodePartition(request.partition()).status());
  v1::FindCapacityResponse response;
  v1::Snapshot& snapshot = *response.mutable_snapshot();
  DescribeSnapshot(context, Needs::kNodes, snapshot);
  ASSIGN_OR_RETURN(const std::vector<usage::Venue> venues,
                   request.user().empty() ? VenuesOfAnyone(context, request.partition())
                                          : VenuesOf(context, request.user(), snapshot));
  const std::vector<usage::Pool> pools =
      FindRooms(SceneOf(context, request.user(), snapshot), venues, wish.size);
  const std::vector<usage::Fit> fits = FindFits(pools, wish);
  for (const usage::Fit& fit : fits) FillFit(wish, fit, *response.add_partitions());
  response.set_fits(!fits.empty());

  std::string& words = *response.mutable_explanation();
  words = fits.empty() ? "It does not fit now: " + DescribeShortage(venues, pools, wish) + "."
                       : "It fits now: " + DescribeFit(wish, fits[0]) + ".";
  if (const auto nearest = fits.empty() ? FindNearest(pools, wish) : std::nullopt) {
    v1::NearestFit& out = *response.mutable_nearest();
    FillRequest(nearest->first, *out.mutable_request());
    out.mutable_request()->set_user(request.user());
    FillFit(nearest->first, nearest->second, *out.mutable_partition());
    words += " The nearest that fits: " + DescribeFit(nearest->first, nearest->second) + ".";
  }
  if (const std::string_view note = fits.empty() ? "" : DescribeDefaultMemory(wish, fits[0]);
      !note.empty()) {
    words += fmt::format(" {}", note);
  }
  words += " This reports capacity: it checks no per-user limits and promises no start.";
  return response;
}

}  // namespace slurmlens::api
