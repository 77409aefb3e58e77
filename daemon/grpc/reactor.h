#pragma once

#include <deque>
#include <mutex>

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include "serve/outlet.h"

namespace slurmlens::rpc {

// One call, which holds no thread while it waits. A unary reply is on the wire what a stream of
// one message is, so this serves both. It owns itself until gRPC is done with it.
class Reactor final : public grpc::ServerWriteReactor<grpc::ByteBuffer>, public serve::Outlet {
 public:
  static std::shared_ptr<Reactor> Make() {
    auto reactor = std::make_shared<Reactor>();
    return reactor->self_ = reactor;
  }

  void Finish(absl::StatusOr<serve::BodyPtr> reply) override {
    if (finished_.exchange(true)) return;
    if (!reply.ok()) return ServerWriteReactor::Finish(StatusOf(reply.status()));
    writing_ = BufferOf(*reply);
    StartWriteAndFinish(&writing_, {}, grpc::Status::OK);
  }

  bool abandoned() const override { return finished_; }

 private:
  void OnCancel() override { Finish(absl::CancelledError()); }
  void OnDone() override {
    writing_.Clear();
    self_.reset();
  }

  static grpc::Status StatusOf(const absl::Status& status) {
    // A client refuses trailers of more than 8 KB, and the message is percent-encoded in them.
    return {static_cast<grpc::StatusCode>(status.code()), MessageOf(status).substr(0, 2000)};
  }

  // Shares the body's bytes.
  static grpc::ByteBuffer BufferOf(const serve::BodyPtr& body) {
    const std::string& bytes = *body->parts.front();
    const grpc::Slice slice(
        const_cast<char*>(bytes.data()), bytes.size(),
        [](void* owner) { delete static_cast<serve::BodyPtr*>(owner); }, new serve::BodyPtr(body));
    return {&slice, 1};
  }

  std::shared_ptr<Reactor> self_;
  std::atomic<bool> finished_ = false;
  grpc::ByteBuffer writing_;
};

}  // namespace slurmlens::rpc
