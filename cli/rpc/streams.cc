#include "rpc/streams.h"

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>
#include <grpcpp/support/async_stream.h>

namespace slurmlens::cli {

// It has one operation under way at all times, and is that operation's tag.
struct Streams::Call {
  enum class Step : uint8_t { kStart, kRead, kFinish };

  Step step = Step::kStart;
  std::string method;
  std::string path;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientAsyncReader<Message>> reader;
  Message* response = nullptr;
  grpc::Status status;
  std::function<void()> on_message;
  OnEnd on_end;
};

Streams::Streams(const Client& client)
    : client_(client), queue_(std::make_unique<grpc::CompletionQueue>()) {}

Streams::~Streams() {
  for (Call& call : calls_) call.context.TryCancel();
  queue_->Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_->Next(&tag, &ok);) {
  }
}

void Streams::Open(const Message& request, Duration timeout, Message& response,
                   std::function<void()> on_message, OnEnd on_end) {
  Call& call = calls_.emplace_back();
  call.method = Client::MethodOf(request);
  call.path = Client::kServicePath + call.method;
  call.response = &response;
  call.on_message = std::move(on_message);
  call.on_end = std::move(on_end);
  client_.Prepare(call.context, timeout);
  using grpc::internal::RpcMethod;
  call.reader.reset(grpc::internal::ClientAsyncReaderFactory<Message>::Create(
      client_.channel_.get(), queue_.get(),
      RpcMethod(call.path.c_str(), RpcMethod::SERVER_STREAMING), &call.context, request,
      /*start=*/true, &call));
}

void Streams::HandleNext(Tick latest) {
  const Duration left =
      std::min<Duration>(latest - std::chrono::steady_clock::now(), std::chrono::hours(1));
  void* tag = nullptr;
  bool ok = false;
  if (queue_->AsyncNext(&tag, &ok, std::chrono::system_clock::now() + left) !=
      grpc::CompletionQueue::GOT_EVENT)
    return;
  Call& call = *static_cast<Call*>(tag);
  if (call.step == Call::Step::kFinish) {
    call.on_end(client_.StatusOf(call.method, call.context, call.status));
    calls_.remove_if([&](const Call& other) { return &other == tag; });
  } else if (ok) {
    if (std::exchange(call.step, Call::Step::kRead) == Call::Step::kRead) call.on_message();
    call.reader->Read(call.response, tag);
  } else {
    call.step = Call::Step::kFinish;
    call.reader->Finish(&call.status, tag);
  }
}

}  // namespace slurmlens::cli
