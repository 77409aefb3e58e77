#include "jobs/lookup_requests.h"

#include "base/utf8.h"

namespace slurmlens::jobs {

using collect::LookupKey;
using collect::LookupResult;

// Given "14_5", `squeue` fetches the whole array and prints one task. So it is given the task's raw
// id, once that has one of its own.
LookupKey QueueKeyOf(const usage::Queue& queue, const JobId& id) {
  if (id.kind != JobId::Kind::kArrayTask) return {LookupKey::Kind::kQueue, id.number};
  const std::span<const Job> listed = queue.index.Find(id);
  if (!listed.empty() && !IsRemainder(listed[0]) && listed[0].raw_id != id.number)
    return {LookupKey::Kind::kQueue, listed[0].raw_id};
  return {LookupKey::Kind::kQueue, id.number, id.index};
}

collect::LookupSize SizeOf(const usage::Queue& queue, const LookupKey& key) {
  const size_t all = queue.index.table().jobs.size();
  if (key.kind == LookupKey::Kind::kPriorities) return {all, all};
  if (key.kind == LookupKey::Kind::kUserQueue) return {};  // Its cost is taken once it has run.
  const bool is_one = key.kind == LookupKey::Kind::kAccounting && key.task != LookupKey::kAllTasks;
  return {is_one ? 1 : std::max<size_t>(queue.index.WithNumber(key.number).size(), 1), all};
}

Outcome<> AskFor(const Context& context, const LookupRequest& request) {
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  RETURN_IF_ERROR(context.services().jobs.Ask(context.client(), request.key,
                                              SizeOf(*queue, request.key), request.since));
  return context.call_state().RetryBy(context.call_state().now.tick + std::chrono::seconds(1));
}

Outcome<LookupResultPtr> LookUp(const Context& context, const LookupKey& key, Tick since) {
  LookupResultPtr result = context.services().jobs.Find(key);
  if (result && result->observed.tick >= since) return result;
  return AskFor(context, {key, since});
}

Outcome<LookupResultPtr> LookUpShared(const Context& context, LookupKey::Kind kind, Tick began,
                                      Duration lifetime) {
  const LookupResultPtr last = context.services().jobs.Find({kind});
  return LookUp(context, {kind}, began - (last && last->status.ok() ? lifetime : kResultLifetime));
}

absl::Status LookupFailure(const LookupResult& result) {
  return Unavailable("the lookup failed: {}", absl::IsDataLoss(result.status)
                                                  ? "Slurm's output is unreadable"
                                                  : Printable(MessageOf(result.status)));
}

absl::Status LookupTimedOut() {
  return absl::ResourceExhaustedError(
      "Slurm could not be asked in time: it is slow, or lookups are over their budget of one "
      "command a second; try again");
}

}  // namespace slurmlens::jobs
