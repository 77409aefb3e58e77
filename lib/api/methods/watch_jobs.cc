#include <map>

#include "api/messages/freshness.h"
#include "api/messages/jobs.h"
#include "api/methods/answers.h"
#include "api/requests/filter_checks.h"
#include "api/requests/job_filter.h"
#include "api/requests/job_requests.h"
#include "jobs/follower.h"

namespace slurmlens::api {
namespace {

// Of one user's jobs, the latest so many are polled. The others follow the snapshots.
constexpr size_t kMaxPolledOfUser = 1000;

struct Watched {
  jobs::Follower follower;
  size_t signature = 0;  // Of what the reader was last told.
  bool settled = false;  // It is final or unknown, so it is checked again only if queued.
  Tick observed;         // When that was true.
};

// One of a user's records, which the snapshot describes.
struct Listed {
  uint64_t order;
  size_t signature;
  std::shared_ptr<collect::PolledJob> polled;
  JobId id;
  bool may_depart;  // It is unfinished, and no remainder: that leaves when its tasks start.
};

class Watch {
 public:
  static absl::StatusOr<Watch> Of(const v1::WatchJobsRequest& request, Tick began) {
    if (request.ids().empty() && request.user().empty()) return Invalid("ids or user is required");
    RETURN_IF_ERROR(CheckIdCount(request.ids_size()));
    Watch watch;
    v1::ListJobsRequest selection;
    selection.set_user(request.user());
    ASSIGN_OR_RETURN(watch.users_, JobFilter::Of(selection));
    if (!request.user().empty() && watch.users_.users.empty())
      return Invalid("user: it names nobody");
    for (const std::string& text : request.ids()) {
      ASSIGN_OR_RETURN(const JobId id, ReadJobId(text));
      if (std::ranges::none_of(watch.named_,
                               [&](const Watched& other) { return other.follower.id() == id; })) {
        watch.named_.push_back({{id, {.since = began}}});
      }
    }
    return watch;
  }

  void Run(const Context& context, const usage::Queue& queue) {
    behind_ = false;
    if (!has_checked_users_) CheckUsers(context, queue);
    for (Watched& watched : named_) {
      if (!watched.settled || !queue.index.Find(watched.follower.id()).empty())
        Follow(context, watched);
    }
    if (named_.empty()) FollowUser(context, queue);
    context.call_state().memory_bytes =
        (named_.size() + followed_.size()) * (sizeof(Watched) + jobs::kBytesOfPolledJob) +
        listed_.capacity() * sizeof(Listed);
  }

 private:
  // A misspelt name must not pass for a user whose jobs do not change.
  void CheckUsers(const Context& context, const usage::Queue& queue) {
    v1::Snapshot found;
    if (CheckFilter(context, queue, users_, found).pending()) return;
    if (!found.warnings().empty()) {
      v1::WatchJobsResponse response;
      DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
      response.mutable_snapshot()->mutable_warnings()->MergeFrom(found.warnings());
      api::Fill(absl::NotFoundError(found.warnings(0).message()), *response.mutable_error());
      behind_ = !context.call_state().send(response);
    }
    has_checked_users_ = !behind_;
  }

  void FollowUser(const Context& context, const usage::Queue& queue) {
    const Moment collected = *context.snapshot().health(SourceId::kJobs).collected;
    if (collected.tick != listed_at_) List(context, queue, collected);
    for (const Listed& record : listed_) {
      if (!record.polled || record.polled->changed_at() <= collected.tick) continue;
      const auto [watched, is_new] = followed_.try_emplace(
          record.order, Watched{{record.id, {.since = collected.tick}}, record.signature});
      if (is_new) watched->second.follower.Require(record.polled->changed_at());
    }
    for (auto& [order, watched] : followed_) {
      if (!watched.settled) Follow(context, watched);
    }
  }

  // Goes through the user's records and the last list together, as both are in one order.
  void List(const Context& context, const usage::Queue& queue, Moment collected) {
    const std::vector<const Job*> jobs = SelectJobs(context, queue, users_);
    std::vector<Listed> listed;
    auto old = listed_.begin();
    // A job that was last seen unfinished has ended unseen.
    const auto depart_before = [&](uint64_t order) {
      for (; old != listed_.end() && old->order < order; ++old) {
        if (old->may_depart)
          followed_.try_emplace(old->order,
                                Watched{{old->id, {.since = collected.tick}}, old->signature});
      }
    };
    size_t left = jobs.size();
    for (const Job* job : jobs) {
      if (behind_) break;
      --left;
      const uint64_t order = OrderOf(*job);
      depart_before(order);
      const bool is_known = old != listed_.end() && old->order == order;
      Listed& record = listed.emplace_back(is_known ? std::move(*old++) : Listed{order, 0});
      record.id = job->id;
      record.may_depart = !IsFinal(job->phase) && !IsRemainder(*job);
      if (record.may_depart && left < kMaxPolledOfUser) {
        jobs::KeepPolled(context, *job, job->id,
                         jobs::Summarize(queue, job->id, {job, 1}, collected), record.polled);
      } else {
        record.polled.reset();
      }
      if (TakeBack(record, collected.tick)) SendIfChanged(context, *job, collected, record);
    }
    if (!behind_) depart_before(UINT64_MAX);
    listed.insert(listed.end(), old, listed_.end());
    listed_ = std::move(listed);
    if (behind_) return;
    listed_at_ = collected.tick;
    std::erase_if(followed_, [&](const auto& entry) {
      return entry.second.settled && entry.second.observed <= collected.tick;
    });
  }

  // Whether the snapshot describes the record again. A lookup may have shown it as it was later.
  bool TakeBack(Listed& record, Tick collected) {
    const auto found = followed_.find(record.order);
    if (found == followed_.end()) return true;
    record.signature = found->second.signature;
    if (found->second.observed > collected) return false;
    followed_.erase(found);
    return true;
  }

  void SendIfChanged(const Context& context, const Job& job, Moment collected, Listed& record) {
    jobs::Resolved resolved{.observed = collected};
    resolved.description.job = job;
    resolved.signature = jobs::SignatureOf(resolved.description);
    if (resolved.signature == record.signature || Send(context, job.id, &resolved, {}))
      record.signature = resolved.signature;
  }

  void Follow(const Context& context, Watched& watched) {
    if (behind_) return;
    const Outcome<jobs::ResolvedPtr> outcome = watched.follower.Look(context);
    if (!outcome.ok() && !jobs::Follower::IsFinalError(outcome)) return;
    const jobs::Resolved* resolved = outcome.ok() ? outcome->get() : nullptr;
    if (resolved != nullptr && !users_.Matches(resolved->description.job)) {
      watched.settled = true;
      return;
    }
    const size_t signature = resolved != nullptr ? resolved->signature : 1;
    if (signature != watched.signature &&
        !Send(context, watched.follower.id(), resolved, outcome.error()))
      return;
    watched.signature = signature;
    watched.observed =
        resolved != nullptr ? resolved->observed.tick : context.call_state().now.tick;
    watched.settled = resolved == nullptr || watched.follower.is_lost() ||
                      IsFinal(resolved->description.job.phase);
  }

  // Of a job, or else of an error.
  bool Send(const Context& context, const JobId& id, const jobs::Resolved* resolved,
            const absl::Status& error) {
    v1::WatchJobsResponse response;
    DescribeSnapshot(context, Needs::kJobs, *response.mutable_snapshot());
    response.set_id(ToString(id));
    resolved != nullptr
        ? api::Fill(context, *resolved, *response.mutable_snapshot(), *response.mutable_job())
        : api::Fill(error, *response.mutable_error());
    behind_ = !context.call_state().send(response);
    return !behind_;
  }

  JobFilter users_;
  bool has_checked_users_ = false;
  std::vector<Watched> named_;
  std::vector<Listed> listed_;
  // By OrderOf: the user's jobs that have left the snapshot, or have changed since it was taken.
  std::map<uint64_t, Watched> followed_;
  Tick listed_at_;
  bool behind_ = false;
};

}  // namespace

Outcome<v1::WatchJobsResponse> WatchJobs(const Context& context,
                                         const v1::WatchJobsRequest& request) {
  std::any& memory = context.call_state().memory;
  if (!memory.has_value()) {
    ASSIGN_OR_RETURN(memory, Watch::Of(request, context.call_state().began));
  }
  ASSIGN_OR_RETURN(const usage::Queue* queue, context.Jobs());
  std::any_cast<Watch&>(memory).Run(context, *queue);
  return NotYet();
}

}  // namespace slurmlens::api
