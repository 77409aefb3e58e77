#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "call/context.h"
#include "collect/lookups/lookups.h"
#include "net/authority.h"

namespace slurmlens::serve {

// Tokens are kept only as SHA-256, so they have one length and cannot reach a log.
using TokenDigest = std::array<unsigned char, 32>;

// What tells one client from another. Calls of one client have one share of all that is limited.
enum class ClientKind : uint8_t { kUnixUser, kTcpUser, kNetwork, kConnection, kForwardedUser };

inline uint64_t ClientId(ClientKind kind, uint64_t value) {
  return uint64_t{static_cast<uint8_t>(kind)} << 60 | (value & ((uint64_t{1} << 60) - 1));
}

// What a caller has presented.
struct Credentials {
  // Takes the token of an Authorization header. Other schemes, as from a proxy, are ignored.
  void ReadAuthorization(std::string_view authorization);

  uint64_t client = 0;                      // A ClientId.
  std::optional<uint32_t> uid;              // Known on a unix socket.
  bool remote = false;                      // It came to an API address that other hosts can reach.
  std::optional<net::Authority> authority;  // Of a client certificate.
  std::optional<TokenDigest> token;
  // The values of X-Forwarded-User, joined by commas. They count only from the trusted proxy.
  std::string forwarded_user;
  std::optional<uint32_t> forwarded_uid;  // Once that name has been looked up.
};

// Decides who a caller is.
struct Authenticator {
  // Fails with UNAUTHENTICATED for a wrong token, or a remote caller without credentials.
  absl::StatusOr<Caller> Identify(const Credentials& credentials) const;
  bool IsAdmin(std::optional<uint32_t> uid) const;
  bool IsProxy(std::optional<uint32_t> uid) const { return uid && uid == trusted_proxy; }
  bool NamesUser(const Credentials& credentials) const {
    return IsProxy(credentials.uid) && !credentials.forwarded_user.empty();
  }

  bool checks_tokens = false;  // There is a token file, even if it is empty.
  std::vector<TokenDigest> tokens;
  std::vector<net::Authority> authorities;
  std::vector<uint32_t> admins;
  std::optional<uint32_t> trusted_proxy;
  bool allow_unauthenticated = false;
};

// A shorter token can be guessed.
inline constexpr size_t kMinTokenLength = 16;

struct Tokens {
  std::vector<TokenDigest> digests;
  std::vector<int> short_lines;  // The numbers of the lines whose token is too short.
};

// Reads one token on each line, with blank lines and "#" comments. An error quotes none.
absl::StatusOr<Tokens> ParseTokens(std::string_view text);

// Sets the uid of the user whom a trusted proxy names, and does nothing for any other caller. Never
// blocks: NotYet while the system is being asked. UNAUTHENTICATED for a name that it does not know.
Outcome<> LookUpForwardedUser(const Authenticator& authenticator, collect::GroupLookups& users,
                              Credentials& credentials);

}  // namespace slurmlens::serve
