#include "serve/dispatcher.h"

#include <google/protobuf/message.h>

#include "collect/clock.h"
#include "collect/exceptions.h"
#include "wire/json.h"

namespace slurmlens::serve {
namespace {

constexpr size_t kMaxWaitingCalls = 8192;
// Beyond this, large replies that callers do not share are refused until others have been read.
constexpr size_t kMaxLiveBytes = 256 * kMiB;
constexpr size_t kSmallReplyBytes = 16 << 10;
constexpr size_t kMaxUnsentBytes = kMiB;  // Of one stream.

// Counts a call when it ends.
class CountingWriter final : public ResponseWriter {
 public:
  CountingWriter(OwnMetrics& metrics, std::string_view method, api::Transport transport,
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
  const api::Transport transport_;
  const ResponseWriterPtr writer_;
  const Tick started_ = std::chrono::steady_clock::now();
};

BodyPtr Encode(const api::Message& message, const Call& call) {
  if (call.transport == api::Transport::kGrpc) return MakeBody(message.SerializeAsString());
  return MakeBody(wire::ToJson(message) + '\n', call.gzip);
}

Outcome<BodyPtr> Answer(const api::Context& context, const Call& call) {
  ASSIGN_OR_RETURN(const auto response, call.method->answer(context, *call.request));
  return Encode(*response, call);
}

bool SendIfKeepingUp(const api::Message& message, const Call& call) {
  const size_t max = LiveBodyBytes() <= kMaxLiveBytes ? kMaxUnsentBytes : 0;
  if (call.writer->unsent_bytes() > max) return false;
  call.writer->Send(Encode(message, call));
  return true;
}

Outcome<BodyPtr> CheckUnreadBytes(Outcome<BodyPtr> reply) {
  if (!reply.ok() || (*reply)->size() <= kSmallReplyBytes || LiveBodyBytes() <= kMaxLiveBytes)
    return reply;
  return absl::ResourceExhaustedError(
      "too many large replies are waiting to be read; try again, or ask for less");
}

std::optional<ReplyCache::Key> CacheKey(const api::Context& context, const Call& call) {
  if (context.SeesOwnJobsOnly() || call.request->ByteSizeLong() != 0) return std::nullopt;
  return ReplyCache::Key{call.method, context.visibility, call.transport, call.gzip};
}

}  // namespace

Dispatcher::Dispatcher(const Settings& settings, collect::JobLookups& jobs,
                       collect::GroupLookups& groups)
    : services_{rankings_, jobs, groups},
      state_(
          {std::make_shared<const usage::Analysis>(), std::make_shared<const Settings>(settings)}),
      workers_(std::clamp(std::thread::hardware_concurrency(), 2U, 4U), kMaxWaitingCalls) {}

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

absl::StatusOr<api::Context> Dispatcher::ContextOf(const ServingState& state, Call& call) {
  if (stopping_) return Unavailable("the daemon is stopping");
  ASSIGN_OR_RETURN(const api::Caller caller,
                   state.settings->authenticator.Identify(call.credentials));
  return api::Context{state.data,     caller,    state.VisibilityFor(caller),
                      call.transport, services_, call.call_state};
}

void Dispatcher::Start(Call call) {
  call.writer = std::make_shared<CountingWriter>(own_metrics_, call.method->name, call.transport,
                                                 std::move(call.writer));
  call.call_state.began = std::chrono::steady_clock::now();
  const auto state = state_.Get();
  const absl::StatusOr<api::Context> context = ContextOf(*state, call);
  if (!context.ok()) return call.writer->Finish(context.status());
  if (call.method->is_stream) return pending_calls_.Add(std::move(call));
  if (call.method->is_quick != nullptr && call.method->is_quick(*context, *call.request)) {
    if (Attempt(call).pending()) pending_calls_.Add(std::move(call));
    return;
  }
  if (const auto key = CacheKey(*context, call)) {
    if (BodyPtr body = state->cache->Find(*key)) return call.writer->Finish(std::move(body));
  }
  const bool added = workers_.Add(call.credentials.client, [this, call]() mutable {
    if (Attempt(call).pending()) pending_calls_.Add(std::move(call));
  });
  if (!added)
    call.writer->Finish(absl::ResourceExhaustedError("too many calls are waiting; try again"));
}

Outcome<> Dispatcher::Attempt(Call& call) {
  Outcome<BodyPtr> reply = CatchExceptions(call.method->name, [&] { return Reply(call); });
  if (reply.ok()) call.writer->Finish(*reply);
  if (reply.failed()) call.writer->Finish(reply.error());
  return reply.status();
}

Outcome<BodyPtr> Dispatcher::Reply(Call& call) {
  if (call.writer->abandoned()) return absl::CancelledError();
  const auto state = state_.Get();
  ASSIGN_OR_RETURN(const api::Context context, ContextOf(*state, call));
  api::CallState& call_state = call.call_state;
  call_state.now = collect::Clock().Now();
  call_state.retry_at = Tick::max();
  const bool opens_stream = call.method->is_stream && !call_state.send;
  if (call.method->is_stream)
    call_state.send = [&call](const api::Message& message) {
      return SendIfKeepingUp(message, call);
    };
  const auto key = call.method->is_quick == nullptr ? CacheKey(context, call) : std::nullopt;
  Outcome<BodyPtr> reply =
      key ? state->cache->FindOrMake(*key, [&] { return Answer(context, call); })
          : CheckUnreadBytes(Answer(context, call));
  if (reply.pending() && opens_stream) call.writer->Send(nullptr);
  return reply;
}

void Dispatcher::Scrape(const Credentials& credentials, bool gzip, ResponseWriterPtr writer) {
  writer = std::make_shared<CountingWriter>(own_metrics_, "metrics", api::Transport::kHttp,
                                            std::move(writer));
  const auto state = state_.Get();
  Call call{.credentials = credentials};
  const absl::StatusOr<api::Context> context = ContextOf(*state, call);
  if (!context.ok()) return writer->Finish(context.status());
  metrics_page_.Serve(*context, *state->settings, gzip, writer);
}

absl::Status Dispatcher::Readiness(const Credentials& credentials,
                                   const std::shared_ptr<const usage::Analysis>& data) {
  const auto latest = state_.Get();
  const auto state =
      data ? std::make_shared<const ServingState>(ServingState{data, latest->settings}) : latest;
  Call call{.credentials = credentials};
  if (const auto context = ContextOf(*state, call); context.ok()) return api::Readiness(*context);
  // A load balancer needs no token, but is not told the cause.
  Call local;
  ASSIGN_OR_RETURN(const api::Context context, ContextOf(*state, local));
  return api::Readiness(context).ok() ? absl::OkStatus() : Unavailable("not ready");
}

}  // namespace slurmlens::serve
