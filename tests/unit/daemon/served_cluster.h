#pragma once

#include <future>

#include <google/protobuf/message.h>

#include "serve/dispatcher.h"
#include "support/fake_cluster.h"
#include "wire/query.h"

namespace slurmlens::serve {

class FutureWriter final : public ResponseWriter {
 public:
  void Finish(absl::StatusOr<BodyPtr> reply) override { reply_.set_value(std::move(reply)); }
  void Send(BodyPtr) override {}
  size_t unsent_bytes() const override { return 0; }
  bool abandoned() const override { return gone; }

  // Waits for the call to end.
  absl::StatusOr<BodyPtr> Get() {
    auto future = reply_.get_future();
    if (future.wait_for(std::chrono::seconds(60)) != std::future_status::ready)
      throw std::runtime_error("the call did not end");
    return future.get();
  }

  std::atomic<bool> gone = false;

 private:
  std::promise<absl::StatusOr<BodyPtr>> reply_;
};

inline std::string TextOf(const absl::StatusOr<BodyPtr>& reply) {
  if (!reply.ok()) return reply.status().ToString();
  std::string text;
  for (const Bytes& part : (*reply)->parts) text += *part;
  return text;
}

// A FakeCluster behind a Dispatcher, called as over HTTP.
struct ServedCluster : test::FakeCluster {
  explicit ServedCluster(const Settings& settings = {}, const std::string& read_cache = "")
      : FakeCluster({}, read_cache), dispatcher(settings, lookups, groups, [] { return false; }) {
    store.Subscribe([this](const auto& data) { dispatcher.Publish(data); });
  }

  std::shared_ptr<FutureWriter> Begin(std::string_view name,
                                      const wire::Parameters& parameters = {},
                                      const Credentials& credentials = {}) {
    auto writer = std::make_shared<FutureWriter>();
    if (name == "metrics") {
      dispatcher.Scrape(credentials, /*gzip=*/false, writer);
      return writer;
    }
    const api::Method& method = *std::ranges::find(api::Methods(), name, &api::Method::name);
    const std::shared_ptr<api::Message> request(method.request->New());
    if (!wire::ReadParameters(parameters, *request).ok())
      throw std::runtime_error("bad parameters");
    dispatcher.Start(
        {.method = &method, .request = request, .credentials = credentials, .writer = writer});
    return writer;
  }

  absl::StatusOr<BodyPtr> Ask(std::string_view name, const wire::Parameters& parameters = {},
                              const Credentials& credentials = {}) {
    return Begin(name, parameters, credentials)->Get();
  }

  test::FakeJobLookups lookups{slurm};
  test::FakeGroups groups;
  Dispatcher dispatcher;
};

}  // namespace slurmlens::serve
