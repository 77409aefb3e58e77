#include "grpc/endpoint.h"

#include <list>

#include <google/protobuf/message.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>

#include "grpc/peers.h"
#include "grpc/reactor.h"
#include "serve/callers.h"

namespace slurmlens::rpc {
namespace {

constexpr int kMaxRequestBytes = 64 << 10;
constexpr int kMaxStreamsPerConnection = 2048;
constexpr int kIdleMillis = 5 * 60 * 1000;
constexpr int kMaxReflectionThreads = 16;  // Reflection alone holds a thread for each call.

// A little early, so that the caller hears why there is no answer.
Tick DeadlineOf(const grpc::CallbackServerContext& context) {
  const WallTime now = std::chrono::system_clock::now();
  if (context.deadline() > now + std::chrono::hours(1)) return Tick::max();
  const Duration left = context.deadline() - now;
  return std::chrono::steady_clock::now() + left -
         std::min<Duration>(left / 5, std::chrono::milliseconds(250));
}

// Takes the methods from the API's table. They pass bytes, so that a cached reply is not encoded
// again.
class Service final : public grpc::Service {
 public:
  Service(serve::Dispatcher& dispatcher, const Peers& peers)
      : dispatcher_(dispatcher), peers_(peers) {
    using grpc::ByteBuffer;
    using namespace grpc::internal;  // NOLINT(google-build-using-namespace): as generated code
                                     // does.
    for (const api::Method& method : api::Methods()) {
      const std::string& path =
          paths_.emplace_back(fmt::format("/{}/{}", api::kServiceName, method.name));
      AddMethod(new RpcServiceMethod(path.c_str(), RpcMethod::SERVER_STREAMING, nullptr));
      MarkMethodRawCallback(static_cast<int>(paths_.size()) - 1,
                            new CallbackServerStreamingHandler<ByteBuffer, ByteBuffer>(
                                [this, &method](auto* context, const ByteBuffer* bytes) {
                                  return Start(method, *context, *bytes);
                                }));
    }
  }

 private:
  Reactor* Start(const api::Method& method, grpc::CallbackServerContext& context,
                 grpc::ByteBuffer bytes) {
    // Lets a client tell the daemon's UNAVAILABLE from that of a connection.
    context.AddTrailingMetadata("slurmlens-version", SLURMLENS_VERSION);
    const std::shared_ptr<Reactor> reactor = Reactor::Make();
    const std::shared_ptr<api::Message> request(method.request->New());
    if (grpc::SerializationTraits<api::Message>::Deserialize(&bytes, request.get()).ok()) {
      dispatcher_.Start({.method = &method,
                         .request = request,
                         .caller = peers_.Find(context.peer()),
                         .transport = api::Transport::kGrpc,
                         .outlet = reactor,
                         .progress = {.deadline = DeadlineOf(context)}});
    } else {
      reactor->Finish(
          Invalid("the request is not a valid {}Request, or its text is not UTF-8", method.name));
    }
    return reactor.get();
  }

  serve::Dispatcher& dispatcher_;
  const Peers& peers_;
  std::list<std::string> paths_;
};

std::unique_ptr<grpc::Server> BuildServer(Service& service) {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  google::protobuf::SetLogHandler(nullptr);  // Or any caller could fill the log with bad UTF-8.
#endif
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.RegisterService(&service);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxReflectionThreads));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxStreamsPerConnection);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleMillis);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10000);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  return builder.BuildAndStart();
}

}  // namespace

struct Endpoint::State {
  State(net::Loop& loop, serve::Dispatcher& dispatcher) : loop(loop), service(dispatcher, peers) {}

  net::Loop& loop;
  Peers peers;
  Service service;
  std::unique_ptr<grpc::Server> server = BuildServer(service);
};

Endpoint::Endpoint(net::Loop& loop, serve::Dispatcher& dispatcher)
    : state_(std::make_unique<State>(loop, dispatcher)) {
  SetReady(false);
  loop.Every(std::chrono::seconds(1), [this, &dispatcher] {
    dispatcher.own_metrics().SetConnections(api::Transport::kGrpc, state_->peers.Sweep());
  });
}

Endpoint::~Endpoint() { state_->server->Shutdown(std::chrono::system_clock::now()); }

void Endpoint::Serve(std::unique_ptr<net::Listener> listener) {
  state_->loop.Accept(std::move(listener), [this](net::Accepted accepted) {
    state_->peers.Add(accepted.socket.get(), serve::CallerOf(accepted));
    grpc::AddInsecureChannelFromFd(state_->server.get(), accepted.socket.Release());
  });
}

void Endpoint::SetReady(bool ready) {
  state_->server->GetHealthCheckService()->SetServingStatus(std::string(api::kServiceName), ready);
}

}  // namespace slurmlens::rpc
