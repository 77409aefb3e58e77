#include "auth/forwarded_user.h"

#include "base/utf8.h"

namespace slurmlens::serve {
namespace {

// The users of a recording are not this machine's.
std::optional<uint32_t> RecordedUidOf(const ServingState& state, std::string_view user) {
  if (!state.settings->policy.replay || !state.data->queue) return std::nullopt;
  const usage::JobGroup jobs = state.data->queue->by_user[user];
  return jobs.empty() ? std::nullopt : (*jobs.begin())->uid.get();
}

}  // namespace

Outcome<> LookUpForwardedUser(const ServingState& state, collect::GroupLookups& users,
                              Credentials& credentials) {
  if (!state.settings->authenticator.NamesUser(credentials) || credentials.forwarded_uid)
    return absl::OkStatus();
  const std::string& user = credentials.forwarded_user;
  credentials.forwarded_uid = RecordedUidOf(state, user);
  if (credentials.forwarded_uid) return absl::OkStatus();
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
