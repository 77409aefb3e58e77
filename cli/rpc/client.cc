#include "rpc/client.h"

#include <grpcpp/channel.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/impl/rpc_method.h>

#include "base/text.h"
#include "display/words.h"

namespace slurmlens::cli {

constexpr const char* kUnreachableMark = "slurmlens/unreachable";

std::string Client::MethodOf(const google::protobuf::Message& request) {
  std::string method(request.GetDescriptor()->name());
  method.resize(method.rfind("Request"));
  return method;
}

void Client::Prepare(grpc::ClientContext& context, Duration timeout) const {
  context.set_deadline(std::chrono::system_clock::now() + timeout);
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

absl::Status Client::Invoke(const google::protobuf::Message& request,
                            google::protobuf::Message& response) {
  const std::string method = MethodOf(request);
  const std::string path = kServicePath + method;
  grpc::ClientContext context;
  Prepare(context, kDefaultTimeout);
  using grpc::internal::RpcMethod;
  const grpc::Status status = grpc::internal::BlockingUnaryCall(
      channel_.get(), RpcMethod(path.c_str(), RpcMethod::NORMAL_RPC), &context, request, &response);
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
  if (snapshot.has_collected_at())
    data_time_ = std::min(data_time_.value_or(INT64_MAX), snapshot.collected_at().seconds());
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
