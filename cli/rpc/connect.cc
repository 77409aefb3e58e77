// Finds the daemon's address, and reads the token and the files for TLS.

#include <arpa/inet.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include <grpcpp/create_channel.h>

#include "base/text.h"
#include "base/token_file.h"
#include "base/utf8.h"
#include "rpc/client.h"
#include "terminal/terminal.h"

namespace slurmlens::cli {
namespace {

constexpr const char* kPackagedSocket = "/run/slurmlens/grpc.sock";
constexpr const char* kDefaultAddress = "127.0.0.1:6841";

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

// Empty for an empty path. It may be a pipe, as from a password manager.
absl::StatusOr<std::string> ReadSecret(std::string_view flag, const std::string& path,
                                       std::string_view mark) {
  if (path.empty()) return "";
  std::ifstream file(path, std::ios::binary);
  if (!file) return Invalid("{}: cannot read {}: {}", flag, path, std::strerror(errno));
  std::string text(4 * kMiB, '\0');
  text.resize(file.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
  if (text.find(mark) == text.npos)
    return Invalid("{}: {} holds no {} in PEM", flag, path, ToLower(mark));
  return ToText(text);
}

// The first token of --token-file, else SLURMLENS_TOKEN. Empty if there is none.
absl::StatusOr<std::string> TokenOf(const Connection& connection) {
  const std::string& path = connection.token_file;
  ASSIGN_OR_RETURN(std::string text, ReadSecret("--token-file", path, ""));
  if (const char* variable = std::getenv("SLURMLENS_TOKEN"); variable != nullptr && path.empty())
    text = ToText(variable);
  const std::vector<TokenLine> lines = TokenLines(text);
  if (lines.empty() && path.empty()) return "";
  if (lines.empty()) return Invalid("--token-file: {} holds no token", path);
  RETURN_IF_ERROR(
      Annotate(path.empty() ? "SLURMLENS_TOKEN" : "--token-file: " + path, lines[0].Check()));
  return std::string(lines[0].token);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentialsOf(
    const Connection& connection) {
  if (connection.tls_cert.empty() != connection.tls_key.empty())
    return Invalid("--tls-cert and --tls-key go together");
  if (!connection.uses_tls()) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions options;
  ASSIGN_OR_RETURN(options.pem_root_certs,
                   ReadSecret("--tls-ca", connection.tls_ca, "CERTIFICATE"));
  ASSIGN_OR_RETURN(options.pem_cert_chain,
                   ReadSecret("--tls-cert", connection.tls_cert, "CERTIFICATE"));
  ASSIGN_OR_RETURN(options.pem_private_key,
                   ReadSecret("--tls-key", connection.tls_key, "PRIVATE KEY"));
  return grpc::SslCredentials(options);
}

}  // namespace

absl::StatusOr<Client> Client::For(const Connection& connection) {
  Client client;
  client.searched_ = client.address_ = connection.server;
  if (connection.server.empty()) {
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
  ASSIGN_OR_RETURN(client.token_, TokenOf(connection));
  ASSIGN_OR_RETURN(const auto credentials, is_socket ? grpc::InsecureChannelCredentials()
                                                     : ChannelCredentialsOf(connection));
  if (!client.token_.empty() && !is_socket && !connection.uses_tls() && !IsLoopback(address))
    Warn({fmt::format("the token goes to {} in the clear; use --tls or --tls-ca", address)});
  client.channel_ = grpc::CreateCustomChannel(
      is_socket ? client.address_ : "dns:///" + client.address_, credentials, ChannelSettings());
  return client;
}

}  // namespace slurmlens::cli
