#include "net/tls.h"

#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>
#include <asio/ssl.hpp>

#include "net/asio_socket.h"

namespace slurmlens::net {
namespace {

using Context = asio::ssl::context;

constexpr std::string_view kProtocolNames[] = {"\x08http/1.1", "\x02h2"};

Authority AuthorityOf(const X509* certificate) {
  Authority digest{};
  X509_pubkey_digest(certificate, EVP_sha256(), digest.data(), nullptr);
  return digest;
}

int64_t SecondsOf(const ASN1_TIME* time) {
  tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return timegm(&parts);
}

TlsSettings::Validity ValidityOf(const X509* certificate, bool is_authority) {
  std::array<char, 256> subject{};
  X509_NAME_oneline(X509_get_subject_name(certificate), subject.data(), subject.size());
  return {subject.data(), SecondsOf(X509_get0_notBefore(certificate)),
          SecondsOf(X509_get0_notAfter(certificate)), is_authority};
}

std::vector<const X509*> TrustedBy(Context& context) {
  const auto* trusted = X509_STORE_get0_objects(SSL_CTX_get_cert_store(context.native_handle()));
  std::vector<const X509*> certificates;
  for (int i = 0; i < sk_X509_OBJECT_num(trusted); ++i) {
    if (const X509* certificate = X509_OBJECT_get0_X509(sk_X509_OBJECT_value(trusted, i)))
      certificates.push_back(certificate);
  }
  return certificates;
}

class TlsStream final : public Stream {
 public:
  TlsStream(asio::io_context& loop, Context& context) : stream_(loop, context) {}

  bool Assign(Descriptor& socket) { return AssignTo(stream_.next_layer(), socket); }

  void Open(std::function<void(Opened)> done) override {
    stream_.async_handshake(
        asio::ssl::stream_base::server, [this, done = std::move(done)](std::error_code error) {
          // A certificate that does not verify fails the handshake.
          Opened opened{.ok = !error};
          if (const auto* chain = SSL_get0_verified_chain(stream_.native_handle());
              !error && sk_X509_num(chain) > 0) {
            opened.authority = AuthorityOf(sk_X509_value(chain, sk_X509_num(chain) - 1));
          }
          done(opened);
        });
  }

  void ReadSome(std::span<char> buffer, Done done) override {
    stream_.async_read_some(asio::buffer(buffer.data(), buffer.size()),
                            SizeHandler{std::move(done)});
  }

  void WriteSome(std::span<const std::string_view> pieces, Done done) override {
    stream_.async_write_some(BuffersOf(pieces), SizeHandler{std::move(done)});
  }

  void EndWriting() override { shutdown(stream_.next_layer().native_handle(), SHUT_WR); }

  void Close() override {
    std::error_code ignored;
    stream_.next_layer().close(ignored);
  }

 private:
  asio::ssl::stream<Socket> stream_;
};

int ChooseProtocol(SSL*, const unsigned char** chosen, unsigned char* size,
                   const unsigned char* offered, unsigned int offered_size, void* ours) {
  const auto* name = static_cast<const unsigned char*>(ours);
  const int outcome = SSL_select_next_proto(const_cast<unsigned char**>(chosen), size, name,
                                            name[0] + 1, offered, offered_size);
  return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_NOACK;
}

absl::Status Configure(Context& context, const TlsFiles& files, std::string_view protocol) {
  SSL_CTX* native = context.native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  // A resumed session would skip the check against a reloaded authority.
  SSL_CTX_set_options(native, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(native, 0);
  SSL_CTX_set_session_cache_mode(native, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_alpn_select_cb(native, ChooseProtocol, const_cast<char*>(protocol.data()));
  SSL_CTX_set_default_passwd_cb(native, [](char*, int, int, void*) { return 0; });  // Never prompt.
  std::error_code error;
  const auto use = [&](std::string_view key, const std::string& path, std::string_view expected,
                       auto load) {
    RETURN_IF_ERROR(Annotate(key, OpenFile(path).status()));
    ERR_clear_error();
    load(path);
    return error ? Invalid("{}: {} is not {}: {}", key, path, expected, error.message())
                 : absl::OkStatus();
  };
  RETURN_IF_ERROR(use("tls-cert", files.certificate, "a PEM certificate",
                      [&](auto& path) { context.use_certificate_chain_file(path, error); }));
  RETURN_IF_ERROR(
      use("tls-key", files.key, "the certificate's key, in PEM and without a password",
          [&](auto& path) { context.use_private_key_file(path, Context::pem, error); }));
  if (SSL_CTX_check_private_key(native) != 1)
    return Invalid("tls-key: {} is not the certificate's key", files.key);
  if (files.client_ca.empty()) return absl::OkStatus();
  SSL_CTX_set_verify(native, SSL_VERIFY_PEER, nullptr);
  return use("tls-client-ca", files.client_ca, "a PEM certificate", [&](auto& path) {
    context.load_verify_file(path, error);
    SSL_CTX_set_client_CA_list(native, SSL_load_client_CA_file(path.c_str()));
  });
}

}  // namespace

struct TlsSettings::Contexts {
  std::array<Context, 2> by_protocol{Context(Context::tls_server), Context(Context::tls_server)};
};

TlsSettings::TlsSettings() : contexts_(std::make_unique<Contexts>()) {}
TlsSettings::~TlsSettings() = default;

absl::StatusOr<std::shared_ptr<const TlsSettings>> TlsSettings::Load(const TlsFiles& files) {
  auto settings = std::make_shared<TlsSettings>();
  for (size_t i = 0; i < std::size(kProtocolNames); ++i)
    RETURN_IF_ERROR(Configure(settings->contexts_->by_protocol[i], files, kProtocolNames[i]));
  return settings;
}

std::vector<Authority> TlsSettings::authorities() const {
  std::vector<Authority> authorities;
  for (const X509* certificate : TrustedBy(contexts_->by_protocol[0]))
    authorities.push_back(AuthorityOf(certificate));
  return authorities;
}

std::vector<TlsSettings::Validity> TlsSettings::validities() const {
  Context& context = contexts_->by_protocol[0];
  std::vector<Validity> validities = {
      ValidityOf(SSL_CTX_get0_certificate(context.native_handle()), false)};
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context.native_handle(), &chain);
  for (int i = 0; i < sk_X509_num(chain); ++i)
    validities.push_back(ValidityOf(sk_X509_value(chain, i), false));
  for (const X509* certificate : TrustedBy(context))
    validities.push_back(ValidityOf(certificate, true));
  return validities;
}

std::unique_ptr<Stream> TlsSettings::Adopt(Loop& loop, Descriptor socket, Protocol protocol) const {
  auto stream = std::make_unique<TlsStream>(loop.context(),
                                            contexts_->by_protocol[static_cast<size_t>(protocol)]);
  return stream->Assign(socket) ? std::move(stream) : nullptr;
}

}  // namespace slurmlens::net
