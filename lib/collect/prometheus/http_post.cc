// cpp-httplib's timeouts hold for each read, and it reads a reply of any length. So it runs on a
// thread of its own, and the caller shuts its socket down when the time or the size is exceeded.

#include "collect/prometheus/http_post.h"

#include <fcntl.h>

#include <future>

#include <httplib.h>

#include "base/shared_value.h"
#include "base/text.h"
#include "base/utf8.h"
#include "system/files.h"

namespace slurmlens::collect {
namespace {

constexpr size_t kMaxHeadBytes = size_t{32} << 10;
constexpr size_t kMaxStatusLineBytes = 512;

// Empty for OpenSSL's own authorities. A bundled OpenSSL has none, so it gets those of Debian, RHEL
// or SUSE.
std::string AuthoritiesFile(const PrometheusSettings& settings) {
  if (!settings.ca_file.empty() || std::getenv("SSL_CERT_FILE") != nullptr ||
      access(X509_get_default_cert_file(), R_OK) == 0)
    return settings.ca_file;
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  return "";
}

// Linux's tcpi_bytes_received, which glibc's tcp_info lacks.
uint64_t BytesReceived(const Descriptor& socket) {
  std::array<uint64_t, 17> info{};
  socklen_t size = sizeof(info);
  getsockopt(socket.get(), IPPROTO_TCP, TCP_INFO, info.data(), &size);
  return info.back();
}

// A long status line overflows the stack in cpp-httplib's regex, and without TLS anyone may send
// one. So this waits for the reply's head, and checks it while it is still in the socket.
absl::Status CheckHead(const Descriptor& socket) {
  std::string head(kMaxHeadBytes, '\0');
  for (ssize_t size = 0; size < std::ssize(head);) {
    if (recv(socket.get(), head.data(), size + 1, MSG_PEEK | MSG_WAITALL) <= size || head[0] != 'H')
      return absl::OkStatus();  // The library finds that it is cut off, or is not HTTP.
    size = std::max<ssize_t>(recv(socket.get(), head.data(), head.size(), MSG_PEEK), 0);
    bool has_final_status = false;
    for (const std::string_view line : Split(std::string_view(head).substr(0, size), "\n")) {
      if (line == "\r" && has_final_status) return absl::OkStatus();
      if (!line.starts_with("HTTP/")) continue;
      if (line.size() > kMaxStatusLineBytes) return Unavailable("its status line is too long");
      has_final_status = !Cut(line, ' ').second.starts_with("100");
    }
  }
  return Unavailable("its headers are too long");
}

absl::Status ErrorOf(httplib::Error error, const PrometheusSettings& settings, bool had_socket) {
  using httplib::Error;
  if (!had_socket) return Unavailable("its name has no address, or descriptors have run out");
  if (error == Error::Connection) return Unavailable("Connection refused, or there is no route");
  if (error == Error::SSLConnection) return Unavailable("the TLS handshake failed");
  if (error == Error::SSLLoadingCerts)
    return Unavailable("no authority can be read from {}", AuthoritiesFile(settings));
  if (httplib::to_string(error).starts_with("SSL"))  // Releases differ in the rest of these.
    return Unavailable("its certificate is not trusted: check its issuer, names and dates");
  return Unavailable("its answer is cut off, or is not HTTP");
}

// Newer releases have a limit of their own.
void LiftSizeLimit(auto& client) {
  if constexpr (requires { client.set_payload_max_length(0); })
    client.set_payload_max_length(SIZE_MAX);
}

// `socket` is set to a copy of each socket that is made.
absl::StatusOr<HttpReply> Exchange(const PrometheusSettings& settings, const HttpPost& post,
                                   SharedValue<Descriptor>& socket) {
  const PrometheusUrl& url = settings.url;
  const std::unique_ptr<httplib::ClientImpl> client =
      url.tls ? std::make_unique<httplib::SSLClient>(url.host, url.port)
              : std::make_unique<httplib::ClientImpl>(url.host, url.port);
  const auto never = std::chrono::ceil<std::chrono::seconds>(2 * settings.timeout);
  client->set_connection_timeout(never);
  client->set_read_timeout(never);
  client->set_write_timeout(never);
  client->set_tcp_nodelay(true);
  client->set_decompress(false);
  client->set_ca_cert_path(AuthoritiesFile(settings));
  client->set_socket_options(
      [&](int made) { socket.Set(Descriptor(fcntl(made, F_DUPFD_CLOEXEC, 0))); });
  LiftSizeLimit(*client);

  httplib::Headers headers = {{"Host", url.Authority()}, {"Accept-Encoding", "identity"}};
  headers.insert(settings.headers.begin(), settings.headers.end());
  if (!post.authorization.empty()) headers.emplace("Authorization", post.authorization);
  const std::string form =
      httplib::append_query_params("", {post.form.begin(), post.form.end()}).substr(1);
  absl::Status head;
  const auto send_form = [&](size_t /*offset*/, size_t /*length*/, httplib::DataSink& sink) {
    if (!*socket.Get() || !sink.write(form.data(), form.size())) return false;
    if (!url.tls) head = CheckHead(*socket.Get());
    return head.ok();
  };
  httplib::Result reply =
      client->Post(post.path, headers, form.size(), send_form, "application/x-www-form-urlencoded");
  RETURN_IF_ERROR(head);
  if (!reply) return ErrorOf(reply.error(), settings, static_cast<bool>(*socket.Get()));
  return HttpReply{reply->status, std::move(reply->body)};
}

}  // namespace

absl::StatusOr<HttpReply> Send(const PrometheusSettings& settings, const HttpPost& post,
                               const std::function<absl::Status()>& check_not_stopped) {
  const Tick deadline = std::chrono::steady_clock::now() + settings.timeout;
  const absl::Status timed_out = absl::DeadlineExceededError(
      fmt::format("it timed out after {:g} s; see --gpu-usage-timeout", Seconds(settings.timeout)));
  const absl::Status too_long = absl::ResourceExhaustedError(fmt::format(
      "it sent more than {}; see --gpu-usage-max-size", FormatBytes(settings.max_bytes)));
  // With room for the headers and the sizes of chunks.
  const uint64_t max_received = settings.max_bytes + settings.max_bytes / 4 + kMiB;

  SharedValue<Descriptor> socket(Descriptor{});
  auto exchange = std::async(std::launch::async, [&] { return Exchange(settings, post, socket); });
  absl::Status ended;
  while (exchange.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
    ended.Update(check_not_stopped());
    if (std::chrono::steady_clock::now() >= deadline) ended.Update(timed_out);
    if (BytesReceived(*socket.Get()) > max_received) ended.Update(too_long);
    if (!ended.ok()) shutdown(socket.Get()->get(), SHUT_RDWR);
  }
  RETURN_IF_ERROR(ended);
  ASSIGN_OR_RETURN(HttpReply reply, exchange.get());
  if (reply.body.size() > settings.max_bytes) return too_long;
  reply.body = ToText(reply.body);
  return reply;
}

std::string BasicAuthorization(const std::string& user, const std::string& password) {
  return httplib::make_basic_authentication_header(user, password).second;
}

}  // namespace slurmlens::collect
