#include "client.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <grpcpp/create_channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>

#include "base/text.h"
#include "base/utf8.h"
#include "credentials.h"
#include "terminal.h"
#include "words.h"

namespace slurmlens::cli {
namespace {

constexpr const char* kPackagedSocket = "/run/slurmlens/grpc.sock";
constexpr const char* kDefaultAddress = "127.0.0.1:6841";
constexpr const char* kUnreachableMark = "slurmlens/unreachable";

grpc::ChannelArguments ChannelSettings() {
  grpc::ChannelArguments settings;
  settings.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // Login nodes often have one, for the internet.
  settings.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 200);
  settings.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  settings.SetMaxReceiveMessageSize(64 << 20);
  return settings;
}

// Of HOST:PORT. Any other name may lead to another host.
bool IsLoopback(std::string_view address) {
  const std::string host(address.substr(0, address.rfind(':')));
  in_addr ip{};
  return EqualsIgnoringCase(host, "localhost") || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &ip) == 1 && ntohl(ip.s_addr) >> 24 == IN_LOOPBACKNET);
}

}  // namespace

absl::StatusOr<Client> Client::For(const Arguments& arguments) {
  Client client;
  client.searched_ = client.address_ = arguments.server;
  if (arguments.server.empty()) {
    const std::string socket = fmt::format("unix:{}", kPackagedSocket);
    const bool packaged = access(kPackagedSocket, F_OK) == 0;
    client.address_ = packaged ? socket : kDefaultAddress;
    client.searched_ = packaged ? socket : fmt::format("{} or {}", socket, kDefaultAddress);
  }
  const std::string_view address = client.address_;
  const bool is_socket = address.starts_with("unix:") && address.size() > 5;
  if (!is_socket &&
      (Contains(address, '/') || !ParseNumber<uint16_t>(address.substr(address.rfind(':') + 1)) ||
       !Contains(address, ':'))) {
    return Invalid("the server {} is neither HOST:PORT nor unix:PATH", Quoted(address));
  }
  // The system's resolver knows /etc/hosts and NSS as the site has set them up. gRPC's own log is
  // of no use to the reader of an error.
  setenv("GRPC_DNS_RESOLVER", "native", 0);
  setenv("GRPC_VERBOSITY", "NONE", 0);
  ASSIGN_OR_RETURN(client.token_, TokenOf(arguments));
  ASSIGN_OR_RETURN(const auto credentials, is_socket ? grpc::InsecureChannelCredentials()
                                                     : ChannelCredentialsOf(arguments));
  if (!client.token_.empty() && !is_socket && !UsesTls(arguments) && !IsLoopback(address)) {
    Warn({fmt::format("the token goes to {} in the clear; use --tls or --tls-ca", address)});
  }
  client.channel_ = grpc::CreateCustomChannel(
      is_socket ? client.address_ : "dns:///" + client.address_, credentials, ChannelSettings());
  return client;
}

std::string Client::MethodOf(const google::protobuf::Message& request) {
  std::string method(request.GetDescriptor()->name());
  method.resize(method.rfind("Request"));
  return method;
}

void Client::Prepare(grpc::ClientContext& context, Duration timeout) const {
  context.set_deadline(std::chrono::system_clock::now() + timeout);
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

absl::Status Client::Invoke(const google::protobuf::Message& request, Duration timeout,
                            google::protobuf::Message& response) {
  const std::string method = MethodOf(request);
  const std::string path = kServicePath + method;
  grpc::ClientContext context;
  Prepare(context, timeout);
  using grpc::internal::RpcMethod;
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel_.get(), RpcMethod(path.c_str(), RpcMethod::NORMAL_RPC), &context, request, &response);
  if (status.ok() && needs_job_filters_ &&
      context.GetServerTrailingMetadata().count("slurmlens-has-job-filters") == 0)
    return absl::UnimplementedError(
        fmt::format("the daemon at {} is too old for this; upgrade it", address_));
  return StatusOf(method, context, status);
}

absl::Status Client::StatusOf(const std::string& method, const grpc::ClientContext& context,
                              const grpc::Status& status) const {
  if (status.ok()) return absl::OkStatus();
  if (context.GetServerTrailingMetadata().count("slurmlens-version") > 0 &&
      status.error_code() != grpc::CANCELLED) {
    return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
  }
  if (status.error_code() == grpc::RESOURCE_EXHAUSTED ||
      status.error_code() == grpc::UNIMPLEMENTED) {
    return {
        status.error_code() == grpc::UNIMPLEMENTED ? absl::StatusCode::kUnimplemented
                                                   : absl::StatusCode::kFailedPrecondition,
        fmt::format("the server at {} refused {}: {}", address_, method, status.error_message())};
  }
  absl::Status error = Unavailable(
      "no daemon answers at {} ({}). Start one with `systemctl start slurmlensd` or `slurmlensd`, "
      "or name its gRPC address with --server or SLURMLENS_SERVER. One that uses TLS needs --tls "
      "or --tls-ca.",
      searched_, Trim(status.error_message().substr(status.error_message().rfind(": ") + 1)));
  error.SetPayload(kUnreachableMark, {});
  return error;
}

void Client::Note(const std::string& notice) {
  if (!Contains(notices_, notice)) notices_.push_back(notice);
}

void Client::Note(const v1::Snapshot& snapshot) {
  if (snapshot.stale())
    Note("the data is stale: Slurm was last read at " + LocalTime(snapshot.collected_at()));
  for (const v1::Warning& warning : snapshot.warnings()) Note(warning.message());
}

bool IsUnreachable(const absl::Status& status) {
  return status.GetPayload(kUnreachableMark).has_value();
}

bool IsTransient(const absl::Status& error) {
  return absl::IsUnavailable(error) || absl::IsResourceExhausted(error);
}

ExitCode ExitCodeOf(const absl::Status& error) {
  if (IsUnreachable(error)) return kUnreachable;
  return absl::IsInvalidArgument(error) ? kUsage : kRefused;
}

}  // namespace slurmlens::cli
