#include "grpc/endpoint.h"

#include <list>

#include <absl/synchronization/mutex.h>
#include <google/protobuf/message.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/server_posix.h>
#include <grpcpp/version_info.h>

#include "grpc/health/v1/health.pb.h"
#include "grpc/open_calls.h"
#include "grpc/peers.h"
#include "grpc/tunnel.h"
#include "quotas/connection_limiter.h"
#include "system/exceptions.h"

namespace slurmlens::rpc {
namespace {

// gRPC 1.51 names a connection by its descriptor, and 1.83 by the peer's address. Where that does
// not tell callers apart, a tunnel does, for two more descriptors.
constexpr bool kNamesByDescriptor = GRPC_CPP_VERSION_MAJOR == 1 && GRPC_CPP_VERSION_MINOR <= 51;

constexpr int kMaxRequestBytes = 64 << 10;
constexpr int kMaxStreamsPerConnection = 2048;
constexpr size_t kMaxBufferBytes = 256 * kMiB;  // Beyond this gRPC drops connections.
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

// HTTP/2's GOAWAY with ENHANCE_YOUR_CALM and the reason. After a SETTINGS frame clients would take
// the connection for good, and connect again at once, without end.
std::string GoAway(const absl::Status& why) {
  using namespace std::string_literals;
  const std::string reason = MessageOf(why).substr(0, 200);
  return "\0\0"s + static_cast<char>(8 + reason.size()) + "\x07\0\0\0\0\0\0\0\0\0\0\0\0\x0b"s +
         reason;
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

  void CancelStalled() { calls_.CancelStalled(std::chrono::steady_clock::now()); }

 private:
  Reactor* Start(const api::Method& method, grpc::CallbackServerContext& context,
                 grpc::ByteBuffer bytes) {
    // Lets a client tell the daemon's UNAVAILABLE from that of a connection.
    context.AddTrailingMetadata("slurmlens-version", SLURMLENS_VERSION);
    const std::shared_ptr<Reactor> reactor =
        Reactor::Make([this](const Reactor* done) { calls_.Remove(done); });
    serve::Credentials credentials = peers_.Find(context.peer());
    if (const auto header = context.client_metadata().find("authorization");
        header != context.client_metadata().end()) {
      credentials.ReadAuthorization({header->second.data(), header->second.size()});
    }
    const auto [first, last] = context.client_metadata().equal_range("x-forwarded-user");
    for (auto header = first; header != last; ++header) {
      credentials.forwarded_user.append(header == first ? "" : ",")
          .append(header->second.data(), header->second.size());
    }
    const std::shared_ptr<api::Message> request(method.request->New());
    calls_.Add(reactor.get(), context.c_call());
    if (grpc::SerializationTraits<api::Message>::Deserialize(&bytes, request.get()).ok()) {
      const absl::Status started = CatchExceptions(method.name, [&] {
        dispatcher_.Start({.method = &method,
                           .request = request,
                           .credentials = credentials,
                           .transport = Transport::kGrpc,
                           .writer = reactor,
                           .call_state = {.deadline = DeadlineOf(context)}});
      });
      if (!started.ok()) reactor->Finish(started);
    } else {
      reactor->Finish(
          Invalid("the request is not a valid {}Request, or its text is not UTF-8", method.name));
    }
    return reactor.get();
  }

  serve::Dispatcher& dispatcher_;
  const Peers& peers_;
  std::list<std::string> paths_;
  OpenCalls calls_;
};

std::unique_ptr<grpc::Server> BuildServer(Service& service) {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  google::protobuf::SetLogHandler(nullptr);  // Or any caller could fill the log with bad UTF-8.
#endif
  // Debian's Abseil is built to search for deadlocks at every lock that gRPC takes.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
#if GRPC_CPP_VERSION_MAJOR == 1 && GRPC_CPP_VERSION_MINOR <= 51
  // Its own log would block its threads while nobody reads standard error.
  gpr_set_log_function(
      [](gpr_log_func_args* line) { LogWarning(fmt::format("gRPC: {}", line->message)); });
#endif
  // Never undone: after a large reply, shutting the library down waits up to 10 s for its poller.
  grpc_init();
  grpc::EnableDefaultHealthCheckService(true);
  // That service has no descriptor of its own. This links one in, for reflection to give out.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.RegisterService(&service);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.SetResourceQuota(
      grpc::ResourceQuota().Resize(kMaxBufferBytes).SetMaxThreads(kMaxReflectionThreads));
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxStreamsPerConnection);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_IDLE_MS, kIdleMillis);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 10000);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  return builder.BuildAndStart();
}

}  // namespace

struct Endpoint::State {
  State(net::Loop& loop, serve::Dispatcher& dispatcher)
      : loop(loop), dispatcher(dispatcher), service(dispatcher, peers) {}

  void Admit(serve::AcceptedConnection accepted) {
    auto hand_over = [this, credentials = accepted.credentials, permit = accepted.permit](
                         Descriptor socket, std::optional<net::Authority> authority) mutable {
      credentials.authority = authority;
      peers.Add(socket.get(), credentials, permit);
      grpc::AddInsecureChannelFromFd(server.get(), socket.Release());
    };
    if (!accepted.tls && (kNamesByDescriptor || peers.HasOwnName(accepted.socket.get())))
      return hand_over(std::move(accepted.socket), std::nullopt);
    const auto protocol = net::TlsSettings::Protocol::kHttp2;
    Tunnel::Open(loop,
                 accepted.tls ? accepted.tls->Adopt(loop, std::move(accepted.socket), protocol)
                              : loop.Adopt(std::move(accepted.socket)),
                 hand_over);
  }

  net::Loop& loop;
  serve::Dispatcher& dispatcher;
  Peers peers;
  Service service;
  std::list<serve::ConnectionLimiter> limiters;
  std::unique_ptr<grpc::Server> server = BuildServer(service);
};

Endpoint::Endpoint(net::Loop& loop, serve::Dispatcher& dispatcher)
    : state_(std::make_unique<State>(loop, dispatcher)) {
  SetReady(false);
  loop.Every(std::chrono::seconds(1), [this, &dispatcher] {
    dispatcher.own_metrics().SetConnections(Transport::kGrpc, state_->peers.Sweep());
    state_->service.CancelStalled();
  });
}

Endpoint::~Endpoint() { state_->server->Shutdown(std::chrono::system_clock::now()); }

void Endpoint::Serve(std::unique_ptr<net::Listener> listener, size_t listeners) {
  State& state = *state_;
  state.limiters.emplace_back(
      state.loop, state.dispatcher, std::move(listener), listeners, Transport::kGrpc,
      /*is_api=*/true,
      serve::ConnectionLimiter::Hooks{
          [&state](serve::AcceptedConnection accepted) { state.Admit(std::move(accepted)); },
          GoAway, [&state] { state.peers.Sweep(); }});
}

void Endpoint::SetReady(bool ready) {
  // The empty name is the server as a whole, which stock clients ask about.
  for (const std::string_view name : {std::string_view(), api::kServiceName})
    state_->server->GetHealthCheckService()->SetServingStatus(std::string(name), ready);
}

}  // namespace slurmlens::rpc
