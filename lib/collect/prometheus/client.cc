#include "collect/prometheus/client.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include "base/token_file.h"
#include "base/utf8.h"
#include "collect/prometheus/http_post.h"
#include "exporters/reply.h"
#include "system/files.h"

namespace slurmlens::collect {
namespace {

constexpr std::string_view kQueryPath = "/api/v1/query";

std::string NameOf(const PrometheusUrl& url) { return "Prometheus at " + url.Authority(); }

// The daemon sets these itself, or has settings that keep them out of its command line.
constexpr std::string_view kOwnHeaders[] = {"host",         "authorization",     "content-length",
                                            "content-type", "transfer-encoding", "accept-encoding",
                                            "connection"};

absl::Status CheckStatus(const PrometheusSettings& settings, const HttpPost& post,
                         const HttpReply& reply) {
  const int status = reply.status;
  if (status == 200) return absl::OkStatus();
  const std::string said = fmt::format("{} answered with status {}", NameOf(settings.url), status);
  if (status == 404 || status / 100 == 3)
    return Unavailable("{}; check the scheme and the path of --gpu-usage-url", said);
  // Its words may quote any label, and what was sent.
  std::string body = reply.body;
  if (const std::string secret(Cut(post.authorization, ' ').second); !secret.empty())
    absl::StrReplaceAll({{secret, "..."}}, &body);
  return absl::DataLossError(fmt::format(
      "{}{}{}{}", said, Trim(body).empty() ? "" : ": ",
      Trim(body).empty() ? "" : exporters::ErrorIn(body),
      status == 401 || status == 403
          ? "; see --gpu-usage-token-file, --gpu-usage-password-file and --gpu-usage-header"
          : ""));
}

absl::StatusOr<std::string> ReadToken(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  const std::vector<TokenLine> lines = TokenLines(text);
  if (lines.size() != 1)
    return Invalid("{} holds {}, not one", path, Plural(lines.size(), "token"));
  RETURN_IF_ERROR(Annotate(path, lines[0].Check()));
  return std::string(lines[0].token);
}

// As Prometheus reads its own password files, without the white space around it.
absl::StatusOr<std::string> ReadPassword(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  const std::string_view password = Trim(text);
  if (password.empty() || Printable(password) != password)
    return Invalid("{} does not hold one line of text", path);
  return std::string(password);
}

}  // namespace

absl::StatusOr<PrometheusUrl> PrometheusUrl::Parse(std::string_view text) {
  if (Contains(text, '@')) {
    return Invalid(
        "it must hold no user or password; see --gpu-usage-user and "
        "--gpu-usage-password-file");
  }
  if (text.find_first_of("?#") != text.npos) return Invalid("it must hold no ? and no #");
  const absl::Status bad = Invalid("{} is not a URL such as http://prometheus:9090", Quoted(text));
  const auto [scheme, rest] = Cut(text, ':');
  PrometheusUrl url{.tls = EqualsIgnoringCase(scheme, "https")};
  if (!(url.tls || EqualsIgnoringCase(scheme, "http")) || !rest.starts_with("//") ||
      !std::ranges::all_of(text, [](char c) { return c > ' ' && c < 0x7f; }))
    return bad;
  std::string_view authority = Cut(rest.substr(2), '/').first;
  std::string_view path = rest.substr(2 + authority.size());
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.ends_with(kQueryPath)) path.remove_suffix(kQueryPath.size());
  url.path = path;
  const bool in_brackets = ConsumePrefix(authority, "[");
  url.host = Cut(authority, in_brackets ? ']' : ':').first;
  std::string_view port = authority.substr(url.host.size());
  if (in_brackets && !ConsumePrefix(port, "]")) return bad;
  url.port = url.tls ? 443 : 80;
  if (!port.empty())
    url.port = ConsumePrefix(port, ":") ? ParseNumber<uint16_t>(port).value_or(0) : 0;
  if (url.host.empty() || url.port == 0) return bad;
  return url;
}

std::string PrometheusUrl::Authority() const {
  const std::string name = Contains(host, ':') ? "[" + host + "]" : host;
  return port == (tls ? 443 : 80) ? name : fmt::format("{}:{}", name, port);
}

absl::Status AddHeader(std::string_view text, PrometheusSettings& settings) {
  const std::string_view name = Trim(Cut(text, ':').first), value = Trim(Cut(text, ':').second);
  const auto is_of_name = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (name.empty() || value.empty() || !std::ranges::all_of(name, is_of_name) ||
      !std::ranges::all_of(value, absl::ascii_isprint))
    return Invalid("it must be one line of ASCII, such as X-Scope-OrgID:tenant");
  if (Contains(kOwnHeaders, ToLower(name))) return Invalid("the daemon sets {} itself", name);
  settings.headers.emplace(name, value);
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadAuthorization(const PrometheusSettings& settings) {
  if (!settings.token_file.empty()) {
    const absl::StatusOr<std::string> token = ReadToken(settings.token_file);
    RETURN_IF_ERROR(Annotate("gpu-usage-token-file", token.status()));
    return "Bearer " + *token;
  }
  if (settings.password_file.empty()) return "";
  const absl::StatusOr<std::string> password = ReadPassword(settings.password_file);
  RETURN_IF_ERROR(Annotate("gpu-usage-password-file", password.status()));
  return BasicAuthorization(settings.user, *password);
}

absl::StatusOr<std::string> AskPrometheus(const PrometheusSettings& settings,
                                          const std::string& query,
                                          const std::function<absl::Status()>& check_not_stopped) {
  const PrometheusUrl& url = settings.url;
  // With the timeout, Prometheus too gives up on an answer that nobody waits for.
  HttpPost post{
      .path = url.path + std::string(kQueryPath),
      .form = {{"query", query}, {"timeout", fmt::format("{:.3f}", Seconds(settings.timeout))}}};
  ASSIGN_OR_RETURN(post.authorization, ReadAuthorization(settings));
  absl::StatusOr<HttpReply> reply = Send(settings, post, check_not_stopped);
  RETURN_IF_ERROR(Annotate("cannot ask " + NameOf(url), reply.status()));
  RETURN_IF_ERROR(CheckStatus(settings, post, *reply));
  return std::move(reply->body);
}

}  // namespace slurmlens::collect
