#pragma once

#include <memory>
#include <string>
#include <vector>

#include "net/loop.h"

namespace slurmlens::net {

struct TlsFiles {
  std::string certificate;  // PEM, with its chain.
  std::string key;
  std::string client_ca;  // If set, a client may show a certificate that this has signed.
};

// Certificates as they were when loaded. Immutable.
class TlsSettings {
 public:
  enum class Protocol : uint8_t { kHttp1, kHttp2 };

  // Fails, naming the file, if one cannot be read or the key is not the certificate's.
  static absl::StatusOr<std::shared_ptr<const TlsSettings>> Load(const TlsFiles& files);
  TlsSettings();
  ~TlsSettings();

  // Those of `client_ca`.
  std::vector<Authority> authorities() const;

  struct Validity {
    std::string subject;
    int64_t from = 0;  // In seconds since 1970, as is the next.
    int64_t until = 0;
    bool is_authority = false;  // It is in `client_ca`.
  };
  // Of the server's certificate, its chain, and the authorities.
  std::vector<Validity> validities() const;

  // As Loop::Adopt. The stream may outlive these settings.
  std::unique_ptr<Stream> Adopt(Loop& loop, Descriptor socket, Protocol protocol) const;

 private:
  struct Contexts;
  std::unique_ptr<Contexts> contexts_;
};

}  // namespace slurmlens::net
