#pragma once

#include <deque>

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/server_callback.h>

#include "base/mutex.h"
#include "base/units.h"
#include "base/utf8.h"
#include "serve/response_writer.h"

namespace slurmlens::rpc {

// One call, which holds no thread while it waits. A unary reply is on the wire what a stream of
// one message is, so this serves both. It owns itself until gRPC is done with it.
class Reactor final : public grpc::ServerWriteReactor<grpc::ByteBuffer>,
                      public serve::ResponseWriter {
 public:
  static std::shared_ptr<Reactor> Make(std::function<void(const Reactor*)> on_done) {
    auto reactor = std::make_shared<Reactor>();
    reactor->on_done_ = std::move(on_done);
    return reactor->self_ = reactor;
  }

  void Finish(absl::StatusOr<serve::BodyPtr> reply) override {
    mutex_.Lock();
    if (finished_.exchange(true)) return mutex_.Unlock();
    if (!writing_) writing_since_ = std::chrono::steady_clock::now();
    if (reply.ok() && *reply) {
      mutex_.Unlock();
      buffer_ = BufferOf(*reply);
      return StartWriteAndFinish(&buffer_, {}, grpc::Status::OK);
    }
    error_ = StatusOf(reply.status());
    if (!reply.ok()) unsent_.clear();
    if (writing_) return mutex_.Unlock();
    AdvanceAndUnlock();
  }

  void Send(serve::BodyPtr message) override {
    mutex_.Lock();
    if (finished_ || (!message && started_)) return mutex_.Unlock();
    started_ = true;
    if (!message) {
      writing_ = true;
      mutex_.Unlock();
      return StartSendInitialMetadata();
    }
    unsent_bytes_ += message->size();
    unsent_.push_back(std::move(message));
    if (writing_) return mutex_.Unlock();
    AdvanceAndUnlock();
  }

  size_t unsent_bytes() const override { return unsent_bytes_; }
  bool abandoned() const override { return finished_; }
  // Since when it has waited for the caller to take something. Tick::max() if it does not.
  Tick writing_since() const { return writing_since_; }

 private:
  // Starts the next operation. gRPC allows one at a time, and none after the end.
  void AdvanceAndUnlock() ABSL_UNLOCK_FUNCTION(mutex_) {
    writing_ = finished_ || !unsent_.empty();
    writing_since_ = writing_ ? std::chrono::steady_clock::now() : Tick::max();
    if (finished_ && unsent_.empty()) {
      const grpc::Status error = error_;
      mutex_.Unlock();
      return ServerWriteReactor::Finish(error);
    }
    if (unsent_.empty()) return mutex_.Unlock();
    buffer_ = BufferOf(unsent_.front());
    unsent_bytes_ -= unsent_.front()->size();
    unsent_.pop_front();
    mutex_.Unlock();
    StartWrite(&buffer_);
  }

  void OnSendInitialMetadataDone(bool ok) override { OnWriteDone(ok); }
  void OnWriteDone(bool ok) override {
    if (!ok) OnCancel();
    mutex_.Lock();
    if (!ok) unsent_.clear();
    buffer_.Clear();  // Or the last message would count as unread.
    AdvanceAndUnlock();
  }
  void OnCancel() override { Finish(absl::CancelledError()); }
  void OnDone() override {
    on_done_(this);
    MutexLock lock(mutex_);  // Orders this after OnCancel, which ran on another thread.
    buffer_.Clear();
    lock.Unlock();
    self_.reset();
  }

  static grpc::Status StatusOf(const absl::Status& status) {
    // A client refuses trailers of more than 8 KB, and the message is percent-encoded in them.
    return {static_cast<grpc::StatusCode>(status.code()),
            std::string(Truncate(MessageOf(status), 2000))};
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
  std::function<void(const Reactor*)> on_done_;
  std::atomic<Tick> writing_since_ = Tick::max();
  Mutex mutex_;
  std::atomic<bool> finished_ = false;
  grpc::Status error_ ABSL_GUARDED_BY(mutex_);
  bool started_ ABSL_GUARDED_BY(mutex_) = false;
  bool writing_ ABSL_GUARDED_BY(mutex_) = false;
  std::deque<serve::BodyPtr> unsent_ ABSL_GUARDED_BY(mutex_);
  std::atomic<size_t> unsent_bytes_ = 0;
  grpc::ByteBuffer buffer_;
};

}  // namespace slurmlens::rpc
