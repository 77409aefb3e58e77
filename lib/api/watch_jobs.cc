#include <map>

#include <absl/hash/hash.h>

#include "api/answers.h"
#include "api/follow.h"
#include "api/freshness.h"
#include "api/job_messages.h"
#include "api/job_requests.h"

namespace slurmlens::api {
namespace {

constexpr Duration kReaderTimeout = std::chrono::seconds(10);

// Of what counts as a change. Priorities and estimates move all the time, and do not.
size_t SignatureOf(const usage::Description& description) {
  const Job& job = description.job;
  const std::string text = fmt::format(
      "{}|{}|{}|{}|{}|{}|{}|{}", job.state, NameOf(job.phase), job.reason, Join(job.nodes, ","),
      job.task_list, job.restart_count.value_or(0), job.time_limit_seconds.value_or(0), job.name);
  return absl::Hash<std::pair<std::string, decltype(description.member_counts)>>()(
      {text, description.member_counts});
}

struct Watched {
  Follower follower;
  size_t signature = 0;  // Of what the reader was last told.
  bool settled = false;  // It is final or unknown, so it is checked again only if queued.
  bool is_remainder = false;
};

class Watch {
 public:
  static absl::StatusOr<Watch> Of(const v1::WatchJobsRequest& request, Tick began) {
    if (request.ids().empty() && request.user().empty()) return Invalid("ids or user is required");
    RETURN_IF_ERROR(CheckIdCount(request.ids_size()));
    Watch watch;
    watch.user_ = request.user();
    watch.last_sent_ = began;
    for (const std::string& text : request.ids()) {
      ASSIGN_OR_RETURN(const JobId id, ReadJobId(text));
      if (std::ranges::none_of(watch.named_,
                               [&](const Watched& other) { return other.follower.id() == id; })) {
        watch.named_.push_back({{id, {.since = began}}});
      }
    }
    return watch;
  }

  Outcome<> Run(const Context& context, const usage::Queue& queue) {
    behind_ = false;
    for (Watched& watched : named_) {
      if (!watched.settled || !queue.index.Find(watched.follower.id()).empty())
        Follow(context, watched);
    }
    if (named_.empty()) FollowUser(context, queue);
    CallState& call_state = context.call_state;
    if (!behind_) {
      last_sent_ = call_state.now.tick;
      was_behind_ = false;
      return call_state.RetryBy(Tick::max());
    }
    if (!std::exchange(was_behind_, true)) last_sent_ = call_state.now.tick;
    if (call_state.now.tick - last_sent_ < kReaderTimeout)
      return call_state.RetryBy(call_state.now.tick + std::chrono::milliseconds(100));
    return absl::ResourceExhaustedError(
        "the reader is too slow; watch again to get the present state");
  }

 private:
  void FollowUser(const Context& context, const usage::Queue& queue) {
    const Tick collected = context.snapshot().health(SourceId::kJobs).collected->tick;
    if (collected != listed_at_) {
      std::map<uint64_t, Watched> listed;
      for (const Job* job : queue.by_user[user_]) {
        if (behind_ || !context.Sees(*job)) continue;
        auto known = listed_.extract(OrderOf(*job));
        if (!known) known = departed_.extract(OrderOf(*job));
        Watched watched{{job->id, {.since = collected}}, known ? known.mapped().signature : 0};
        watched.is_remainder = IsRemainder(*job);
        SendIfChanged(context, RecordAlone(context, *job), watched);
        listed.emplace(OrderOf(*job), watched);
      }
      // A job that was last seen unfinished has ended unseen. A remainder has merely started.
      for (const auto& [order, watched] : listed_) {
        if (behind_) listed.emplace(order, watched);
        if (!behind_ && !watched.settled && !watched.is_remainder)
          departed_.emplace(order, watched);
      }
      listed_ = std::move(listed);
      if (!behind_) listed_at_ = collected;
    }
    for (auto& [order, watched] : departed_) Follow(context, watched);
    std::erase_if(departed_, [](const auto& entry) { return entry.second.settled; });
  }

  static Resolved RecordAlone(const Context& context, const Job& job) {
    Resolved resolved{.observed = context.snapshot().health(SourceId::kJobs).collected->wall};
    resolved.description.job = job;
    return resolved;
  }

  void Follow(const Context& context, Watched& watched) {
    if (behind_) return;
    const Outcome<Resolved> resolved = watched.follower.Look(context);
    if (resolved.ok() && !user_.empty() && resolved->description.job.user != user_) {
      watched.settled = true;
    } else if (resolved.ok() || Follower::IsFinalError(resolved)) {
      SendIfChanged(context, resolved, watched);
    }
  }

  void SendIfChanged(const Context& context, const Outcome<Resolved>& resolved, Watched& watched) {
    const size_t signature = resolved.ok() ? SignatureOf(resolved->description) : 1;
    if (signature != watched.signature) {
      v1::WatchJobsResponse response;
      DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
      response.set_id(ToString(watched.follower.id()));
      resolved.ok()
          ? api::Fill(context, *resolved, *response.mutable_snapshot(), *response.mutable_job())
          : api::Fill(resolved.error(), *response.mutable_error());
      behind_ = !context.call_state.send(response);
      if (behind_) return;
      last_sent_ = context.call_state.now.tick;
    }
    watched.signature = signature;
    watched.settled =
        !resolved.ok() || watched.follower.is_lost() || IsFinal(resolved->description.job.phase);
  }

  std::string user_;
  std::vector<Watched> named_;
  std::map<uint64_t, Watched> listed_;  // By OrderOf, as is departed_.
  std::map<uint64_t, Watched> departed_;
  Tick listed_at_;
  Tick last_sent_;
  bool behind_ = false;
  bool was_behind_ = false;
};

}  // namespace

Outcome<v1::WatchJobsResponse> WatchJobs(const Context& context,
                                         const v1::WatchJobsRequest& request) {
  std::any& memory = context.call_state.memory;
  if (!memory.has_value()) {
    ASSIGN_OR_RETURN(memory, Watch::Of(request, context.call_state.began));
  }
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  return std::any_cast<Watch&>(memory).Run(context, *queue);
}

}  // namespace slurmlens::api
