#include "serve/dispatcher.h"

#include <google/protobuf/message.h>

#include "collect/clock.h"
#include "wire/json.h"

namespace slurmlens::serve {
namespace {

constexpr size_t kMaxWaitingCalls = 8192;
// Beyond this, large replies that callers do not share are refused until others have been read.
constexpr size_t kMaxLiveBytes = 256 * kMiB;
constexpr size_t kSmallReplyBytes = 16 << 10;
constexpr size_t kMaxUnsentBytes = kMiB;  // Of one stream.

// Counts a call when it ends.
class CountedOutlet final : public Outlet {
 public:
  CountedOutlet(OwnMetrics& metrics, std::string_view method, api::Transport transport,
                OutletPtr outlet)
      : metrics_(metrics), method_(method), transport_(transport), outlet_(std::move(outlet)) {}

  void Finish(absl::StatusOr<BodyPtr> reply) override {
    metrics_.CountRequest(method_, transport_, reply.status().code(),
                          std::chrono::steady_clock::now() - started_);
    outlet_->Finish(std::move(reply));
  }
  void Send(BodyPtr message) override { outlet_->Send(std::move(message)); }
  size_t unsent_bytes() const override { return outlet_->unsent_bytes(); }
  bool abandoned() const override { return outlet_->abandoned(); }

 private:
  OwnMetrics& metrics_;
  const std::string_view method_;
  const api::Transport transport_;
  const OutletPtr outlet_;
  const Tick started_ = std::chrono::steady_clock::now();
};

BodyPtr Encode(const api::Message& message, const Call& call) {
  if (call.transport == api::Transport::kGrpc) return MakeBody(message.SerializeAsString());
  return MakeBody(wire::ToJson(message) + '\n', call.gzip);
}

absl::StatusOr<BodyPtr> Answer(const api::Context& context, const Call& call) {
  ASSIGN_OR_RETURN(const auto response, call.method->answer(context, *call.request));
  return Encode(*response, call);
}

bool SendIfKeepingUp(const api::Message& message, const Call& call) {
  const size_t most = LiveBodyBytes() <= kMaxLiveBytes ? kMaxUnsentBytes : 0;
  if (call.outlet->unsent_bytes() > most) return false;
  call.outlet->Send(Encode(message, call));
  return true;
}

absl::StatusOr<BodyPtr> WithinBudget(absl::StatusOr<BodyPtr> reply) {
  if (!reply.ok() || (*reply)->size() <= kSmallReplyBytes || LiveBodyBytes() <= kMaxLiveBytes)
    return reply;
  return absl::ResourceExhaustedError(
      "too many large replies are waiting to be read; try again, or ask for less");
}

std::optional<ReplyCache::Key> CacheKey(const api::Context& context, const Call& call) {
  const std::optional<int> view = context.visibility.shared_view();
  if (!view || call.request->ByteSizeLong() != 0) return std::nullopt;
  return ReplyCache::Key{call.method, *view, call.transport, call.gzip};
}

}  // namespace

Dispatcher::Dispatcher(const Settings& settings, collect::JobLookups& jobs,
                       collect::GroupLookups& groups)
    : services_{rankings_, jobs, groups},
      edition_(
          {std::make_shared<const usage::Analysis>(), std::make_shared<const Settings>(settings)}),
      workers_(std::clamp(std::thread::hardware_concurrency(), 2U, 4U), kMaxWaitingCalls) {}

void Dispatcher::Publish(std::shared_ptr<const usage::Analysis> data) {
  const std::lock_guard lock(editor_);
  edition_.Set({std::move(data), settings()});
  Wake();
}

void Dispatcher::Configure(const Settings& settings) {
  const std::lock_guard lock(editor_);
  edition_.Set({edition_.Get()->data, std::make_shared<const Settings>(settings)});
  Wake();
}

absl::StatusOr<api::Context> Dispatcher::ContextOf(const Edition& edition, Call& call) {
  ASSIGN_OR_RETURN(const api::Caller caller, edition.settings->gate.Identify(call.credentials));
  return api::Context(edition.data, edition.settings->policy, caller, call.transport, services_,
                      call.progress);
}

void Dispatcher::Start(Call call) {
  call.outlet = std::make_shared<CountedOutlet>(own_metrics_, call.method->name, call.transport,
                                                std::move(call.outlet));
  call.progress.began = std::chrono::steady_clock::now();
  const auto edition = edition_.Get();
  const absl::StatusOr<api::Context> context = ContextOf(*edition, call);
  if (!context.ok()) return call.outlet->Finish(context.status());
  if (call.method->is_stream) return waiting_room_.Add(std::move(call));
  if (call.method->is_quick != nullptr && call.method->is_quick(*context, *call.request)) {
    if (!Attempt(call)) waiting_room_.Add(std::move(call));
    return;
  }
  if (const auto key = CacheKey(*context, call)) {
    if (BodyPtr body = edition->cache->Find(*key)) return call.outlet->Finish(std::move(body));
  }
  const bool added = workers_.Add(call.credentials.client, [this, call]() mutable {
    if (!Attempt(call)) waiting_room_.Add(std::move(call));
  });
  if (!added)
    call.outlet->Finish(absl::ResourceExhaustedError("too many calls are waiting; try again"));
}

bool Dispatcher::Attempt(Call& call) {
  const auto edition = edition_.Get();
  const absl::StatusOr<api::Context> admitted =
      call.outlet->abandoned() ? absl::CancelledError() : ContextOf(*edition, call);
  if (!admitted.ok()) {
    call.outlet->Finish(admitted.status());
    return true;
  }
  const api::Context& context = *admitted;
  api::Progress& progress = call.progress;
  progress.now = collect::Clock().Now();
  progress.retry_at = Tick::max();
  const bool opens_stream = call.method->is_stream && !progress.send;
  if (call.method->is_stream)
    progress.send = [&call](const api::Message& message) { return SendIfKeepingUp(message, call); };
  const auto key = call.method->is_quick == nullptr ? CacheKey(context, call) : std::nullopt;
  absl::StatusOr<BodyPtr> reply =
      key ? edition->cache->FindOrMake(*key, [&] { return Answer(context, call); })
          : WithinBudget(Answer(context, call));
  if (api::Progress::IsNotYet(reply.status())) {
    if (opens_stream) call.outlet->Send(nullptr);
    return false;
  }
  call.outlet->Finish(std::move(reply));
  return true;
}

void Dispatcher::Scrape(const Credentials& credentials, bool gzip, OutletPtr outlet) {
  outlet = std::make_shared<CountedOutlet>(own_metrics_, "metrics", api::Transport::kHttp,
                                           std::move(outlet));
  const auto edition = edition_.Get();
  Call call{.credentials = credentials};
  const absl::StatusOr<api::Context> context = ContextOf(*edition, call);
  if (!context.ok()) return outlet->Finish(context.status());
  metrics_page_.Serve(*context, *edition->settings, gzip, outlet);
}

absl::Status Dispatcher::Readiness(const Credentials& credentials,
                                   const std::shared_ptr<const usage::Analysis>& data) {
  const auto latest = edition_.Get();
  const Edition edition{data ? data : latest->data, latest->settings};
  Call call{.credentials = credentials};
  if (const auto context = ContextOf(edition, call); context.ok()) return api::Readiness(*context);
  // A load balancer needs no token, but is not told the cause.
  Call local;
  return api::Readiness(*ContextOf(edition, local)).ok() ? absl::OkStatus()
                                                         : Unavailable("not ready");
}

}  // namespace slurmlens::serve
