#include "options/secrets.h"

#include <pwd.h>
#include <sys/stat.h>

#include "base/utf8.h"
#include "system/files.h"

namespace slurmlens {
namespace {

void WarnIfWorldReadable(const std::string& path, Options& options) {
  struct stat file {};
  if (stat(path.c_str(), &file) == 0 && (file.st_mode & S_IROTH) != 0)
    options.warnings.push_back(path + " is a secret, but its mode lets every user read it");
}

absl::Status LoadTokens(Options& options) {
  if (options.token_file.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(options.token_file));
  auto tokens = serve::ParseTokens(text);
  RETURN_IF_ERROR(Annotate(options.token_file, tokens.status()));
  options.serving.authenticator.checks_tokens = true;
  options.serving.authenticator.tokens = tokens->digests;
  for (const int line : tokens->short_lines) {
    options.warnings.push_back(
        fmt::format("the token on line {} of {} is short: with fewer than {} characters it can be "
                    "guessed; make one with `openssl rand -hex 32`",
                    line, options.token_file, serve::kMinTokenLength));
  }
  WarnIfWorldReadable(options.token_file, options);
  return absl::OkStatus();
}

absl::Status LoadTls(Options& options) {
  const net::TlsFiles& files = options.tls;
  if (files.certificate.empty() && files.key.empty() && files.client_ca.empty())
    return absl::OkStatus();
  if (files.certificate.empty() || files.key.empty())
    return Invalid("TLS needs both tls-cert and tls-key");
  ASSIGN_OR_RETURN(options.serving.tls, net::TlsSettings::Load(files));
  options.serving.authenticator.authorities = options.serving.tls->authorities();
  WarnIfWorldReadable(files.key, options);
  return absl::OkStatus();
}

absl::Status CheckPrometheus(Options& options) {
  const collect::PrometheusSettings& prometheus = options.sources.gpu_usage.prometheus;
  if (prometheus.user.empty() != prometheus.password_file.empty())
    return Invalid("a password needs both gpu-usage-user and gpu-usage-password-file");
  if (!prometheus.user.empty() && !prometheus.token_file.empty())
    return Invalid("gpu-usage-token-file and gpu-usage-password-file exclude each other");
  if (Contains(prometheus.user, ':')) return Invalid("gpu-usage-user: HTTP allows no : in a name");
  if (!prometheus.ca_file.empty()) {
    if (!prometheus.url.tls) return Invalid("gpu-usage-ca needs a gpu-usage-url with https://");
    RETURN_IF_ERROR(Annotate("gpu-usage-ca", OpenFile(prometheus.ca_file).status()));
  }
  ASSIGN_OR_RETURN(const std::string authorization, ReadAuthorization(prometheus));
  if (authorization.empty()) return absl::OkStatus();
  WarnIfWorldReadable(prometheus.user.empty() ? prometheus.token_file : prometheus.password_file,
                      options);
  const std::string& host = prometheus.url.host;
  if (!prometheus.url.tls && !Contains(std::array{"", "localhost", "127.0.0.1", "::1"}, host)) {
    options.warnings.push_back(fmt::format(
        "a secret crosses the network in the clear to {}; give gpu-usage-url https://", host));
  }
  return absl::OkStatus();
}

absl::Status CheckExposure(std::string_view key, const std::vector<net::Address>& addresses,
                           Options& options) {
  const serve::Authenticator& authenticator = options.serving.authenticator;
  for (const net::Address& address : addresses) {
    if (address.is_local()) continue;
    if (!authenticator.checks_tokens && options.tls.client_ca.empty() &&
        !authenticator.allow_unauthenticated) {
      return Invalid(
          "{}: {} is not a loopback address, so it needs --token-file or --tls-client-ca, or else "
          "--allow-unauthenticated; a Prometheus on another host can use --metrics",
          key, address.ToString());
    }
    if (!authenticator.tokens.empty() && !options.serving.tls) {
      options.warnings.push_back(fmt::format(
          "tokens cross the network in the clear to {}; see --tls-cert", address.ToString()));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LoadSecrets(Options& options) {
  RETURN_IF_ERROR(Annotate("token-file", LoadTokens(options)));
  RETURN_IF_ERROR(LoadTls(options));
  RETURN_IF_ERROR(CheckPrometheus(options));
  if (options.serving.authenticator.trusted_proxy &&
      std::ranges::none_of(options.http, &net::Address::is_unix))
    options.warnings.emplace_back(
        "trusted-proxy does nothing without an address unix:PATH in http");
  RETURN_IF_ERROR(CheckExposure("http", options.http, options));
  return CheckExposure("grpc", options.grpc, options);
}

absl::Status CheckHasTokens(const Options& options) {
  if (options.token_file.empty() || !options.serving.authenticator.tokens.empty())
    return absl::OkStatus();
  return Invalid("token-file: {}: it holds no token", options.token_file);
}

absl::StatusOr<uint32_t> UidOf(const std::string& user) {
  if (const auto uid = ParseNumber<uint32_t>(user)) return *uid;
  passwd entry{};
  passwd* found = nullptr;
  std::string buffer(16 << 10, '\0');
  getpwnam_r(user.c_str(), &entry, buffer.data(), buffer.size(), &found);
  if (found == nullptr)
    return Invalid("the system knows no user {}; a uid needs no lookup", Quoted(user));
  return found->pw_uid;
}

}  // namespace slurmlens
