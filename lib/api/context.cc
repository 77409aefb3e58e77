#include "api/context.h"

#include "base/utf8.h"

namespace slurmlens::api {
namespace {

absl::Status UnknownPartition(const usage::Cluster& cluster, std::string_view name) {
  std::vector<std::string_view> known;
  for (const usage::PartitionUsage& usage : cluster.partitions()) {
    known.emplace_back(usage.partition.name);
  }
  return absl::NotFoundError(
      fmt::format("unknown partition {}; the partitions are {}", Quoted(name), Join(known, ", ")));
}

}  // namespace

Context::Context(std::shared_ptr<const usage::Analysis> data, const Policy& policy,
                 const Caller& caller, Transport transport, const Services& services,
                 CallState& call_state)
    : data(std::move(data)),
      caller(caller),
      visibility(snapshot(), policy, caller),
      transport(transport),
      services(services),
      call_state(call_state) {}

absl::StatusOr<const usage::Cluster*> Context::Nodes() const {
  RETURN_IF_ERROR(visibility.Check(&PrivateData::nodes));
  if (!data->cluster) return NotServed(*this, SourceId::kNodes);
  return data->cluster.get();
}

absl::StatusOr<const usage::Queue*> Context::Jobs() const {
  // While Slurm is away the rules are unknown too, and the caller should hear the first cause.
  const absl::Status allowed = visibility.CheckJobs();
  if (!data->queue && absl::IsUnavailable(allowed)) {
    return Unavailable("{}; and {}", MessageOf(NotServed(*this, SourceId::kJobs)),
                       MessageOf(allowed));
  }
  RETURN_IF_ERROR(allowed);
  if (!data->queue) return NotServed(*this, SourceId::kJobs);
  return data->queue.get();
}

absl::StatusOr<const usage::PartitionUsage*> Context::NodePartition(std::string_view name) const {
  if (name.empty()) return nullptr;
  RETURN_IF_ERROR(visibility.Check(&PrivateData::partitions));
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, Nodes());
  if (const usage::PartitionUsage* partition = cluster->FindPartition(name)) return partition;
  return UnknownPartition(*cluster, name);
}

absl::Status Context::CheckJobPartition(std::string_view name) const {
  if (name.empty() || !data->cluster || visibility.hidden().partitions ||
      data->cluster->FindPartition(name) != nullptr ||
      (data->queue && !data->queue->by_partition[name].empty())) {
    return absl::OkStatus();
  }
  return UnknownPartition(*data->cluster, name);
}

std::string ErrorOf(const Context& context, SourceId id) {
  const SourceHealth& health = context.snapshot().health(id);
  const bool sees_all = context.visibility.knows_rules() && context.visibility.shared_view() == 0;
  return health.error_quotes_data && !sees_all ? "its output is unreadable; see the daemon's log"
                                               : health.error;
}

absl::Status NotServed(const Context& context, SourceId id) {
  const SourceHealth& health = context.snapshot().health(id);
  const std::string cause = health.error.empty() ? "" : ": " + ErrorOf(context, id);
  if (!health.collected) return Unavailable("{} have not been read yet{}", NameOf(id), cause);
  return Unavailable("{} were last read at {}, longer ago than --max-age{}", NameOf(id),
                     FormatUnixTime(std::chrono::system_clock::to_time_t(health.collected->wall)),
                     cause);
}

absl::Status Readiness(const Context& context) {
  const Snapshot& snapshot = context.snapshot();
  bool any_served = false;
  for (const SourceId id : {SourceId::kNodes, SourceId::kJobs}) {
    if (snapshot.health(id).absent) continue;
    if (!snapshot.health(id).served()) return NotServed(context, id);
    any_served = true;
  }
  if (!any_served) return NotServed(context, SourceId::kNodes);
  // The optional sources come last. They feed only metrics, and fail alone.
  for (size_t i = 0; i < static_cast<size_t>(SourceId::kScheduler); ++i) {
    if (snapshot.sources[i].enabled && snapshot.sources[i].runs == 0) {
      return Unavailable("source {} has not been tried yet", kSourceNames[i]);
    }
  }
  const bool closed = !context.visibility.knows_rules() && !snapshot.health(SourceId::kJobs).absent;
  return closed ? context.visibility.CheckJobs() : absl::OkStatus();
}

}  // namespace slurmlens::api
