#include "serve/dispatcher.h"

#include <google/protobuf/message.h>

#include "wire/json.h"

namespace slurmlens::serve {
namespace {

constexpr size_t kMaxWaitingCalls = 8192;
// Beyond this, large replies that callers do not share are refused until others have been read.
constexpr size_t kMaxLiveBytes = 256 * kMiB;
constexpr size_t kSmallReplyBytes = 16 << 10;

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

Dispatcher::Dispatcher(Settings settings)
    : edition_({std::make_shared<const usage::Analysis>(), settings}),
      workers_(std::clamp(std::thread::hardware_concurrency(), 2U, 4U), kMaxWaitingCalls) {}

void Dispatcher::Publish(std::shared_ptr<const usage::Analysis> data) {
  edition_.Set({std::move(data), edition_.Get()->settings});
}

api::Context Dispatcher::ContextOf(const Edition& edition, const api::Caller& caller,
                                   api::Transport transport) {
  return {edition.data, edition.settings.policy, caller, transport, rankings_};
}

void Dispatcher::Start(Call call, OutletPtr outlet) {
  outlet = std::make_shared<CountedOutlet>(own_metrics_, call.method->name, call.transport,
                                           std::move(outlet));
  const auto edition = edition_.Get();
  const api::Context context = ContextOf(*edition, call.caller, call.transport);
  if (call.method->is_quick != nullptr && call.method->is_quick(context, *call.request)) {
    return outlet->Finish(Answer(context, call));
  }
  if (const auto key = CacheKey(context, call)) {
    if (BodyPtr body = edition->cache->Find(*key)) return outlet->Finish(std::move(body));
  }
  const uint64_t client = call.caller.client;
  const bool added = workers_.Add(client, [this, call = std::move(call), outlet] {
    outlet->Finish(outlet->abandoned() ? absl::CancelledError() : AnswerSlowly(call));
  });
  if (!added) outlet->Finish(absl::ResourceExhaustedError("too many calls are waiting; try again"));
}

absl::StatusOr<BodyPtr> Dispatcher::AnswerSlowly(const Call& call) {
  const auto edition = edition_.Get();
  const api::Context context = ContextOf(*edition, call.caller, call.transport);
  const auto key = CacheKey(context, call);
  if (!key) return WithinBudget(Answer(context, call));
  return edition->cache->FindOrMake(*key, [&] { return Answer(context, call); });
}

void Dispatcher::Scrape(const api::Caller& caller, bool gzip, OutletPtr outlet) {
  const auto edition = edition_.Get();
  metrics_page_.Serve(ContextOf(*edition, caller, api::Transport::kHttp),
                      edition->settings.node_series, gzip,
                      std::make_shared<CountedOutlet>(own_metrics_, "metrics",
                                                      api::Transport::kHttp, std::move(outlet)));
}

absl::Status Dispatcher::Readiness(const api::Caller& caller,
                                   const std::shared_ptr<const usage::Analysis>& data) {
  const auto edition = edition_.Get();
  return api::Readiness({data ? data : edition->data, edition->settings.policy, caller,
                         api::Transport::kHttp, rankings_});
}

}  // namespace slurmlens::serve
