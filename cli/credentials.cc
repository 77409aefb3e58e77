#include "credentials.h"

#include <cstring>
#include <fstream>

#include <grpcpp/security/credentials.h>

#include "base/text.h"
#include "base/token_file.h"
#include "base/utf8.h"

namespace slurmlens::cli {
namespace {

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

}  // namespace

absl::StatusOr<std::string> TokenOf(const Arguments& arguments) {
  const std::string& path = arguments.token_file;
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

bool UsesTls(const Arguments& arguments) {
  return arguments.tls || !arguments.tls_ca.empty() || !arguments.tls_cert.empty();
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentialsOf(
    const Arguments& arguments) {
  if (arguments.tls_cert.empty() != arguments.tls_key.empty())
    return Invalid("--tls-cert and --tls-key go together");
  if (!UsesTls(arguments)) return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions options;
  ASSIGN_OR_RETURN(options.pem_root_certs, ReadSecret("--tls-ca", arguments.tls_ca, "CERTIFICATE"));
  ASSIGN_OR_RETURN(options.pem_cert_chain,
                   ReadSecret("--tls-cert", arguments.tls_cert, "CERTIFICATE"));
  ASSIGN_OR_RETURN(options.pem_private_key,
                   ReadSecret("--tls-key", arguments.tls_key, "PRIVATE KEY"));
  return grpc::SslCredentials(options);
}

}  // namespace slurmlens::cli
