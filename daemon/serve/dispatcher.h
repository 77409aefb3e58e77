#pragma once

#include <atomic>
#include <memory>

#include "api/methods.h"
#include "base/mutex.h"
#include "base/shared_value.h"
#include "quotas/client_quotas.h"
#include "serve/metrics_page.h"
#include "serve/pending_calls.h"
#include "serve/serving_state.h"

namespace slurmlens::serve {

// Takes calls from both transports to the API, and decides on which thread each is answered.
// Thread-safe, and never blocks: what is not ready or quick goes to a worker.
class Dispatcher {
 public:
  Dispatcher(const Settings& settings, collect::JobLookups& jobs, collect::GroupLookups& groups,
             std::function<bool()> refresh_limits);
  ~Dispatcher() { pending_calls_.Stop(); }

  void Publish(std::shared_ptr<const usage::Analysis> data);

  // Calls that are waiting are judged by the new settings too.
  void Configure(const Settings& settings);
  std::shared_ptr<const Settings> settings() const { return state_.Get()->settings; }
  // A lookup has ended.
  void Wake() { pending_calls_.Wake(); }

  // Ends open calls with UNAVAILABLE, and so every later one.
  void Stop();

  void Start(Call call);
  void Scrape(const Credentials& credentials, bool gzip, ResponseWriterPtr writer);
  // Whether the daemon is ready with this data, or with the latest if that is null.
  absl::Status Readiness(const Credentials& credentials,
                         const std::shared_ptr<const usage::Analysis>& data = nullptr);

  OwnMetrics& own_metrics() { return own_metrics_; }

 private:
  absl::StatusOr<Context> ContextOf(const ServingState& state, Call& call);
  // Each ends the call if that takes it over its client's share.
  bool BeginWaiting(Call& call);
  bool CountMemory(Call& call);
  void RunOnWorker(CallPtr call);
  // Runs the method once, and ends the call unless it returns NotYet.
  void Attempt(CallPtr call);
  Outcome<BodyPtr> Reply(Call& call);
  Outcome<BodyPtr> Stream(const Context& context, Call& call);

  OwnMetrics own_metrics_;
  RememberedOrders orders_;
  const std::function<bool()> refresh_limits_;
  const Services services_;
  Mutex update_mutex_;  // Orders changes of state_.
  SharedValue<ServingState> state_;
  std::atomic<bool> stopping_ = false;
  ClientQuotas quotas_;
  MetricsPage metrics_page_{own_metrics_};
  PendingCalls pending_calls_{[this](CallPtr call) { RunOnWorker(std::move(call)); }};
  Workers workers_;
};

}  // namespace slurmlens::serve
