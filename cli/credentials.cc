#include "credentials.h"

#include <cstring>
#include <fstream>

#include <grpcpp/security/credentials.h>

#include "base/text.h"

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
  return text;
}

}  // namespace

absl::StatusOr<std::string> TokenOf(const Arguments& arguments) {
  ASSIGN_OR_RETURN(std::string text, ReadSecret("--token-file", arguments.token_file, ""));
  if (const char* variable = std::getenv("SLURMLENS_TOKEN");
      variable != nullptr && arguments.token_file.empty())
    text = variable;
  std::string_view rest = text;
  ConsumePrefix(rest, "\xef\xbb\xbf");
  for (const std::string_view line : Split(rest, "\n")) {
    const std::string_view token = Trim(line);
    if (token.empty() || token.starts_with('#')) continue;
    if (std::ranges::all_of(token, [](char c) { return c > ' ' && c < 0x7f; }))
      return std::string(token);
    return Invalid("the token is not printable ASCII without spaces");
  }
  if (arguments.token_file.empty()) return "";
  return Invalid("--token-file: {} holds no token", arguments.token_file);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> ChannelCredentialsOf(
    const Arguments& arguments) {
  if (arguments.tls_cert.empty() != arguments.tls_key.empty())
    return Invalid("--tls-cert and --tls-key go together");
  if (!arguments.tls && arguments.tls_ca.empty() && arguments.tls_cert.empty())
    return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions options;
  ASSIGN_OR_RETURN(options.pem_root_certs, ReadSecret("--tls-ca", arguments.tls_ca, "CERTIFICATE"));
  ASSIGN_OR_RETURN(options.pem_cert_chain,
                   ReadSecret("--tls-cert", arguments.tls_cert, "CERTIFICATE"));
  ASSIGN_OR_RETURN(options.pem_private_key,
                   ReadSecret("--tls-key", arguments.tls_key, "PRIVATE KEY"));
  return grpc::SslCredentials(options);
}

}  // namespace slurmlens::cli
