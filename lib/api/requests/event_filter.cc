#include "api/requests/event_filter.h"

#include "api/messages/events.h"
#include "base/utf8.h"

namespace slurmlens::api {
namespace {

absl::StatusOr<uint32_t> BitsOfKind(const std::string& name) {
  uint32_t bits = 0;
  for (size_t i = 0; i < std::size(kEventKindNames); ++i)
    bits |= EqualsIgnoringCase(name, kEventKindNames[i]) ? 1U << i : 0;
  if (bits != 0) return bits;
  const std::set<std::string_view> names(std::begin(kEventKindNames), std::end(kEventKindNames));
  return Invalid("kinds: {} is none of {}", Quoted(name), Join(names, ", "));
}

template <typename Request>
absl::StatusOr<EventFilter> ReadEventFilter(const Request& request) {
  EventFilter filter{.since = static_cast<UnixTime>(
                         std::clamp<int64_t>(request.since().seconds(), 0, UINT32_MAX))};
  for (const std::string& name : request.kinds()) {
    ASSIGN_OR_RETURN(const uint32_t bits, BitsOfKind(name));
    filter.kinds |= bits;
  }
  v1::ListJobsRequest jobs;
  *jobs.mutable_users() = request.users();
  *jobs.mutable_accounts() = request.accounts();
  *jobs.mutable_partitions() = request.partitions();
  *jobs.mutable_ids() = request.ids();
  jobs.set_nodes(request.nodes());
  ASSIGN_OR_RETURN(filter.jobs, JobFilter::Of(jobs));
  return filter;
}

bool MatchesNode(const Context& context, const JobFilter& filter, const std::string& name) {
  if (!filter.users.empty() || !filter.accounts.empty() || !filter.ids.empty() ||
      (!filter.nodes.empty() && !filter.nodes.contains(name)))
    return false;
  if (filter.partitions.empty()) return true;
  const usage::Cluster* cluster = context.data->cluster.get();
  const usage::NodeUsage* usage = cluster != nullptr ? cluster->FindNode(name) : nullptr;
  return usage != nullptr && IsOpen(context.visibility.partitions) &&
         std::ranges::any_of(usage->node->partitions, [&](const std::string& partition) {
           return filter.partitions.contains(partition);
         });
}

}  // namespace

absl::StatusOr<EventFilter> EventFilter::Of(const v1::ListEventsRequest& request) {
  return ReadEventFilter(request);
}

absl::StatusOr<EventFilter> EventFilter::Of(const v1::WatchEventsRequest& request) {
  return ReadEventFilter(request);
}

bool EventFilter::Matches(const Context& context, const Event& event) const {
  const bool is_gap = event.kind == EventKind::kGap;
  if (event.time < since || (kinds != 0 && !is_gap && (kinds & BitOf(event.kind)) == 0))
    return false;
  if (!event.node.empty()) return MatchesNode(context, jobs, event.node);
  // A requeue is about the nodes that the job had.
  return !event.run ||
         jobs.Matches(event.kind == EventKind::kJobRequeued ? *event.run : JobAtEvent(event));
}

bool EventFilter::wants_jobs() const {
  return kinds == 0 || (kinds & ~(BitOf(EventKind::kNodeDown) | BitOf(EventKind::kNodeDrained) |
                                  BitOf(EventKind::kNodeResumed) | BitOf(EventKind::kGap))) != 0;
}

}  // namespace slurmlens::api
