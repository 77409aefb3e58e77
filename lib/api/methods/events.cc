#include "api/messages/events.h"

#include "api/messages/freshness.h"
#include "api/methods/answers.h"
#include "api/paging/event_reader.h"
#include "api/paging/job_pages.h"
#include "api/requests/filter_checks.h"
#include "store/database.h"

namespace slurmlens::api {
namespace {

// One follower has so many users polled at most.
constexpr size_t kMaxUsersPolled = 4;

struct Listing {
  EventReader reader;
  Page page;
  v1::ListEventsResponse response;
};

struct Following {
  EventReader reader;
  std::optional<std::vector<std::shared_ptr<const void>>> polled;  // Nothing until they are known.
};

Outcome<> CheckNames(const Context& context, const EventFilter& filter, v1::Snapshot& out) {
  const usage::Queue* queue = context.data->queue.get();
  return queue != nullptr ? CheckFilter(context, *queue, filter.jobs, out) : absl::OkStatus();
}

void Describe(const Context& context, v1::Snapshot& out) {
  DescribeSnapshot(context, Needs::kJobs, out);
  WarnOfDatabase(context, out);
}

// Those whose jobs a follower asks for in particular.
Outcome<std::set<uint32_t>> UsersToPoll(const Context& context, const EventFilter& filter) {
  const JobFilter& jobs = filter.jobs;
  std::set<uint32_t> uids = jobs.uids;
  if (!filter.wants_jobs() || jobs.users.size() > kMaxUsersPolled) return std::set<uint32_t>();
  for (const std::string& user : jobs.users) {
    if (ParseNumber<uint32_t>(user)) continue;
    // The system may not know a user whom Slurm does.
    const usage::JobGroup queued = context.data->queue->by_user[user];
    const Outcome<uint32_t> uid = !queued.empty() && (*queued.begin())->uid
                                      ? Outcome<uint32_t>(*(*queued.begin())->uid)
                                      : context.services().groups.FindUid(user);
    if (uid.pending()) return NotYet();
    if (uid.ok()) uids.insert(*uid);
  }
  const std::optional<uint32_t> own = context.Uid();
  for (const uint32_t number : jobs.users.empty() ? jobs.ids.numbers() : std::vector<uint32_t>()) {
    // A job that the snapshot lacks has just been submitted, most likely by the caller.
    const std::span<const Job> records = context.data->queue->index.Find({number});
    const std::optional<uint32_t> owner = records.empty() ? own : records[0].uid.get();
    if (owner && uids.size() < kMaxUsersPolled) uids.insert(*owner);
  }
  if (own && jobs.users.empty() && context.SeesOwnJobsOnly()) uids.insert(*own);
  if (!IsOpen(context.visibility.looked_up_jobs))
    std::erase_if(uids, [&](uint32_t uid) { return uid != own; });
  return uids;
}

void KeepPolled(const Context& context, Following& following) {
  if (following.polled || !context.data->queue) return;
  const Outcome<std::set<uint32_t>> uids = UsersToPoll(context, following.reader.filter());
  if (!uids.ok()) return;
  following.polled.emplace();
  for (const uint32_t uid : *uids)
    following.polled->push_back(context.services().jobs.PollUser(uid));
}

}  // namespace

Outcome<v1::ListEventsResponse> ListEvents(const Context& context,
                                           const v1::ListEventsRequest& request) {
  CallState& call_state = context.call_state();
  if (!call_state.memory.has_value()) {
    ASSIGN_OR_RETURN(EventFilter filter, EventFilter::Of(request));
    ASSIGN_OR_RETURN(EventReader reader,
                     EventReader::Open(context, std::move(filter), request.after(),
                                       request.newest_first() ? EventReader::Start::kNowGoingBack
                                                              : EventReader::Start::kOldest));
    v1::ListEventsResponse response;
    Describe(context, *response.mutable_snapshot());
    RETURN_IF_ERROR(CheckNames(context, reader.filter(), *response.mutable_snapshot()));
    call_state.memory =
        Listing{std::move(reader), Page(SizeOfJobPage(request.page_size()), context.transport),
                std::move(response)};
  }
  auto& listing = std::any_cast<Listing&>(call_state.memory);
  v1::ListEventsResponse& response = listing.response;
  ASSIGN_OR_RETURN(const wire::FieldMask mask,
                   wire::FieldMask::Parse(*v1::Event::descriptor(), request.fields()));
  const EventFields fields(mask);
  const Outcome<> read = listing.reader.Read(context, [&](const Event& event) {
    response.set_has_more(listing.page.full());
    if (response.has_more()) return false;
    fields.Fill(context, event, *response.add_events());
    listing.page.Count(*response.events().rbegin());
    return true;
  });
  call_state.memory_bytes = listing.page.bytes();
  RETURN_IF_ERROR(read);
  if (listing.reader.awaits_rules()) {
    AddWarning("partial_history", "later events wait until it is known whether they are private",
               *response.mutable_snapshot());
  }
  const store::Cursors& cursors = context.history().database->cursors();
  response.set_cursor(!response.events().empty() ? response.events().rbegin()->cursor()
                      : context.visibility.shows_everything()
                          ? cursors.Of(listing.reader.position())
                          : cursors.Disguised(listing.reader.position()));
  response.mutable_covered_since()->set_seconds(context.history().events_since);
  return std::move(response);
}

Outcome<v1::WatchEventsResponse> WatchEvents(const Context& context,
                                             const v1::WatchEventsRequest& request) {
  CallState& call_state = context.call_state();
  if (!call_state.memory.has_value()) {
    ASSIGN_OR_RETURN(EventFilter filter, EventFilter::Of(request));
    ASSIGN_OR_RETURN(EventReader reader,
                     EventReader::Open(context, std::move(filter), request.after(),
                                       request.has_since() ? EventReader::Start::kOldest
                                                           : EventReader::Start::kNow));
    v1::Snapshot warnings;
    RETURN_IF_ERROR(CheckNames(context, reader.filter(), warnings).error());
    call_state.memory = Following{std::move(reader)};
  }
  auto& following = std::any_cast<Following&>(call_state.memory);
  KeepPolled(context, following);
  v1::WatchEventsResponse response;
  RETURN_IF_ERROR(following.reader.Read(context, [&](const Event& event) {
    if (!response.has_snapshot()) Describe(context, *response.mutable_snapshot());
    response.clear_event();
    static const EventFields kAll;
    kAll.Fill(context, event, *response.mutable_event());
    return call_state.send(response);
  }));
  return NotYet();
}

}  // namespace slurmlens::api
