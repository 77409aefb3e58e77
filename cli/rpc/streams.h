#pragma once

#include <functional>
#include <list>
#include <memory>

#include "rpc/client.h"

namespace grpc {
class CompletionQueue;
}

namespace slurmlens::cli {

// Any number of streaming calls at once, all read by the one thread that calls HandleNext.
class Streams {
 public:
  using Message = google::protobuf::Message;
  using OnEnd = std::function<void(const absl::Status&)>;

  explicit Streams(const Client& client);
  // Cancels the open calls, and tells no one.
  ~Streams();
  Streams(const Streams&) = delete;
  Streams& operator=(const Streams&) = delete;

  // The request's type names the method.
  template <typename Response>
  void Start(const Message& request, Duration timeout,
             const std::function<void(Response&)>& on_message, const OnEnd& on_end) {
    const auto response = std::make_shared<Response>();
    Open(
        request, timeout, *response, [response, on_message] { on_message(*response); }, on_end);
  }

  // Waits for one call to advance, or until `latest`. Handlers run only in here.
  void HandleNext(Tick latest);

  bool empty() const { return calls_.empty(); }

 private:
  struct Call;

  void Open(const Message& request, Duration timeout, Message& response,
            std::function<void()> on_message, OnEnd on_end);

  const Client& client_;
  std::unique_ptr<grpc::CompletionQueue> queue_;
  std::list<Call> calls_;
};

}  // namespace slurmlens::cli
