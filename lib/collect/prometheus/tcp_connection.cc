#include "collect/prometheus/tcp_connection.h"

#include <unistd.h>

#include <asio/connect.hpp>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ssl.hpp>
#include <asio/write.hpp>

namespace slurmlens::collect {

using asio::ip::tcp;

namespace {

// Where Debian, RHEL and SUSE keep their authorities. A bundled OpenSSL has no store of its own.
constexpr const char* kSystemAuthorities[] = {
    "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"};

void TrustSystemAuthorities(asio::ssl::context& settings, std::error_code& error) {
  settings.set_default_verify_paths(error);
  if (error || std::getenv("SSL_CERT_FILE") != nullptr ||
      access(X509_get_default_cert_file(), R_OK) == 0)
    return;
  const auto* file = std::ranges::find_if(kSystemAuthorities,
                                          [](const char* path) { return access(path, R_OK) == 0; });
  if (file != std::end(kSystemAuthorities)) settings.load_verify_file(*file, error);
}

}  // namespace

struct TcpConnection::Parts {
  // Gives `start` a handler, and waits until that has been called. Only `check` fails it.
  template <typename Start>
  absl::Status Await(Start start) {
    RETURN_IF_ERROR(check());
    start([this]<typename... Results>(const asio::error_code& outcome,
                                      const Results&... results) -> void {
      error = outcome;
      (Keep(results), ...);
    });
    context.restart();
    while (context.run_for(std::chrono::milliseconds(50)), !context.stopped())
      RETURN_IF_ERROR(check());
    return absl::OkStatus();
  }

  void Keep(size_t count) { bytes = count; }
  void Keep(const tcp::resolver::results_type& found) { addresses = found; }
  void Keep(const tcp::endpoint& /*connected*/) {}

  absl::Status Outcome() const {
    return error ? absl::UnavailableError(error.message()) : absl::OkStatus();
  }

  std::function<absl::Status()> check;
  asio::io_context context{1};
  tcp::resolver resolver{context};
  tcp::socket socket{context};
  std::optional<asio::ssl::context> tls_settings;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  // Of the last operation.
  asio::error_code error;
  size_t bytes = 0;
  tcp::resolver::results_type addresses;
};

TcpConnection::TcpConnection(std::function<absl::Status()> check)
    : parts_(std::make_unique<Parts>()) {
  parts_->check = std::move(check);
}

TcpConnection::~TcpConnection() = default;

absl::Status TcpConnection::Connect(const std::string& host, uint16_t port) {
  Parts& parts = *parts_;
  RETURN_IF_ERROR(parts.Await([&](auto done) {
    parts.resolver.async_resolve(host, std::to_string(port), tcp::resolver::numeric_service, done);
  }));
  RETURN_IF_ERROR(parts.Outcome());
  RETURN_IF_ERROR(
      parts.Await([&](auto done) { asio::async_connect(parts.socket, parts.addresses, done); }));
  RETURN_IF_ERROR(parts.Outcome());
  parts.socket.set_option(tcp::no_delay(true), parts.error);
  return parts.Outcome();
}

absl::Status TcpConnection::StartTls(const std::string& host, const std::string& ca_file) {
  Parts& parts = *parts_;
  asio::ssl::context& settings = parts.tls_settings.emplace(asio::ssl::context::tls_client);
  if (ca_file.empty()) {
    TrustSystemAuthorities(settings, parts.error);
  } else {
    settings.load_verify_file(ca_file, parts.error);
  }
  RETURN_IF_ERROR(
      Annotate(ca_file.empty() ? "the system's authorities" : ca_file, parts.Outcome()));
  settings.set_verify_mode(asio::ssl::verify_peer);
  SSL* ssl = parts.tls.emplace(parts.socket, settings).native_handle();
  // A name is checked as one, and is sent, only if it is no address.
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) != 1 &&
      (SSL_set1_host(ssl, host.c_str()) != 1 || SSL_set_tlsext_host_name(ssl, host.c_str()) != 1))
    return absl::InvalidArgumentError("TLS does not take its name");
  RETURN_IF_ERROR(parts.Await(
      [&](auto done) { parts.tls->async_handshake(asio::ssl::stream_base::client, done); }));
  if (const auto verdict = SSL_get_verify_result(ssl); parts.error && verdict != X509_V_OK)
    return Unavailable("its certificate is not trusted: {}",
                       X509_verify_cert_error_string(verdict));
  return Annotate("the TLS handshake failed", parts.Outcome());
}

absl::Status TcpConnection::Write(std::string_view bytes) {
  Parts& parts = *parts_;
  RETURN_IF_ERROR(parts.Await([&](auto done) {
    parts.tls ? asio::async_write(*parts.tls, asio::buffer(bytes), done)
              : asio::async_write(parts.socket, asio::buffer(bytes), done);
  }));
  return parts.Outcome();
}

absl::StatusOr<size_t> TcpConnection::Read(std::span<char> buffer) {
  Parts& parts = *parts_;
  const asio::mutable_buffer into(buffer.data(), buffer.size());
  RETURN_IF_ERROR(parts.Await([&](auto done) {
    parts.tls ? parts.tls->async_read_some(into, done) : parts.socket.async_read_some(into, done);
  }));
  if (parts.error == asio::error::eof || parts.error == asio::ssl::error::stream_truncated)
    return 0;
  RETURN_IF_ERROR(parts.Outcome());
  return parts.bytes;
}

}  // namespace slurmlens::collect
