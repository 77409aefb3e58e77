#include "auth/forwarded_user.h"

#include "base/utf8.h"

namespace slurmlens::serve {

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
