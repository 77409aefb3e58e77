#include "serve/dispatcher.h"

#include <google/protobuf/message.h>

#include "auth/authenticator.h"
#include "system/clock.h"
#include "system/exceptions.h"
#include "wire/json.h"

namespace slurmlens::serve {
namespace {

using Kind = ClientQuotas::Kind;

constexpr size_t kMaxUnsentBytes = kMiB;    // Of one stream.
constexpr size_t kMaxGrpcBytes = 4 * kMiB;  // What a client takes unless it is told otherwise.
constexpr Duration kReaderTimeout = std::chrono::seconds(10);
constexpr Duration kUserLookupTimeout = std::chrono::seconds(10);
constexpr Duration kCatchUpTime = std::chrono::seconds(1);
constexpr Duration kReaderPause = std::chrono::milliseconds(100);

// Counts a call when it ends.
class CountingWriter final : public ResponseWriter {
 public:
  CountingWriter(OwnMetrics& metrics, std::string_view method, Transport transport,
                 ResponseWriterPtr writer)
      : metrics_(metrics), method_(method), transport_(transport), writer_(std::move(writer)) {}

  void Finish(absl::StatusOr<BodyPtr> reply) override {
    metrics_.CountRequest(method_, transport_, reply.status().code(),
                          std::chrono::steady_clock::now() - started_);
    writer_->Finish(std::move(reply));
  }
  void Send(BodyPtr message) override { writer_->Send(std::move(message)); }
  size_t unsent_bytes() const override { return writer_->unsent_bytes(); }
  bool abandoned() const override { return writer_->abandoned(); }

 private:
  OwnMetrics& metrics_;
  const std::string_view method_;
  const Transport transport_;
  const ResponseWriterPtr writer_;
  const Tick started_ = std::chrono::steady_clock::now();
};

absl::StatusOr<BodyPtr> Encode(const api::Message& message, const Call& call,
                               const wire::FieldMask& fields = {}) {
  if (call.transport == Transport::kHttp)
    return MakeBody(wire::ToJson(message, fields) + '\n', call.gzip);
  std::string bytes = message.SerializeAsString();
  if (bytes.size() <= kMaxGrpcBytes) return MakeBody(std::move(bytes));
  return absl::FailedPreconditionError(
      fmt::format("the reply has {} bytes, and gRPC's limit is 4 MiB; ask for less, or over HTTP",
                  bytes.size()));
}

Outcome<BodyPtr> Answer(const Context& context, Call& call) {
  ASSIGN_OR_RETURN(api::Reply reply, call.method->answer(context, *call.request));
  absl::StatusOr<BodyPtr> body = Encode(*reply.message, call, reply.fields);
  // A page of gRPC has twice as many items, which must not stay while the next is made.
  if (call.transport == Transport::kHttp) call.response = std::move(reply.message);
  return body;
}

absl::Status UserNotKnownYet() {
  return Unavailable("the user whom the proxy names is still being looked up; try again");
}

ReplyCache::Key CacheKey(const Call& call) {
  return {call.method, call.transport, call.gzip, call.request->SerializeAsString()};
}

}  // namespace

Dispatcher::Dispatcher(const Settings& settings, collect::JobLookups& jobs,
                       collect::GroupLookups& groups, std::function<bool()> refresh_limits)
    : refresh_limits_(std::move(refresh_limits)),
      services_{orders_, jobs, groups, &refresh_limits_},
      state_(
          {std::make_shared<const usage::Analysis>(), std::make_shared<const Settings>(settings)}),
      workers_(std::clamp(std::thread::hardware_concurrency(), 2U, 4U)) {}

void Dispatcher::Publish(std::shared_ptr<const usage::Analysis> data) {
  const MutexLock lock(update_mutex_);
  state_.Set({std::move(data), settings()});
  Wake();
}

void Dispatcher::Configure(const Settings& settings) {
  const MutexLock lock(update_mutex_);
  state_.Set({state_.Get()->data, std::make_shared<const Settings>(settings)});
  Wake();
}

void Dispatcher::Stop() {
  stopping_ = true;
  Wake();
}

absl::StatusOr<Context> Dispatcher::ContextOf(const ServingState& state, Call& call) {
  if (stopping_) return Unavailable("the daemon is stopping");
  ASSIGN_OR_RETURN(const Caller caller, state.settings->authenticator.Identify(call.credentials));
  call.inputs = {};
  return Context(state.data, caller, state.VisibilityFor(caller), call.transport, services_,
                 call.call_state, call.inputs);
}

void Dispatcher::Start(Call call) {
  const ResponseWriterPtr writer = call.writer;
  call.writer =
      std::make_shared<CountingWriter>(own_metrics_, call.method->name, call.transport, writer);
  call.call_state.is_abandoned = [writer = writer.get()] { return writer->abandoned(); };
  call.call_state.began = call.call_state.now.tick = std::chrono::steady_clock::now();
  const auto state = state_.Get();
  const Outcome<> named =
      LookUpForwardedUser(state->settings->authenticator, services_.groups, call.credentials);
  const absl::StatusOr<Context> context = ContextOf(*state, call);
  if (!context.ok()) return call.writer->Finish(context.status());
  if (named.failed()) return call.writer->Finish(named.error());
  call.client = context->client();
  // An HTTP connection has one call at a time, so the limit on connections does for those.
  if (call.transport == Transport::kGrpc) {
    if (absl::Status room = quotas_.Check(Kind::kOpenCalls, call.client); !room.ok())
      return call.writer->Finish(std::move(room));
    writer->Keep(quotas_.Take(Kind::kOpenCalls, call.client));
  }
  if (named.ok() && call.method->is_quick != nullptr &&
      call.method->is_quick(*context, *call.request))
    return Attempt(std::make_shared<Call>(std::move(call)));
  if (named.ok() && !call.method->is_stream) {
    BodyPtr body = state->cache->Find(*context, CacheKey(call));
    if (body) body = quotas_.AdmitReply(call.client, std::move(body)).value_or(nullptr);
    if (body) return call.writer->Finish(std::move(body));
  }
  if (BeginWaiting(call)) RunOnWorker(std::make_shared<Call>(std::move(call)));
}

bool Dispatcher::BeginWaiting(Call& call) {
  if (call.waiting.amount() > 0) return true;
  if (absl::Status room = quotas_.Check(Kind::kWaitingCalls, call.client); !room.ok()) {
    call.writer->Finish(std::move(room));
    return false;
  }
  call.waiting = quotas_.Take(Kind::kWaitingCalls, call.client);
  call.bytes = quotas_.Take(Kind::kCallBytes, call.client, 0);
  call.request_bytes = call.request->SpaceUsedLong();
  return CountMemory(call);
}

bool Dispatcher::CountMemory(Call& call) {
  const size_t bytes = call.request_bytes + call.call_state.memory_bytes;
  if (bytes > call.bytes.amount()) {
    if (absl::Status room = quotas_.Check(Kind::kCallBytes, call.client); !room.ok()) {
      call.writer->Finish(std::move(room));
      return false;
    }
  }
  call.bytes.Resize(bytes);
  return true;
}

void Dispatcher::RunOnWorker(CallPtr call) {
  const uint64_t client = call->client;
  workers_.Add(client, [this, call = std::move(call)]() mutable { Attempt(std::move(call)); });
}

void Dispatcher::Attempt(CallPtr call) {
  const uint64_t wakes = pending_calls_.wakes();
  Outcome<BodyPtr> reply = CatchExceptions(call->method->name, [&] { return Reply(*call); });
  if (reply.failed()) return call->writer->Finish(reply.error());
  if (reply.ok() && *reply == nullptr) return call->writer->Finish(BodyPtr());
  if (reply.ok()) {
    // The client had room when a worker began on this call.
    const bool may_overshoot = call->waiting.amount() > 0;
    return call->writer->Finish(quotas_.AdmitReply(call->client, *std::move(reply), may_overshoot));
  }
  if (!BeginWaiting(*call) || !CountMemory(*call)) return;
  if (call->has_run && call->method->is_stream) call->writer->Send(nullptr);
  pending_calls_.Add(std::move(call), wakes);
}

Outcome<BodyPtr> Dispatcher::Reply(Call& call) {
  if (call.writer->abandoned()) return absl::CancelledError();
  const auto state = state_.Get();
  const Outcome<> named =
      LookUpForwardedUser(state->settings->authenticator, services_.groups, call.credentials);
  ASSIGN_OR_RETURN(const Context context, ContextOf(*state, call));
  CallState& call_state = call.call_state;
  call_state.now = Clock().Now();
  call_state.retry_at = Tick::max();
  if (named.failed()) return named.error();
  if (named.pending()) {
    const Tick deadline = call_state.began + kUserLookupTimeout;
    return call_state.now.tick < deadline ? Outcome<BodyPtr>(call_state.RetryBy(deadline))
                                          : UserNotKnownYet();
  }
  // No work is done for a client that is behind with its reading. A new call gives it a moment to
  // catch up, and one that has waited for something else goes on waiting.
  if (call.waiting.amount() > 0 && quotas_.IsFull(Kind::kUnreadBytes, call.client) &&
      !(call.has_run && call.method->is_stream)) {
    if (!call.has_run && call_state.now.tick - call_state.began > kCatchUpTime)
      RETURN_IF_ERROR(quotas_.Check(Kind::kUnreadBytes, call.client));
    return call_state.RetryBy(call_state.now.tick + kReaderPause);
  }
  call.has_run = true;
  if (call.method->is_stream) return Stream(context, call);
  const bool is_quick = call.waiting.amount() == 0;
  if (is_quick) return Answer(context, call);
  return state->cache->FindOrMake(context, CacheKey(call), quotas_,
                                  [&] { return Answer(context, call); });
}

// A stream ends with null.
Outcome<BodyPtr> Dispatcher::Stream(const Context& context, Call& call) {
  CallState& call_state = call.call_state;
  const Tick now = call_state.now.tick;
  const auto is_behind = [&] {
    return call.writer->unsent_bytes() > kMaxUnsentBytes ||
           !quotas_.HasRoom(Kind::kUnreadBytes, call.client);
  };
  if (is_behind()) {
    // Its client's other calls may be the ones that are not read.
    call.stalled_since =
        call.writer->unsent_bytes() > 0 ? std::min(call.stalled_since, now) : Tick::max();
    if (call.stalled_since > now - kReaderTimeout) return call_state.RetryBy(now + kReaderPause);
    return absl::ResourceExhaustedError(
        "the reader is too slow; call again to get the present state");
  }
  call.stalled_since = Tick::max();
  absl::Status encoded;
  call_state.send = [&](const api::Message& message) {
    if (!encoded.ok() || is_behind()) {
      call_state.RetryBy(now + kReaderPause);
      return false;
    }
    absl::StatusOr<BodyPtr> body = Encode(message, call);
    encoded = body.status();
    if (body.ok() && call.method->cursor_of != nullptr)
      body = std::make_shared<const Body>(
          Body{(*body)->parts, 0, false, call.method->cursor_of(message)});
    if (body.ok()) call.writer->Send(quotas_.CountUnread(call.client, *std::move(body)));
    return encoded.ok();
  };
  const Outcome<> outcome = call.method->answer(context, *call.request).status();
  call_state.send = nullptr;
  RETURN_IF_ERROR(encoded);
  RETURN_IF_ERROR(outcome);
  return BodyPtr();
}

void Dispatcher::Scrape(const Credentials& credentials, bool gzip, ResponseWriterPtr writer) {
  writer = std::make_shared<CountingWriter>(own_metrics_, "metrics", Transport::kHttp,
                                            std::move(writer));
  const auto state = state_.Get();
  Call call{.credentials = credentials};
  const Outcome<> named =
      LookUpForwardedUser(state->settings->authenticator, services_.groups, call.credentials);
  if (!named.ok()) return writer->Finish(named.failed() ? named.error() : UserNotKnownYet());
  const absl::StatusOr<Context> context = ContextOf(*state, call);
  if (!context.ok()) return writer->Finish(context.status());
  metrics_page_.Serve(*context, *state->settings, gzip, writer);
}

absl::Status Dispatcher::Readiness(const Credentials& credentials,
                                   const std::shared_ptr<const usage::Analysis>& data) {
  const auto latest = state_.Get();
  const auto state =
      data ? std::make_shared<const ServingState>(ServingState{data, latest->settings}) : latest;
  Call call{.credentials = credentials};
  if (const auto context = ContextOf(*state, call); context.ok())
    return slurmlens::Readiness(*context);
  // A load balancer needs no token, but is not told the cause.
  Call local;
  ASSIGN_OR_RETURN(const Context context, ContextOf(*state, local));
  return slurmlens::Readiness(context).ok() ? absl::OkStatus() : Unavailable("not ready");
}

}  // namespace slurmlens::serve
