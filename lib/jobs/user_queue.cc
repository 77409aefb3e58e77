#include "jobs/user_queue.h"

#include "base/text.h"

namespace slurmlens::jobs {
namespace {

// The snapshot is a good answer, so a caller is not kept long for a better one.
constexpr Duration kUserQueueTimeout = std::chrono::seconds(2);

Outcome<uint32_t> UidOfUser(const Context& context, const usage::Queue& queue,
                            const std::string& user) {
  if (const auto uid = ParseNumber<uint32_t>(user)) return *uid;
  for (const Job* job : queue.by_user[user]) {
    if (job->uid && context.Sees(*job)) return *job->uid;
  }
  return context.services().groups.FindUid(user);
}

Outcome<LookupResultPtr> ReadUserQueue(const Context& context, const std::string& user,
                                       Tick since) {
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  const Outcome<uint32_t> uid = UidOfUser(context, *queue, user);
  if (absl::IsNotFound(uid.error())) return LookupResultPtr();
  RETURN_IF_ERROR(uid.status());
  const bool sees_all =
      IsOpen(context.visibility.jobs) && IsOpen(context.visibility.looked_up_jobs);
  if (!sees_all && context.Uid() != *uid) return LookupResultPtr();
  ASSIGN_OR_RETURN(LookupResultPtr result,
                   LookUp(context, {collect::LookupKey::Kind::kUserQueue, *uid}, since));
  if (!result->status.ok() || !result->jobs) return LookupFailure(*result);
  return result;
}

}  // namespace

Outcome<LookupResultPtr> LookUpUserQueue(const Context& context, const std::string& user,
                                         Duration max_age) {
  CallState& call_state = context.call_state();
  const Tick since = call_state.began - max_age;
  if (context.snapshot().health(SourceId::kJobs).collected->tick >= since) return LookupResultPtr();
  Outcome<LookupResultPtr> result = ReadUserQueue(context, user, since);
  if (!result.pending()) return result;
  const Tick deadline = std::min(call_state.deadline, call_state.began + kUserQueueTimeout);
  if (call_state.now.tick >= deadline) return LookupTimedOut();
  return call_state.RetryBy(std::min(deadline, call_state.now.tick + std::chrono::seconds(1)));
}

}  // namespace slurmlens::jobs
