#include "auth/authenticator.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#include "base/text.h"
#include "base/token_file.h"
#include "base/utf8.h"

namespace slurmlens::serve {
namespace {

TokenDigest DigestOf(std::string_view token) {
  TokenDigest digest{};
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return digest;
}

}  // namespace

void Credentials::ReadAuthorization(std::string_view authorization) {
  const auto [scheme, value] = Cut(authorization, ' ');
  if (EqualsIgnoringCase(scheme, "Bearer")) token = DigestOf(Trim(value));
}

absl::StatusOr<Caller> Authenticator::Identify(const Credentials& credentials) const {
  bool has_token = false;
  if (credentials.token && checks_tokens) {
    for (const TokenDigest& token : tokens)
      has_token |= CRYPTO_memcmp(token.data(), credentials.token->data(), token.size()) == 0;
    if (!has_token) return absl::UnauthenticatedError("the bearer token is not valid");
  }
  // A connection can outlast the reload that removed its certificate's authority.
  const bool certified = credentials.authority && Contains(authorities, *credentials.authority);
  // The proxy has no rights of its own, even as root.
  const std::optional<uint32_t> uid =
      IsProxy(credentials.uid) ? credentials.forwarded_uid : credentials.uid;
  const bool admin = has_token || certified || IsAdmin(uid);
  if (credentials.remote && !admin && !allow_unauthenticated)
    return absl::UnauthenticatedError("this address needs a bearer token or a client certificate");
  Caller caller{
      .uid = uid, .admin = admin, .client = credentials.client, .may_send_token = checks_tokens};
  if (NamesUser(credentials)) {
    caller.forwarded_user = credentials.forwarded_user;
    caller.client = ClientId(ClientKind::kForwardedUser,
                             std::hash<std::string>()(ToLower(caller.forwarded_user)));
  }
  // Admins are apart from others who call through the same proxy or address.
  if (admin) caller.client |= uint64_t{1} << 63;
  return caller;
}

bool Authenticator::IsAdmin(std::optional<uint32_t> uid) const {
  return uid && (*uid == 0 || Contains(admins, *uid));
}

absl::StatusOr<Tokens> ParseTokens(std::string_view text) {
  Tokens tokens;
  for (const TokenLine& line : TokenLines(text)) {
    RETURN_IF_ERROR(line.Check());
    tokens.digests.push_back(DigestOf(line.token));
    if (line.token.size() < kMinTokenLength) tokens.short_lines.push_back(line.number);
  }
  return tokens;
}

Outcome<> LookUpForwardedUser(const Authenticator& authenticator, collect::GroupLookups& users,
                              Credentials& credentials) {
  if (!authenticator.NamesUser(credentials) || credentials.forwarded_uid) return absl::OkStatus();
  const std::string& user = credentials.forwarded_user;
  const Outcome<uint32_t> uid = users.FindUid(user);
  if (absl::IsNotFound(uid.error()) || absl::IsInvalidArgument(uid.error())) {
    return absl::UnauthenticatedError(
        fmt::format("the proxy names {}, and this host has no such user", Quoted(user)));
  }
  if (uid.failed()) return Annotate("cannot look up the user whom the proxy names", uid.error());
  if (uid.ok()) credentials.forwarded_uid = *uid;
  return uid.status();
}

}  // namespace slurmlens::serve
