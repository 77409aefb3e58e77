#include "call/context.h"

#include "base/utf8.h"

namespace slurmlens {
namespace {

absl::Status UnknownPartition(const usage::Cluster& cluster, std::string_view name) {
  std::vector<std::string_view> known;
  for (const usage::PartitionUsage& usage : cluster.partitions())
    known.emplace_back(usage.partition.name);
  return absl::NotFoundError(
      fmt::format("unknown partition {}; the partitions are {}", Quoted(name), Join(known, ", ")));
}

// While Slurm is away the rules are unknown too, and the caller should hear the first cause.
absl::Status CheckServed(const Context& context, SourceId id, bool served,
                         const absl::Status& allowed) {
  if (served || !(allowed.ok() || absl::IsUnavailable(allowed))) return allowed;
  absl::Status cause = NotServed(context, id);
  return allowed.ok() ? cause : Unavailable("{}; and {}", MessageOf(cause), MessageOf(allowed));
}

}  // namespace

Context::Context(std::shared_ptr<const usage::Analysis> data, Caller caller,
                 const Visibility& visibility, Transport transport, Services services,
                 CallState& call_state, CallInputs& inputs)
    : data(std::move(data)),
      visibility(visibility),
      transport(transport),
      caller_(std::move(caller)),
      services_(services),
      call_state_(call_state),
      inputs_(&inputs) {}

bool Context::HasUid() const { return inputs_->caller.has_uid.emplace(caller_.uid.has_value()); }

std::optional<uint32_t> Context::Uid() const {
  if (HasUid()) inputs_->caller.uid = caller_.uid;
  return caller_.uid;
}

// All who own none of the jobs that were looked at get the same result.
bool Context::Owns(const Job& job) const {
  if (!job.uid) return false;
  if (job.uid == caller_.uid) return Uid().has_value();
  if (!inputs_->caller.uid) inputs_->caller.other_uids.insert(*job.uid);
  return false;
}

int64_t Context::TimeInSteps(Duration step) const {
  const std::optional<Moment>& read = snapshot().health(SourceId::kJobs).collected;
  if (!read) return Now();
  const Duration passed = std::max(call_state_.now.tick - read->tick, Duration::zero());
  const Duration steps = passed / step * step;
  inputs_->valid_until = std::min(inputs_->valid_until, read->tick + steps + step);
  return ToUnixTime(read->wall + steps);
}

bool Context::IsBefore(Tick time) const {
  if (call_state_.now.tick >= time) return false;
  inputs_->valid_until = std::min(inputs_->valid_until, time);
  return true;
}

bool Context::RefreshLimits() const {
  return services_.refresh_limits != nullptr && (*services_.refresh_limits)();
}

bool Context::IsAbandoned() const {
  if (!call_state_.is_abandoned()) return false;
  inputs_->is_repeatable = false;
  return true;
}

// A list calls it for each of its jobs.
bool Context::UseLimits() const {
  return !std::exchange(inputs_->uses_limits, true) && RefreshLimits();
}

Outcome<> Context::WaitFor(Duration time) const {
  CallState& state = call_state();
  const Tick limit = std::min(state.began + time, state.deadline);
  return state.now.tick < limit ? Outcome<>(state.RetryBy(limit)) : absl::OkStatus();
}

template <typename Find>
Outcome<std::vector<std::string>> Context::LookUpInSystem(Find find) const {
  Outcome<std::vector<std::string>> found = find(services_.groups);
  inputs_->checks.emplace_back(
      [find, found](const Context& other) { return find(other.services_.groups) == found; });
  return found;
}

Outcome<std::vector<std::string>> Context::FindGroups(const std::string& user) const {
  return LookUpInSystem([user](collect::GroupLookups& system) { return system.Find(user); });
}

Outcome<std::vector<std::string>> Context::FindGids(const std::vector<std::string>& groups) const {
  return LookUpInSystem(
      [groups](collect::GroupLookups& system) { return system.FindGids(groups); });
}

Outcome<std::vector<std::string>> Context::FindName(uint32_t uid) const {
  return LookUpInSystem([uid](collect::GroupLookups& system) { return system.FindName(uid); });
}

uint64_t Context::RememberOrder(RememberedOrders::Order order) const {
  const uint64_t id = services_.orders.Remember(client(), std::move(order));
  inputs_->checks.emplace_back([id](const Context& other) {
    return other.services_.orders.Recall(other.client(), id) != nullptr;
  });
  return id;
}

Context Context::RecordingIn(CallInputs& inputs) const {
  Context copy = *this;
  copy.inputs_ = &inputs;
  return copy;
}

std::array<Audience, 3> Context::Audiences() const {
  const bool has_uid = caller_.uid.has_value();
  return {Audience(), Audience(has_uid, std::nullopt), Audience(has_uid, caller_.uid)};
}

bool Context::WouldRead(const CallInputs& inputs) const {
  if (inputs.uses_limits) RefreshLimits();
  return inputs.is_repeatable && WouldLearn(inputs.caller) &&
         call_state_.now.tick < inputs.valid_until &&
         std::ranges::all_of(inputs.checks, [&](const auto& check) { return check(*this); });
}

absl::Status Context::Check(Access access, std::string_view word) const {
  switch (access) {
    case Access::kAwaitsController:
      return Unavailable(
          "it is not known yet whether {} are private, because `scontrol show config` has not been "
          "read; see the layout source in /v1/status, or start the daemon with --privacy open",
          word);
    case Access::kAwaitsSlurmdbd:
      return Unavailable(
          "it is not known yet whether slurmdbd keeps {} private, because `sacctmgr` has not "
          "answered; see the associations source in /v1/status, or start the daemon with "
          "{}--privacy open",
          word, visibility.jobs == access ? "--slurmdbd-private-data or " : "");
    case Access::kUnstated:
      return Unavailable(
          "this Slurm does not report slurmdbd's PrivateData, and the daemon's account may read "
          "past it; start the daemon with --slurmdbd-private-data");
    case Access::kPrivate:
      break;
    case Access::kOpen:
      return absl::OkStatus();
  }
  const std::string reason = fmt::format("this cluster has PrivateData={}", word);
  if (HasUid()) return absl::PermissionDeniedError(reason + ", so only admins may see that");
  return absl::UnauthenticatedError(reason + ", and the caller is anonymous");
}

const History& Context::history() const {
  static const auto* const kNone = new History;
  return snapshot().history ? *snapshot().history : *kNone;
}

UnixTime Context::HistoryWholeSince() const {
  const std::optional<Moment>& read = snapshot().health(SourceId::kJobs).collected;
  if (!HistoryIsCurrent()) return read ? ToUnixTime(read->wall) : 0;
  return SeesAccountedHistory() ? history().CoveredSince() : history().SeenSince();
}

absl::Status Context::CheckAccounted(const Job& job) const {
  return IsOpen(visibility.accounted_jobs) || Owns(job) ? absl::OkStatus()
                                                        : Check(visibility.accounted_jobs, "jobs");
}

absl::StatusOr<const usage::Cluster*> Context::Nodes() const {
  RETURN_IF_ERROR(CheckServed(*this, SourceId::kNodes, data->cluster != nullptr,
                              Check(visibility.nodes, "nodes")));
  return data->cluster.get();
}

absl::StatusOr<const usage::Cluster*> Context::NodesAndPartitions() const {
  RETURN_IF_ERROR(CheckServed(*this, SourceId::kNodes, data->cluster != nullptr,
                              Check(visibility.partitions, "partitions")));
  return Nodes();
}

absl::StatusOr<const usage::Queue*> Context::Jobs() const {
  const absl::Status allowed =
      SeesOwnJobsOnly() ? absl::OkStatus() : Check(visibility.jobs, "jobs");
  RETURN_IF_ERROR(CheckServed(*this, SourceId::kJobs, data->queue != nullptr, allowed));
  return data->queue.get();
}

absl::StatusOr<const usage::PartitionUsage*> Context::NodePartition(std::string_view name) const {
  if (name.empty()) return nullptr;
  ASSIGN_OR_RETURN(const usage::Cluster* cluster, NodesAndPartitions());
  if (const usage::PartitionUsage* partition = cluster->FindPartition(name)) return partition;
  return UnknownPartition(*cluster, name);
}

absl::Status Context::CheckJobPartition(std::string_view name) const {
  if (name.empty() || !data->cluster || !IsOpen(visibility.partitions) ||
      data->cluster->FindPartition(name) != nullptr ||
      (data->queue && !data->queue->by_partition[name].empty())) {
    return absl::OkStatus();
  }
  return UnknownPartition(*data->cluster, name);
}

std::string ErrorText(const Context& context, const absl::Status& error) {
  if (!absl::IsDataLoss(error) || context.visibility.shows_everything()) return MessageOf(error);
  return "its output is unreadable; see the daemon's log";
}

absl::Status NotServed(const Context& context, SourceId id) {
  const SourceHealth& health = context.snapshot().health(id);
  const std::string cause = health.status.ok() ? "" : ": " + ErrorText(context, health.status);
  if (!health.collected) return Unavailable("{} have not been read yet{}", health.name, cause);
  return Unavailable("{} were last read at {}, longer ago than --max-age{}", health.name,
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
  for (const SourceHealth& source : snapshot.sources) {
    if (source.gates_readiness && source.runs == 0)
      return Unavailable("source {} has not been tried yet", source.name);
  }
  for (const auto& [id, access] : {std::pair(SourceId::kJobs, context.visibility.jobs),
                                   std::pair(SourceId::kNodes, context.visibility.nodes)}) {
    if (access == Access::kAwaitsController && !snapshot.health(id).absent)
      return context.Check(access, snapshot.health(id).name);
  }
  return absl::OkStatus();
}

}  // namespace slurmlens
